package link

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"hopline/internal/platform/mongodb"
)

const (
	// importPatience is longer than a caller's, since nobody waits and a batch is large.
	importPatience = 30 * time.Second
	// importWriters lets one insert be encoded, or wait for the journal, while MongoDB works on another.
	importWriters = 2
	// importStep splits a batch among them.
	importStep = 250
)

// look reads the holders of the entrants' keys, and the links that pointers among those lead to.
func (r *round) look(ctx context.Context, open []*entrant) (err error) {
	ctx, cancel := context.WithTimeout(ctx, importPatience)
	defer cancel()
	var keys, pointedAt []ID
	for _, e := range open {
		keys = append(append(keys, e.key), e.furtherKeys()...)
		for _, earlier := range e.earlier {
			keys = append(keys, earlier.key)
		}
		if e.imported != "" {
			keys = append(keys, e.imported)
		}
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
	return eachByID(ctx, r.store.durable, keys, withoutWords, func(d *document) error { return r.keep(ctx, d) })
}

func (r *round) keep(ctx context.Context, d *document) error {
	if r.holders[d.ID] = d; r.alone {
		return nil
	}
	return r.meter.hold(ctx, d.size)
}

// insertAll pays for the new links and their further codes, stores them, and gets back what it paid for any that it did not store.
func (r *round) insertAll(ctx context.Context) error {
	if len(r.inserts) == 0 {
		return nil
	}
	// A dry run stores its rehearsals.
	if err := r.store.diskRoom(true); err != nil {
		return err
	}
	if !r.opts.DryRun {
		bill, due := r.store.linkBill(r.caller), len(r.inserts)
		for _, e := range r.inserts {
			due += len(r.takeCodes(e))
		}
		if err := bill.cover(ctx, due); err != nil {
			return err
		}
		defer func() {
			bill.used = int(r.stored.Load())
			bill.refundUnused(ctx)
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
			if e.land(Created, &e.doc); r.linkAt(e.imported) != nil {
				e.Err = errors.Join(e.Err, invalid("url", "The row is a new link, since its URL or code is not that of %s, which stays as it is.", e.arrival.Imported))
			}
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
		lost, err = mongodb.Duplicates(err)
	default:
		lost, err = r.store.insertNew(ctx, docs)
	}
	if err != nil {
		return nil, fmt.Errorf("store imported links: %w", err)
	}
	r.stored.Add(int64(len(docs) - len(lost)))
	return lost, nil
}
