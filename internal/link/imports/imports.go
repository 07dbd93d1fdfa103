// Package imports stores the rows of an import as links: in large batches, with their codes, and so that
// a repeated row makes no second link. Package importer reads the file.
package imports

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Outcome is what became of an [Row]. The values are part of the public API.
type Outcome string

// The outcomes.
const (
	Created Outcome = "CREATED"
	Updated Outcome = "UPDATED"
	// Unchanged means that the workspace has the link already.
	Unchanged Outcome = "UNCHANGED"
	Skipped   Outcome = "SKIPPED"
	Refused   Outcome = "FAILED"
)

// RowResult is a row's outcome.
type RowResult struct {
	Outcome Outcome
	// Key is that of the code which the row has here. It is empty if it was skipped or refused.
	Key link.ID
	// Err holds the faults that kept the row out, or that it was imported in spite of.
	Err error
	// LostDomain is the row's, if the workspace has not verified it and the link goes to the default one.
	LostDomain string
}

// Options are the same for every try of one import.
type Options struct {
	// Run is a random positive number below 2^62 that marks the import's own writes.
	Run int64
	// Domain takes every link, unless it is empty.
	Domain string
	// A row whose code is taken is skipped, unless one of these is set.
	// Update changes only the workspace's own links.
	Update, NewCode bool
	// LiftRestrictions lets an update leave a link more open than it is, and replace its password.
	LiftRestrictions bool
	// DryRun gives the outcomes, and changes no link.
	DryRun bool
}

// Importer stores links from elsewhere, with no fetch. A new one has no event, and a changed one a quiet one.
//
// Repeating a batch changes nothing, also while the first try still runs. It gives the same outcomes,
// but that a row counts as [Updated] once a later row has changed its link. That needs no record of
// its own: even a generated code follows from the row, under a secret, so the insert of the key
// decides, and the link's nonce shows whether it is that row's.
type Importer struct {
	store  *store.Store
	caller auth.Caller
	opts   Options
	secret []byte
}

// New authorises an import, and checks its options.
func New(ctx context.Context, s *store.Store, caller auth.Caller, opts Options) (*Importer, error) {
	scopes := []auth.Scope{auth.CreateLinks, auth.ReadLinks}
	if opts.Update {
		scopes = append(scopes, auth.ChangeLinks)
	}
	if err := caller.Require(scopes...); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	if _, err := s.Hosts(caller.Workspace)(ctx, opts.Domain); err != nil {
		return nil, err
	}
	secret, err := mongodb.Secret(ctx, s.Collection.Database(), "imported-codes")
	return &Importer{store: s, caller: caller, opts: opts, secret: secret}, err
}

// Write stores a batch, and gives one result for each row, in order. Earlier rows win codes.
// New links, further codes and updates count against the quotas, so the error may be RATE_LIMITED. After an error, check the rows anew.
func (im *Importer) Write(ctx context.Context, batch Batch) ([]RowResult, error) {
	for size := len(batch.rows); ; {
		open := slices.DeleteFunc(slices.Clone(batch.rows), func(p *pendingRow) bool { return p.Outcome != "" })
		if len(open) == 0 {
			break
		}
		open = open[:min(size, len(open))]
		r := attempt{Importer: im, busy: map[link.ID]bool{}, alone: len(open) == 1}
		switch err := r.run(ctx, open); {
		case err == nil:
		case !store.TooLarge(err):
			return nil, err
		case r.alone:
			open[0].Outcome, open[0].Err = Refused, err
		default:
			size = max(len(open)/4, 1)
		}
	}
	results := make([]RowResult, len(batch.rows))
	for i, p := range batch.rows {
		results[i] = p.RowResult
	}
	return results, nil
}

// attempt is one pass over the rows that have no outcome yet: it reads what is stored under their keys, decides for each, and writes.
// Without a repeated or contested code, one attempt is all.
type attempt struct {
	*Importer
	// alone marks an attempt of one row, whose existing links are read however large they are.
	alone  bool
	budget store.PageBudget
	// existing has what is stored under the keys.
	existing map[link.ID]*store.Document
	// spellings has the pointers that an insert may replace, which existing leaves out.
	spellings map[link.ID]*store.Document
	// foreign has the claims that are another workspace's.
	foreign map[link.ID]bool
	// busy has the keys that a row wants to write. A later one that wants any waits for the next attempt.
	busy             map[link.ID]bool
	inserts, updates []*pendingRow
	// stored counts the links and pointers that the inserts have made.
	stored atomic.Int64
}

