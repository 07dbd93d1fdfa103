package imports

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

const (
	// timeout is longer than a caller's, since nobody waits and a batch is large.
	timeout = 30 * time.Second
	// importWriters lets one insert be encoded, or wait for the journal, while MongoDB works on another.
	importWriters = 2
	// importStep splits a batch among them.
	importStep = 250
)

// readHolders reads the holders of the entrants' keys, and the links that pointers among those lead to.
func (r *attempt) readHolders(ctx context.Context, open []*pendingRow) (err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var keys, pointedAt []link.ID
	for _, e := range open {
		keys = append(append(keys, e.key), e.furtherKeys()...)
		for _, earlier := range e.earlier {
			keys = append(keys, earlier.key)
		}
		if e.imported != "" {
			keys = append(keys, e.imported)
		}
	}
	r.holders = map[link.ID]*store.Document{}
	if err := r.readByKey(ctx, keys); err != nil {
		return err
	}
	for _, d := range r.holders {
		if d.PointsTo != "" {
			pointedAt = append(pointedAt, d.PointsTo)
		}
	}
	if err := r.readByKey(ctx, pointedAt); err != nil {
		return err
	}
	r.foreign, err = r.store.ForeignKeys(ctx, r.caller.Workspace, keys, r.opts.DryRun)
	return err
}

func (r *attempt) readByKey(ctx context.Context, keys []link.ID) error {
	if r.opts.DryRun && len(keys) > 0 {
		if err := r.readDryRun(ctx, keys); err != nil {
			return err
		}
	}
	return store.EachByID(ctx, r.store.Durable, keys, store.WithoutIndexFields, func(d *store.Document) error { return r.keep(ctx, d) })
}

func (r *attempt) keep(ctx context.Context, d *store.Document) error {
	if r.holders[d.ID] = d; r.alone {
		return nil
	}
	return r.meter.Hold(ctx, d.Size)
}

// insertAll pays for the new links and their further codes, stores them, and gets back what it paid for any that it did not store.
func (r *attempt) insertAll(ctx context.Context) error {
	if len(r.inserts) == 0 {
		return nil
	}
	// A dry run stores its rehearsals.
	if err := r.store.DiskRoom(true); err != nil {
		return err
	}
	if !r.opts.DryRun {
		bill, due := r.store.LinkQuota(r.caller), len(r.inserts)
		for _, e := range r.inserts {
			due += len(r.takeCodes(e))
		}
		if err := bill.Reserve(ctx, due); err != nil {
			return err
		}
		defer func() {
			bill.Used = int(r.stored.Load())
			bill.ReleaseUnused(ctx)
		}()
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var writers errgroup.Group
	writers.SetLimit(importWriters)
	for step := range slices.Chunk(r.inserts, importStep) {
		writers.Go(func() error { return r.insert(ctx, step) })
	}
	return writers.Wait()
}

// insert leaves an entrant open if one of its keys was taken meanwhile, for the next round to see by whom.
func (r *attempt) insert(ctx context.Context, entrants []*pendingRow) error {
	var pointers []*store.Document
	for _, e := range entrants {
		pointers = append(pointers, r.takeCodes(e)...)
	}
	lost, err := r.put(ctx, pointers)
	if err != nil {
		return err
	}
	entrants = slices.DeleteFunc(slices.Clone(entrants), func(e *pendingRow) bool {
		return slices.ContainsFunc(lost, func(n int) bool { return pointers[n].PointsTo == e.key })
	})
	docs := make([]*store.Document, len(entrants))
	now := r.store.Now()
	for n, e := range entrants {
		e.doc.Derive(now)
		docs[n] = &e.doc
	}
	if !r.opts.DryRun {
		if err := r.store.ShareWords(ctx, docs); err != nil {
			return err
		}
	}
	if lost, err = r.put(ctx, docs); err != nil {
		return err
	}
	var keys []link.ID
	for n, e := range entrants {
		if !slices.Contains(lost, n) {
			if e.finish(Created, &e.doc); r.linkAt(e.imported) != nil {
				e.Err = errors.Join(e.Err, link.Invalid("url", "The row is a new link, since its URL or code is not that of %s, which stays as it is.", e.row.Imported))
			}
			keys = append(keys, e.doc.Keys()...)
		}
	}
	if !r.opts.DryRun {
		r.store.NotifyChanged(ctx, keys)
	}
	return nil
}

// takeCodes gives the entrant's document its key and the further codes that it can have,
// and returns the pointers that those still need.
func (r *attempt) takeCodes(e *pendingRow) (pointers []*store.Document) {
	e.doc.ID, e.doc.Codes = e.key, nil
	for _, key := range e.furtherKeys() {
		switch holder := r.holders[key]; {
		case holder == nil && !r.foreign[key]:
			pointers = append(pointers, &store.Document{ID: key, PointsTo: e.key})
		case holder == nil || holder.PointsTo != e.key:
			continue
		}
		e.doc.Codes = append(e.doc.AllCodes(), key.Code())
	}
	return pointers
}

// put inserts the documents, and returns the indexes of those whose key is taken.
func (r *attempt) put(ctx context.Context, docs []*store.Document) (lost []int, err error) {
	switch {
	case len(docs) == 0:
	case r.opts.DryRun:
		_, err = r.store.DryRuns.InsertMany(ctx, r.dryRunLinks(docs), options.InsertMany().SetOrdered(false))
		lost, err = mongodb.Duplicates(err)
	default:
		lost, err = r.store.InsertNew(ctx, docs)
	}
	if err != nil {
		return nil, fmt.Errorf("store imported links: %w", err)
	}
	r.stored.Add(int64(len(docs) - len(lost)))
	return lost, nil
}
