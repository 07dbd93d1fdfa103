package link

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"hopline/internal/database"
)

const (
	// importPatience is longer than a caller's, since nobody waits and a batch is large.
	importPatience = 30 * time.Second
	// importWriters lets one insert be encoded, or wait for the journal, while MongoDB works on another.
	importWriters = 2
	// importStep splits a batch among them.
	importStep = 250
)

var errUnchanged = errors.New("the arrival changes nothing")

// look reads the holders of the entrants' keys, and the links that pointers among those lead to.
func (r *round) look(ctx context.Context, open []*entrant) (err error) {
	ctx, cancel := context.WithTimeout(ctx, importPatience)
	defer cancel()
	var keys, pointedAt []ID
	for _, e := range open {
		keys = append(append(keys, e.key), e.furtherKeys()...)
	}
	r.holders = map[ID]*document{}
	if err := r.readHolders(ctx, keys); err != nil {
		return err
	}
	for _, d := range r.holders {
		if d.PointsTo != "" {
			pointedAt = append(pointedAt, d.PointsTo)
		}
	}
	if err := r.readHolders(ctx, pointedAt); err != nil {
		return err
	}
	if r.opts.DryRun {
		r.foreign, err = r.store.claimedByOthers(ctx, r.caller.Workspace, keys)
	} else {
		r.foreign, err = r.store.foreignKeys(ctx, r.caller.Workspace, keys)
	}
	return err
}

func (r *round) readHolders(ctx context.Context, keys []ID) error {
	if r.opts.DryRun {
		if err := r.readRehearsed(ctx, keys); err != nil {
			return err
		}
	}
	found, err := findByID(ctx, r.store.durable, keys)
	maps.Copy(r.holders, found)
	return err
}

// insertAll pays for the new links, stores them, and gets back what it paid for any that it did not store.
func (r *round) insertAll(ctx context.Context) error {
	if len(r.inserts) == 0 {
		return nil
	}
	if limiter := r.store.limiter; limiter != nil && !r.opts.DryRun {
		charge, err := limiter.Take(ctx, len(r.inserts), quotaCounters(r.caller)...)
		if err != nil {
			return err
		}
		defer func() {
			charge.Refund(ctx, len(slices.DeleteFunc(r.inserts, func(e *entrant) bool { return e.Outcome == Created })))
		}()
	}
	ctx, cancel := context.WithTimeout(ctx, importPatience)
	defer cancel()
	var writers errgroup.Group
	writers.SetLimit(importWriters)
	for step := range slices.Chunk(r.inserts, importStep) {
		writers.Go(func() error { return r.insert(ctx, step) })
	}
	return writers.Wait()
}

// insert leaves an entrant open if one of its keys was taken meanwhile, for the next round to see by whom.
func (r *round) insert(ctx context.Context, entrants []*entrant) error {
	var pointers []*document
	for _, e := range entrants {
		pointers = append(pointers, r.takeCodes(e)...)
	}
	lost, err := r.put(ctx, pointers)
	if err != nil {
		return err
	}
	entrants = slices.DeleteFunc(slices.Clone(entrants), func(e *entrant) bool {
		return slices.ContainsFunc(lost, func(n int) bool { return pointers[n].PointsTo == e.key })
	})
	docs := make([]*document, len(entrants))
	now := r.store.now()
	for n, e := range entrants {
		e.doc.derive(now)
		docs[n] = &e.doc
	}
	if !r.opts.DryRun {
		if err := r.store.shareWords(ctx, docs); err != nil {
			return err
		}
	}
	if lost, err = r.put(ctx, docs); err != nil {
		return err
	}
	var keys []ID
	for n, e := range entrants {
		if !slices.Contains(lost, n) {
			e.land(Created, &e.doc)
			keys = append(keys, e.doc.keys()...)
		}
	}
	if !r.opts.DryRun {
		r.store.announce(ctx, keys)
	}
	return nil
}

