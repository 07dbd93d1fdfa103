package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/outbox"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// maxRounds is far more collisions in a row than chance gives.
const maxRounds = 20

// Create makes one link. It is [Service.CreateMany] for one input, with a refusal as the error.
func (s *Service) Create(ctx context.Context, caller auth.Caller, input link.Input, idempotencyKey string) (link.Result, error) {
	started := time.Now()
	results, err := s.CreateMany(ctx, caller, []link.Input{input}, idempotencyKey)
	if s.store.Timed != nil {
		s.store.Timed(time.Since(started))
	}
	if err != nil {
		return link.Result{}, err
	}
	return results[0], results[0].Err
}

// CreateMany gives one result for each input, in order. A refused input does not stop the rest;
// the error concerns the call as a whole, and some links may have been made before it.
//
// For 24 hours, a call with the same caller, idempotency key and inputs gets the same links as
// they are now, and makes only those that are missing. The empty key means none. A caller who may not
// read links gets them as they were made.
//
// Each link that the call itself makes counts against the caller's quota. If they do not all fit,
// none is made: the error is RATE_LIMITED, or LIMIT_EXCEEDED if they never would.
func (s *Service) CreateMany(ctx context.Context, caller auth.Caller, inputs []link.Input, idempotencyKey string) ([]link.Result, error) {
	if err := checkCreate(caller, inputs, idempotencyKey); err != nil {
		return nil, err
	}
	if len(inputs) == 0 {
		return []link.Result{}, nil
	}
	c := &creation{Service: s, caller: caller, at: s.store.Now(), quota: s.store.LinkQuota(caller)}
	if err := c.draftAll(ctx, inputs); err != nil {
		return nil, err
	}
	c.noteCreation(ctx)
	c.record = newRecord(caller, idempotencyKey, inputs, c.passwords, c.at)

	err := c.run(ctx)
	c.quota.ReleaseUnused(ctx)
	s.store.NotifyChanged(ctx, c.createdKeys())
	if err != nil {
		return nil, err
	}
	return c.results(ctx)
}

func checkCreate(caller auth.Caller, inputs []link.Input, idempotencyKey string) error {
	if err := caller.Require(auth.CreateLinks); err != nil {
		return err
	}
	if caller.Anonymous {
		return checkAnonymous(inputs, idempotencyKey)
	}
	if len(inputs) > link.MaxBulk {
		return link.OverLimit("inputs", "The call has %d links. Send at most %d at a time.", len(inputs), link.MaxBulk)
	}
	if slices.ContainsFunc(inputs, func(in link.Input) bool { return in.ReuseExisting }) {
		if err := caller.Require(auth.ReadLinks); err != nil {
			return err
		}
	}
	return fault.CheckLine("idempotencyKey", "idempotency key", idempotencyKey, maxIdempotencyKey)
}

// checkAnonymous lets an anonymous caller give a URL and nothing else, whatever fields [link.Input] gains.
// Such callers share a workspace, so a reuse or an idempotency key could show one another's link.
func checkAnonymous(inputs []link.Input, idempotencyKey string) error {
	if len(inputs) != 1 || idempotencyKey != "" || !reflect.DeepEqual(inputs[0], link.Input{Settings: link.Settings{URL: inputs[0].URL}}) {
		return fault.New(fault.Forbidden, "Without an account you can shorten one URL at a time, with no options. Sign in for more.")
	}
	return nil
}

// creation is one call of CreateMany. Draft i belongs to the record's slot i.
type creation struct {
	*Service
	caller    auth.Caller
	at        time.Time
	drafts    []*draft
	record    *idempotencyRecord
	quota     *store.Reservation
	passwords callPasswords
}

