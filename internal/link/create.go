package link

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link/outbox"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

// maxRounds is far more collisions in a row than chance gives.
const maxRounds = 20

// Create makes one link. It is [Store.CreateMany] for one input, with a refusal as the error.
func (s *Service) Create(ctx context.Context, caller auth.Caller, input Input, idempotencyKey string) (Result, error) {
	started := time.Now()
	results, err := s.CreateMany(ctx, caller, []Input{input}, idempotencyKey)
	if s.timed != nil {
		s.timed(time.Since(started))
	}
	if err != nil {
		return Result{}, err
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
func (s *Service) CreateMany(ctx context.Context, caller auth.Caller, inputs []Input, idempotencyKey string) ([]Result, error) {
	if err := checkCreate(caller, inputs, idempotencyKey); err != nil {
		return nil, err
	}
	if len(inputs) == 0 {
		return []Result{}, nil
	}
	c := &creation{Service: s, caller: caller, at: s.now(), bill: s.linkBill(caller)}
	if err := c.draftAll(ctx, inputs); err != nil {
		return nil, err
	}
	c.noteCreation(ctx)
	c.plan = newPlan(caller, idempotencyKey, inputs, c.secrets, c.at)

	err := c.run(ctx)
	c.bill.refundUnused(ctx)
	s.announce(ctx, c.createdKeys())
	if err != nil {
		return nil, err
	}
	return c.results(ctx)
}

func checkCreate(caller auth.Caller, inputs []Input, idempotencyKey string) error {
	if err := caller.Require(auth.CreateLinks); err != nil {
		return err
	}
	if caller.Anonymous {
		return checkAnonymous(inputs, idempotencyKey)
	}
	if len(inputs) > MaxBulk {
		return tooMuch("inputs", "The call has %d links. Send at most %d at a time.", len(inputs), MaxBulk)
	}
	if slices.ContainsFunc(inputs, func(in Input) bool { return in.ReuseExisting }) {
		if err := caller.Require(auth.ReadLinks); err != nil {
			return err
		}
	}
	return fault.CheckLine("idempotencyKey", "idempotency key", idempotencyKey, maxIdempotencyKey)
}

// checkAnonymous lets a stranger give a URL and nothing else, whatever fields [Input] gains.
// Strangers share a workspace, so a reuse or an idempotency key could show one another's link.
func checkAnonymous(inputs []Input, idempotencyKey string) error {
	if len(inputs) != 1 || idempotencyKey != "" || !reflect.DeepEqual(inputs[0], Input{Settings: Settings{URL: inputs[0].URL}}) {
		return fault.New(fault.Forbidden, "Without an account you can shorten one URL at a time, with no options. Sign in for more.")
	}
	return nil
}

// creation is one call of CreateMany. Draft i belongs to the plan's slot i.
type creation struct {
	*Service
	caller  auth.Caller
	at      time.Time
	drafts  []*draft
	plan    *plan
	bill    *bill
	secrets secrets
}

// run goes in rounds: agree on a code for each draft, then insert. Without a collision,
// a reuse or a simultaneous retry, one round is all.
func (c *creation) run(ctx context.Context) error {
	for range maxRounds {
		err := c.prepare(ctx)
		if errors.Is(err, errOutrun) {
			continue
		}
		if err != nil {
			return err
		}
		if err := c.insertAll(ctx); err != nil {
			return err
		}
		if c.finished() {
			return c.dropUnusedPlan(ctx)
		}
	}
	return fmt.Errorf("found no free code in %d tries", maxRounds)
}

func (c *creation) prepare(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, step := range []func(context.Context) error{c.loadPlan, c.settle, c.findReusable, c.charge, c.propose, c.savePlan, c.claimSegments} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// settle learns who has each code that was planned in an earlier round or call.
func (c *creation) settle(ctx context.Context) error {
	planned := map[ID][]int{}
	for i, slot := range c.plan.Slots {
		if slot.Key != "" && c.drafts[i].stored == nil {
			planned[slot.Key] = append(planned[slot.Key], i)
		}
	}
	return eachByID(ctx, c.durable, slices.Collect(maps.Keys(planned)), withoutWords, func(holder *document) error {
		kept := false
		for _, i := range planned[holder.ID] {
			c.settleWith(i, holder)
			kept = kept || c.drafts[i].stored != nil
		}
		// A call that has stored links must not be refused. What it finds from then on is as large as its inputs.
		if !kept || c.bill.used > 0 {
			return nil
		}
		return admission.KeepStored(ctx, holder.size)
	})
}

func (c *creation) settleWith(i int, holder *document) {
	switch d := c.drafts[i]; {
	case c.plan.Slots[i].Reused:
		d.stored, d.reused = holder, true
	case holder.Nonce != 0 && holder.Nonce == c.plan.nonce(i):
		d.stored = holder
	case !d.open():
	case d.alias == "":
		c.plan.assign(i, slot{})
	case d.canReuse(holder, c.at):
		d.stored, d.reused = holder, true
	default:
		d.refusal = aliasTaken(d.alias)
	}
}

// charge asks for room on the disk and pays ahead for the links still to be inserted. It comes once
// replays and reuses are known, which are free, and before a code is drawn or anything is written.
func (c *creation) charge(ctx context.Context) error {
	due := 0
	for i, slot := range c.plan.Slots {
		if c.drafts[i].open() && !slot.Reused && slot.Twin == 0 {
			due++
		}
	}
	if due > 0 && c.bill.used == 0 {
		if err := c.diskRoom(len(c.drafts) > 1); err != nil {
			return err
		}
	}
	return blaming("inputs", c.bill.cover(ctx, due))
}

// propose gives a code to each open draft that has none.
func (c *creation) propose(ctx context.Context) error {
	wanting := map[shortcode.Style][]int{}
	for i, d := range c.drafts {
		switch {
		case !c.unplanned(i):
		case d.alias != "":
			c.plan.assign(i, slot{Key: Key(d.host, d.alias)})
		default:
			wanting[d.style] = append(wanting[d.style], i)
		}
	}
	for style, indexes := range wanting {
		codes, err := c.codes.Generate(ctx, style, len(indexes))
		if err != nil && !fault.CodeOf(err).Correctable() {
			return err
		}
		for n, i := range indexes {
			if c.drafts[i].refusal = err; err == nil {
				c.plan.assign(i, slot{Key: Key(c.drafts[i].host, c.drafts[i].prefix+codes[n])})
			}
		}
	}
	return nil
}

func (c *creation) unplanned(i int) bool { return c.drafts[i].open() && c.plan.Slots[i] == slot{} }

// pending returns the indexes of the drafts to insert.
func (c *creation) pending() []int {
	var indexes []int
	for i, slot := range c.plan.Slots {
		if c.drafts[i].open() && slot.Key != "" && !slot.Reused {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (c *creation) insertAll(ctx context.Context) error {
	indexes := c.pending()
	docs := make([]*document, len(indexes))
	for n, i := range indexes {
		doc := &c.drafts[i].doc
		doc.ID, doc.Nonce = c.plan.Slots[i].Key, c.plan.nonce(i)
		doc.derive(c.at)
		docs[n] = doc
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := c.shareWords(ctx, docs); err != nil {
		return err
	}
	for len(docs) > 0 {
		n := c.nextStep(docs)
		if err := c.insert(ctx, indexes[:n], docs[:n]); err != nil {
			return err
		}
		indexes, docs = indexes[n:], docs[n:]
	}
	return nil
}

// insert leaves a draft open if its key is taken, for the next round to see by whom.
func (c *creation) insert(ctx context.Context, indexes []int, docs []*document) error {
	taken, err := c.insertCreated(ctx, docs)
	if errors.Is(ctx.Err(), context.Canceled) && err != nil {
		// The links may be stored all the same, and hanging up must not make them free.
		c.bill.used += len(docs)
	}
	if err != nil {
		return fmt.Errorf("store links: %w", err)
	}
	c.bill.used += len(docs) - len(taken)
	for n, i := range indexes {
		if !slices.Contains(taken, n) {
			c.drafts[i].stored = docs[n]
		}
	}
	return nil
}

func (c *creation) finished() bool {
	for i, d := range c.drafts {
		if d.open() && c.plan.Slots[i].Twin == 0 {
			return false
		}
	}
	return true
}

func (c *creation) createdKeys() []ID {
	var keys []ID
	for _, d := range c.drafts {
		if d.stored != nil && !d.reused {
			keys = append(keys, d.stored.ID)
		}
	}
	return keys
}

func (c *creation) results(ctx context.Context) ([]Result, error) {
	results := make([]Result, len(c.drafts))
	for i, d := range c.drafts {
		switch twin := c.plan.Slots[i].Twin; {
		case twin > 0:
			results[i] = results[twin-1]
			results[i].Reused = results[i].Link != nil
		case d.stored == nil:
			results[i].Err = d.refusal
		case d.stored.Deleted:
			results[i].Err = fault.New(fault.NotFound,
				"The link that this idempotency key made has since been deleted. Use a new key to make another.").On("idempotencyKey")
		case d.stored.Revision > 1 && !c.caller.Has(auth.ReadLinks):
			if results[i].Link, results[i].Err = c.asCreated(ctx, c.caller.Workspace, d.stored.ID); failed(results[i].Err) {
				return nil, results[i].Err
			}
		default:
			results[i] = Result{Link: d.stored.link(c.home), Reused: d.reused}
		}
	}
	return results, nil
}

// claimSegments refuses the drafts whose first segment is another workspace's.
func (c *creation) claimSegments(ctx context.Context) error {
	pending := c.pending()
	keys := make([]ID, len(pending))
	for n, i := range pending {
		keys[n] = c.plan.Slots[i].Key
	}
	foreign, err := c.foreignKeys(ctx, c.caller.Workspace, keys)
	for n, i := range pending {
		if foreign[keys[n]] {
			c.drafts[i].refusal = segmentTaken(c.drafts[i].codeField(), keys[n])
		}
	}
	return err
}

// noteCreation gives the drafts their first event, if anyone waits for it.
func (c *creation) noteCreation(ctx context.Context) {
	if c.listening == nil || !c.listening(ctx, c.caller.Workspace) {
		return
	}
	created := []entry{{Revision: 1, At: c.at, By: actorOf(c.caller), Kinds: []EventKind{EventCreated}}}
	for _, d := range c.drafts {
		d.doc.Outbox = outbox.Box[entry]{Events: created, Since: c.at}
	}
}
