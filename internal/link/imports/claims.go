package imports

import (
	"cmp"
	"context"
	"slices"

	"hopline/internal/link"
	"hopline/internal/link/store"
)

// An import keeps codes that differ only by letter case, since both are in use somewhere. It never takes
// a spelling that leads to another workspace's link.

func withFolded(keys []link.ID) []link.ID {
	all := slices.Clone(keys)
	for _, key := range keys {
		if small := key.Folded(); small != key {
			all = append(all, small)
		}
	}
	return all
}

// setSpellingsAside makes the keys look free that hold only a spelling.
func (r *attempt) setSpellingsAside() {
	r.spellings = map[link.ID]*store.Document{}
	for key, d := range r.existing {
		if d.Spelling {
			r.spellings[key] = d
			delete(r.existing, key)
		}
	}
}

// takesSpelling reports whether the key is a spelling of a link that the row may not form a pair with.
func (r *attempt) takesSpelling(p *pendingRow, key link.ID) bool {
	small := cmp.Or(r.existing[key.Folded()], r.spellings[key.Folded()])
	if small == nil {
		return false
	}
	owner := r.existing[small.OwnerOfSpellings()]
	return owner != nil && (owner.Workspace != r.caller.Workspace || p.generated > 0 && key == p.key)
}

func claimOf(key link.ID, of *link.Settings) link.ID {
	return store.NewCode{Key: key, Forwards: of.ForwardPath}.Claims()
}

// allowed reports whether the row's new link may have a key under which nothing is stored.
func (r *attempt) allowed(p *pendingRow, key link.ID) bool {
	return !r.foreign[claimOf(key, &p.doc.Settings)] && !r.takesSpelling(p, key)
}

// claims returns what the workspace must own for the rows to have their free keys.
func (r *attempt) claims(open []*pendingRow) (claims []link.ID) {
	for _, p := range open {
		own := r.linkAt(p.key)
		for _, key := range append(p.furtherKeys(), p.key) {
			if stored := r.existing[key]; stored != nil && stored.PointsTo == "" || r.takesSpelling(p, key) {
				continue
			}
			if claims = append(claims, claimOf(key, &p.doc.Settings)); own != nil {
				claims = append(claims, claimOf(key, &own.Settings))
			}
		}
	}
	return claims
}

// insertOrReplace is [store.Store.InsertNew], but a document takes the place of a spelling that was read under its key.
func (r *attempt) insertOrReplace(ctx context.Context, docs []*store.Document) (lost []int, err error) {
	taken, err := r.store.InsertNew(ctx, docs)
	for _, i := range taken {
		replaced := false
		if spelling := r.spellings[docs[i].ID]; spelling != nil && err == nil {
			replaced, err = r.store.InsertOver(ctx, docs[i], spelling)
		}
		if !replaced {
			lost = append(lost, i)
		}
	}
	return lost, err
}

// addSpellings comes after the links, so that a pair within the batch needs nothing replaced.
func (r *attempt) addSpellings(ctx context.Context, rows []*pendingRow) error {
	var docs []*store.Document
	for _, p := range rows {
		if !r.opts.DryRun && (p.Outcome == Created || p.Outcome == Updated) {
			docs = append(docs, p.stored)
		}
		p.stored = nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return r.store.AddSpellings(ctx, docs)
}