// takeCodes gives the entrant's document its key and the further codes that it can have,
// and returns the pointers that those still need.
func (r *round) takeCodes(e *entrant) (pointers []*document) {
	e.doc.ID, e.doc.Codes = e.key, nil
	for _, key := range e.furtherKeys() {
		switch holder := r.holders[key]; {
		case holder == nil && !r.foreign[key]:
			pointers = append(pointers, &document{ID: key, PointsTo: e.key})
		case holder == nil || holder.PointsTo != e.key:
			continue
		}
		e.doc.Codes = append(e.doc.codes(), key.Code())
	}
	return pointers
}

// put inserts the documents, and returns the indexes of those whose key is taken.
func (r *round) put(ctx context.Context, docs []*document) (lost []int, err error) {
	switch {
	case len(docs) == 0:
	case r.opts.DryRun:
		_, err = r.store.rehearsals.InsertMany(ctx, r.rehearse(docs), options.InsertMany().SetOrdered(false))
		lost, err = database.Duplicates(err)
	default:
		lost, err = r.store.insertNew(ctx, docs)
	}
	if err != nil {
		return nil, fmt.Errorf("store imported links: %w", err)
	}
	return lost, nil
}

func (r *round) updateAll(ctx context.Context) error {
	var writers errgroup.Group
	writers.SetLimit(bulkWriters)
	for _, e := range r.updates {
		writers.Go(func() error { return r.update(ctx, e) })
	}
	return writers.Wait()
}

func (r *round) update(ctx context.Context, e *entrant) error {
	// Trying it on a copy first spares a second read of each link that stays as it is.
	own := r.linkAt(e.key)
	d := new(*own)
	d.Blocks = slices.Clone(d.Blocks)
	err := r.overwrite(ctx, d, e, r.store.now(), func(_ context.Context, _ *document, code string) error {
		if key := own.ID.sibling(code); r.foreign[key] || r.holders[key] != nil && r.holders[key].PointsTo != own.ID {
			return aliasTaken(code)
		}
		return nil
	})
	if err == nil && !r.opts.DryRun {
		d, err = r.store.revise(ctx, r.caller, own.ID, func(ctx context.Context, d *document, now time.Time) error {
			return r.overwrite(ctx, d, e, now, r.store.reserveCode)
		})
	}
	switch {
	case err == nil:
		e.land(Updated, d)
	case errors.Is(err, errUnchanged):
		e.land(Unchanged, own)
	case failed(err):
		return err
	default:
		e.Outcome, e.Err = Refused, err
	}
	return nil
}

// overwrite gives d what the entrant has, and those further codes that reserve grants.
func (r *round) overwrite(ctx context.Context, d *document, e *entrant, now time.Time, reserve func(context.Context, *document, string) error) error {
	state := func() []byte {
		return digest(string(d.Settings.digest()), fmt.Sprint(d.Disabled, d.ImportedClicks, len(d.codes())))
	}
	before := state()
	arrival, hash := *e.arrival, d.Settings.Campaign.orZero().PasswordHash
	if arrival.Locked && hash != "" {
		arrival.Disabled, arrival.Campaign.PasswordHash = false, hash
	}
	edit := arrival.edit()
	// The file may be older than the link's restrictions.
	if !r.opts.LiftRestrictions {
		e.kept = edit.keepStricter(d, now)
		if edit.passwordHash.Present && hash != "" && arrival.Campaign.PasswordHash != hash {
			edit.passwordHash, e.kept = Optional[string]{}, append(e.kept, "password")
		}
	}
	if err := r.store.change(ctx, d, edit, now); err != nil {
		return err
	}
	for _, key := range e.furtherKeys() {
		if code := key.Code(); !slices.Contains(d.codes(), code) {
			if err := reserve(ctx, d, code); failed(err) {
				return err
			} else if err == nil {
				d.Codes = append(slices.Clip(d.codes()), code)
			}
		}
	}
	if e.arrival.Clicks > 0 && !e.arrival.Returning {
		d.ImportedClicks = e.arrival.Clicks
	}
	if bytes.Equal(before, state()) {
		return errUnchanged
	}
	d.ImportedBy, d.quiet = -e.doc.ImportedBy, true
	return nil
}