// run goes in rounds: agree on a code for each draft, then insert. Without a collision,
// a reuse or a simultaneous retry, one round is all.
func (c *creation) run(ctx context.Context) error {
	for range maxRounds {
		err := c.prepare(ctx)
		if errors.Is(err, errConcurrentRetry) {
			continue
		}
		if err != nil {
			return err
		}
		if err := c.insertAll(ctx); err != nil {
			return err
		}
		if c.finished() {
			return c.dropUnusedRecord(ctx)
		}
	}
	return fmt.Errorf("found no free code in %d tries", maxRounds)
}

func (c *creation) prepare(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	for _, step := range []func(context.Context) error{c.loadRecord, c.resolveChosenCodes, c.findReusable, c.charge, c.chooseCodes, c.saveRecord, c.claimSegments} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// resolveChosenCodes finds out which link has each code that was chosen in an earlier round or call.
func (c *creation) resolveChosenCodes(ctx context.Context) error {
	chosen := map[link.ID][]int{}
	for i, slot := range c.record.Slots {
		if slot.Key != "" && c.drafts[i].stored == nil {
			chosen[slot.Key] = append(chosen[slot.Key], i)
		}
	}
	return store.EachByID(ctx, c.store.Durable, slices.Collect(maps.Keys(chosen)), store.WithoutIndexFields, func(owner *store.Document) error {
		if freed, err := c.store.FreeSpelling(ctx, owner); freed || err != nil {
			return err
		}
		kept := false
		for _, i := range chosen[owner.ID] {
			c.resolveCode(i, owner)
			kept = kept || c.drafts[i].stored != nil
		}
		// A call that has stored links must not be refused. What it finds from then on is as large as its inputs.
		if !kept || c.quota.Used > 0 {
			return nil
		}
		return admission.UseMemoryForStored(ctx, owner.Size)
	})
}

func (c *creation) resolveCode(i int, owner *store.Document) {
	switch d := c.drafts[i]; {
	case c.record.Slots[i].Reused:
		d.stored, d.reused = owner, true
	case owner.Nonce != 0 && owner.Nonce == c.record.nonce(i):
		d.stored = owner
	case !d.open():
	case d.alias == "":
		c.record.assign(i, slot{})
	case d.canReuse(owner, c.at):
		d.stored, d.reused = owner, true
	case owner.Spelling:
		d.refusal = link.AliasTakenByCase(d.alias)
	default:
		d.refusal = link.AliasTaken(d.alias)
	}
}

// charge asks for room on the disk and pays ahead for the links still to be inserted. It comes once
// replays and reuses are known, which are free, and before a code is generated or anything is written.
func (c *creation) charge(ctx context.Context) error {
	due := 0
	for i, slot := range c.record.Slots {
		if c.drafts[i].open() && !slot.Reused && slot.SameAs == 0 {
			due++
		}
	}
	if due > 0 && c.quota.Used == 0 {
		if err := c.store.DiskRoom(len(c.drafts) > 1); err != nil {
			return err
		}
	}
	return store.OverQuotaOn("inputs", c.quota.Reserve(ctx, due))
}

// chooseCodes gives a code to each open draft that has none.
func (c *creation) chooseCodes(ctx context.Context) error {
	wanting := map[shortcode.Style][]int{}
	for i, d := range c.drafts {
		switch {
		case !c.needsCode(i):
		case d.alias != "":
			c.record.assign(i, slot{Key: link.Key(d.host, d.alias)})
		default:
			wanting[d.style] = append(wanting[d.style], i)
		}
	}
	for style, indexes := range wanting {
		codes, err := c.generate(ctx, style, len(indexes))
		if link.IsFailure(err) {
			return err
		}
		for n, i := range indexes {
			if c.drafts[i].refusal = err; err == nil {
				c.record.assign(i, slot{Key: link.Key(c.drafts[i].host, c.drafts[i].prefix+codes[n])})
			}
		}
	}
	return nil
}

func (c *creation) needsCode(i int) bool { return c.drafts[i].open() && c.record.Slots[i] == slot{} }

// pending returns the indexes of the drafts to insert.
func (c *creation) pending() []int {
	var indexes []int
	for i, slot := range c.record.Slots {
		if c.drafts[i].open() && slot.Key != "" && !slot.Reused {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (c *creation) insertAll(ctx context.Context) error {
	indexes := c.pending()
	docs := make([]*store.Document, len(indexes))
	for n, i := range indexes {
		doc := &c.drafts[i].doc
		doc.ID, doc.Nonce, doc.OddCodes = c.record.Slots[i].Key, c.record.nonce(i), nil
		doc.SetAnyCase(doc.ID.Code(), c.drafts[i].anyCase())
		doc.Derive(c.at)
		docs[n] = doc
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	if err := c.store.ShareWords(ctx, docs); err != nil {
		return err
	}
	for len(docs) > 0 {
		n := c.store.NextStep(docs)
		if err := c.insert(ctx, indexes[:n], docs[:n]); err != nil {
			return err
		}
		indexes, docs = indexes[n:], docs[n:]
	}
	return nil
}

// insert leaves a draft open if its key is taken, for the next round to see by whom.
func (c *creation) insert(ctx context.Context, indexes []int, docs []*store.Document) error {
	taken, err := c.store.InsertCreated(ctx, docs)
	if errors.Is(ctx.Err(), context.Canceled) && err != nil {
		// The links may be stored all the same, and hanging up must not make them free.
		c.quota.Used += len(docs)
	}
	if err != nil {
		return fmt.Errorf("store links: %w", err)
	}
	c.quota.Used += len(docs) - len(taken)
	for n, i := range indexes {
		if !slices.Contains(taken, n) {
			c.drafts[i].stored = docs[n]
		}
	}
	return nil
}

func (c *creation) finished() bool {
	for i, d := range c.drafts {
		if d.open() && c.record.Slots[i].SameAs == 0 {
			return false
		}
	}
	return true
}

func (c *creation) createdKeys() []link.ID {
	var keys []link.ID
	for _, d := range c.drafts {
		if d.stored != nil && !d.reused {
			keys = append(keys, d.stored.ID)
		}
	}
	return keys
}

func (c *creation) results(ctx context.Context) ([]link.Result, error) {
	results := make([]link.Result, len(c.drafts))
	for i, d := range c.drafts {
		switch sameAs := c.record.Slots[i].SameAs; {
		case sameAs > 0:
			results[i] = results[sameAs-1]
			results[i].Reused = results[i].Link != nil
		case d.stored == nil:
			results[i].Err = d.refusal
		case d.stored.Workspace != c.caller.Workspace && !d.stored.Deleted:
			results[i].Err = fault.New(fault.NotFound,
				"The link that this idempotency key made has since been moved to another workspace. Use a new key to make another.").On("idempotencyKey")
		case d.stored.Deleted:
			results[i].Err = fault.New(fault.NotFound,
				"The link that this idempotency key made has since been deleted. Use a new key to make another.").On("idempotencyKey")
		case d.stored.Revision > 1 && !c.caller.Has(auth.ReadLinks):
			if results[i].Link, results[i].Err = c.store.AsCreated(ctx, c.caller.Workspace, d.stored.ID); link.IsFailure(results[i].Err) {
				return nil, results[i].Err
			}
		default:
			results[i] = link.Result{Link: d.stored.Link(c.store.Home), Reused: d.reused}
		}
	}
	return results, nil
}

// noteCreation gives the drafts their first event, if anyone waits for it.
func (c *creation) noteCreation(ctx context.Context) {
	if c.store.Listening == nil || !c.store.Listening(ctx, c.caller.Workspace) {
		return
	}
	created := []store.Entry{{Revision: 1, At: c.at, By: link.ActorOf(c.caller), Kinds: []link.EventKind{link.EventCreated}}}
	for _, d := range c.drafts {
		d.doc.Outbox = outbox.Box[store.Entry]{Events: created, Since: c.at}
	}
}