func (r *attempt) run(ctx context.Context, open []*pendingRow) error {
	if err := r.readExisting(ctx, open); err != nil {
		return err
	}
	for _, p := range open {
		r.decide(p)
	}
	if err := r.insertAll(ctx); err != nil {
		return err
	}
	if err := r.updateAll(ctx); err != nil {
		return err
	}
	return r.addSpellings(ctx, open)
}

// linkAt returns the workspace's live link that has the key as one of its codes, or nil.
func (r *attempt) linkAt(key link.ID) *store.Document {
	d := r.existing[key]
	if d != nil && d.PointsTo != "" {
		d = r.existing[d.PointsTo]
	}
	if !d.LiveIn(r.caller.Workspace) || !slices.Contains(d.AllCodes(), key.Code()) {
		return nil
	}
	return d
}

func (r *attempt) decide(p *pendingRow) {
	stored, own := r.existing[p.key], r.linkAt(p.key)
	// An earlier import made the stored link from this same row.
	same := p.recognised || r.importedAs(stored, p.doc.Nonce)
	if p.generated > 0 && !same {
		own = nil // It has the generated code by chance.
	}
	switch {
	case stored == nil && r.allowed(p, p.key):
		if r.reserve(append(p.furtherKeys(), p.key)...) {
			r.inserts = append(r.inserts, p)
		}
	case own != nil && own.ImportedBy == p.doc.ImportedBy:
		p.finish(Created, own)
	case own != nil && p.changedSince(own):
		p.finish(Updated, own)
	case own != nil && (r.opts.Update || p.recognised && r.caller.Has(auth.ChangeLinks)):
		if r.reserve(append(p.furtherKeys(), own.ID)...) {
			r.updates = append(r.updates, p)
		}
	case own != nil && (same || own.Settings.URL == p.doc.Settings.URL):
		p.differing = r.differences(own, p)
		p.finish(Unchanged, own)
	case same:
		p.Outcome, p.Err = Skipped, fault.New(fault.NotFound, "This link was imported before, and has since been deleted. Recover it, if it is still in the trash.")
	case p.generated > 0 || r.opts.NewCode:
		r.nextCode(p)
	case stored == nil && r.takesSpelling(p, p.key):
		p.Outcome, p.Err = Skipped, link.AliasTakenByCase(p.key.Code())
	case stored == nil:
		p.Outcome, p.Err = Skipped, store.SegmentTaken("alias", p.key)
	default:
		p.Outcome, p.Err = Skipped, link.AliasTaken(p.key.Code())
	}
}

// changedSince reports whether this row, or a later one of the same run, made the link's last imported change.
func (p *pendingRow) changedSince(own *store.Document) bool {
	rowsLater := -own.ImportedBy - p.doc.ImportedBy
	return 0 <= rowsLater && rowsLater <= math.MaxInt32
}

// reserve also holds the keys for a row that has to wait, so that no later one overtakes it.
func (r *attempt) reserve(keys ...link.ID) bool {
	free := !slices.ContainsFunc(keys, func(key link.ID) bool { return r.busy[key] })
	for _, key := range keys {
		r.busy[key] = true
	}
	return free
}

// finish records that the row is the link d, and tells of each code and setting that it did not get.
func (p *pendingRow) finish(outcome Outcome, d *store.Document) {
	p.Outcome, p.Key, p.stored = outcome, p.key, d
	if p.recognised && len(p.codes) > 0 && slices.Contains(d.AllCodes(), p.codes[0]) {
		p.Key = link.Key(p.host, p.codes[0])
	}
	for _, field := range p.kept {
		keeps := "keeps its own " + field
		if field == "disabled" {
			keeps = "stays disabled"
		}
		p.Err = errors.Join(p.Err, link.Invalid(field, "The link %s, since the row may be older than that restriction. To take the row's value, import with restrictions lifted.", keeps))
	}
	if len(p.differing) > 0 {
		p.Err = errors.Join(p.Err, link.Invalid(p.differing[0], "The link is here already, and differs from the row in %s. To take the row's values, import with updates.", strings.Join(p.differing, ", ")))
	}
	for _, code := range p.codes {
		if !slices.Contains(d.AllCodes(), code) {
			p.Err = errors.Join(p.Err, fault.New(fault.AliasTaken, "The link is here without its code %q, which is taken or was not added.", code).On("alias"))
		}
	}
}
