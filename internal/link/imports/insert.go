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
	"hopline/internal/link/shortcode"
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

// readExisting reads what is stored under the rows' keys, and the links that pointers among those lead to.
func (r *attempt) readExisting(ctx context.Context, open []*pendingRow) (err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var keys, pointedAt []link.ID
	for _, p := range open {
		keys = append(append(keys, p.key), p.furtherKeys()...)
		for _, earlier := range p.earlier {
			keys = append(keys, earlier.key)
		}
		if p.imported != "" {
			keys = append(keys, p.imported)
		}
	}
	r.existing = map[link.ID]*store.Document{}
	if err := r.readByKey(ctx, withFolded(keys)); err != nil {
		return err
	}
	for _, d := range r.existing {
		for _, id := range []link.ID{d.PointsTo, d.OtherSpellings} {
			if id != "" {
				pointedAt = append(pointedAt, id)
			}
		}
	}
	if err := r.readByKey(ctx, pointedAt); err != nil {
		return err
	}
	r.setSpellingsAside()
	for _, p := range open {
		r.recognise(p)
	}
	r.foreign, err = r.store.ForeignKeys(ctx, r.caller.Workspace, r.claims(open), r.opts.DryRun)
	return err
}

func (r *attempt) readByKey(ctx context.Context, keys []link.ID) error {
	err := store.EachByID(ctx, r.store.Durable, keys, store.WithoutIndexFields, func(d *store.Document) error { return r.keep(ctx, d) })
	if err != nil || !r.opts.DryRun || len(keys) == 0 {
		return err
	}
	return r.readDryRun(ctx, keys) // These come last, since one may stand for a link that replaces a spelling.
}

func (r *attempt) keep(ctx context.Context, d *store.Document) error {
	if r.existing[d.ID] = d; r.alone {
		return nil
	}
	return r.budget.Hold(ctx, d.Size)
}

// insertAll pays for the new links and their further codes, stores them, and gets back what it paid for any that it did not store.
func (r *attempt) insertAll(ctx context.Context) error {
	if len(r.inserts) == 0 {
		return nil
	}
	// A dry run stores the links that it would make.
	if err := r.store.DiskRoom(true); err != nil {
		return err
	}
	if !r.opts.DryRun {
		quota, due := r.store.LinkQuota(r.caller), len(r.inserts)
		for _, p := range r.inserts {
			due += len(r.takeCodes(p))
		}
		if err := quota.Reserve(ctx, due); err != nil {
			return err
		}
		defer func() {
			quota.Used = int(r.stored.Load())
			quota.ReleaseUnused(ctx)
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

// insert leaves a row open if one of its keys was taken meanwhile, for the next attempt to see by whom.
func (r *attempt) insert(ctx context.Context, pending []*pendingRow) error {
	var pointers []*store.Document
	for _, p := range pending {
		pointers = append(pointers, r.takeCodes(p)...)
	}
	lost, err := r.put(ctx, pointers)
	if err != nil {
		return err
	}
	pending = slices.DeleteFunc(slices.Clone(pending), func(p *pendingRow) bool {
		return slices.ContainsFunc(lost, func(n int) bool { return pointers[n].PointsTo == p.key })
	})
	docs := make([]*store.Document, len(pending))
	now := r.store.Now()
	for n, p := range pending {
		p.doc.Derive(now)
		docs[n] = &p.doc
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
	for n, p := range pending {
		if !slices.Contains(lost, n) {
			if p.finish(Created, &p.doc); r.linkAt(p.imported) != nil {
				p.Err = errors.Join(p.Err, link.Invalid("url", "The row is a new link, since its URL or code is not that of %s, which stays as it is.", p.row.Imported))
			}
			keys = append(keys, p.doc.Keys()...)
		}
	}
	if !r.opts.DryRun {
		r.store.NotifyChanged(ctx, keys)
	}
	return nil
}

// takeCodes gives the row's document its key and the further codes that it can have,
// and returns the pointers that those still need.
func (r *attempt) takeCodes(p *pendingRow) (pointers []*store.Document) {
	p.doc.ID, p.doc.Codes, p.doc.OddCodes, p.doc.OtherSpellings = p.key, nil, nil, ""
	if p.generated > 0 {
		p.doc.SetAnyCase(p.key.Code(), r.store.CodeStyle == shortcode.Readable)
	} else {
		p.giveCase(&p.doc, p.key)
	}
	for _, key := range p.furtherKeys() {
		stored := r.existing[key]
		if stored == nil && !r.allowed(p, key) || stored != nil && stored.PointsTo != p.key {
			continue
		}
		if p.giveCase(&p.doc, key); stored == nil {
			pointers = append(pointers, p.doc.Pointer(key.Code()))
		}
		p.doc.Codes = append(p.doc.AllCodes(), key.Code())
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
		lost, err = r.insertOrReplace(ctx, docs)
	}
	if err != nil {
		return nil, fmt.Errorf("store imported links: %w", err)
	}
	r.stored.Add(int64(len(docs) - len(lost)))
	return lost, nil
}
