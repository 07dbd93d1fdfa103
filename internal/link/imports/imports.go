// Package imports stores the rows of an import as links: in large batches, with their codes, and so that
// a repeated row makes no second link. Reading the file is for the area integration.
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

// Outcome is what became of an [Arrival]. The values are part of the public API.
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

// RowResult is an arrival's outcome.
type RowResult struct {
	Outcome Outcome
	// Key is that of the code which the arrival has here. It is empty if it was skipped or refused.
	Key link.ID
	// Err holds the faults that kept the arrival out, or that it was imported in spite of.
	Err error
	// LostDomain is the arrival's, if the workspace has not verified it and the link goes to the default one.
	LostDomain string
}

// Options are the same for every try of one import.
type Options struct {
	// Run is a random positive number below 2^62 that marks the import's own writes.
	Run int64
	// Domain takes every link, unless it is empty.
	Domain string
	// An arrival whose code is taken is skipped, unless one of these is set.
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
// its own: even a generated code follows from the arrival, under a secret, so the insert of the key
// decides, and the link's nonce shows whether it is that arrival's.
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
	for _, scope := range scopes {
		if err := caller.Require(scope); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	if _, err := s.Hosts(caller.Workspace)(ctx, opts.Domain); err != nil {
		return nil, err
	}
	secret, err := mongodb.Secret(ctx, s.Collection.Database(), "imported-codes")
	return &Importer{store: s, caller: caller, opts: opts, secret: secret}, err
}

// Write stores a batch, and gives one landing for each arrival, in order. Earlier arrivals win codes.
// New links, further codes and updates count against the quotas, so the error may be RATE_LIMITED. After an error, check the arrivals anew.
func (im *Importer) Write(ctx context.Context, batch Batch) ([]RowResult, error) {
	for size := len(batch.rows); ; {
		open := slices.DeleteFunc(slices.Clone(batch.rows), func(e *pendingRow) bool { return e.Outcome != "" })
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
	landings := make([]RowResult, len(batch.rows))
	for i, e := range batch.rows {
		landings[i] = e.RowResult
	}
	return landings, nil
}

// attempt reads who holds the keys that the open entrants want, decides for each, and writes.
// Without a repeated or contested code, one round is all.
type attempt struct {
	*Importer
	// alone marks a round of one entrant, whose holders are read however large they are.
	alone   bool
	meter   store.PageBudget
	holders map[link.ID]*store.Document
	// foreign has the keys whose first segment is another workspace's.
	foreign map[link.ID]bool
	// busy has the keys that an entrant wants to write. A later one that wants any waits for the next round.
	busy             map[link.ID]bool
	inserts, updates []*pendingRow
	// stored counts the links and pointers that the inserts have made.
	stored atomic.Int64
}

func (r *attempt) run(ctx context.Context, open []*pendingRow) error {
	if err := r.readHolders(ctx, open); err != nil {
		return err
	}
	for _, e := range open {
		r.decide(e)
	}
	if err := r.insertAll(ctx); err != nil {
		return err
	}
	return r.updateAll(ctx)
}

// linkAt returns the workspace's live link that has the key as one of its codes, or nil.
func (r *attempt) linkAt(key link.ID) *store.Document {
	d := r.holders[key]
	if d != nil && d.PointsTo != "" {
		d = r.holders[d.PointsTo]
	}
	if !d.LiveIn(r.caller.Workspace) || !slices.Contains(d.AllCodes(), key.Code()) {
		return nil
	}
	return d
}

func (r *attempt) decide(e *pendingRow) {
	r.recognise(e)
	holder, own := r.holders[e.key], r.linkAt(e.key)
	// An earlier import made the holder from this same arrival.
	same := e.recognised || r.importedAs(holder, e.doc.Nonce)
	if e.generated > 0 && !same {
		own = nil // It has the generated code by chance.
	}
	switch {
	case holder == nil && !r.foreign[e.key]:
		if r.reserve(append(e.furtherKeys(), e.key)...) {
			r.inserts = append(r.inserts, e)
		}
	case own != nil && own.ImportedBy == e.doc.ImportedBy:
		e.finish(Created, own)
	case own != nil && e.changedSince(own):
		e.finish(Updated, own)
	case own != nil && (r.opts.Update || e.recognised && r.caller.Has(auth.ChangeLinks)):
		if r.reserve(append(e.furtherKeys(), own.ID)...) {
			r.updates = append(r.updates, e)
		}
	case own != nil && (same || own.Settings.URL == e.doc.Settings.URL):
		e.differing = r.differences(own, e)
		e.finish(Unchanged, own)
	case same:
		e.Outcome, e.Err = Skipped, fault.New(fault.NotFound, "This link was imported before, and has since been deleted. Recover it, if it is still in the trash.")
	case e.generated > 0 || r.opts.NewCode:
		r.nextCode(e)
	case holder == nil:
		e.Outcome, e.Err = Skipped, store.SegmentTaken("alias", e.key)
	default:
		e.Outcome, e.Err = Skipped, link.AliasTaken(e.key.Code())
	}
}

// changedSince reports whether this row, or a later one of the same run, made the link's last imported change.
func (e *pendingRow) changedSince(own *store.Document) bool {
	rowsLater := -own.ImportedBy - e.doc.ImportedBy
	return 0 <= rowsLater && rowsLater <= math.MaxInt32
}

// reserve also holds the keys for an entrant that has to wait, so that no later one overtakes it.
func (r *attempt) reserve(keys ...link.ID) bool {
	free := !slices.ContainsFunc(keys, func(key link.ID) bool { return r.busy[key] })
	for _, key := range keys {
		r.busy[key] = true
	}
	return free
}

// finish records that the entrant is the link d, and tells of each code and setting that it did not get.
func (e *pendingRow) finish(outcome Outcome, d *store.Document) {
	e.Outcome, e.Key = outcome, e.key
	if e.recognised && len(e.codes) > 0 && slices.Contains(d.AllCodes(), e.codes[0]) {
		e.Key = link.Key(e.host, e.codes[0])
	}
	for _, field := range e.kept {
		keeps := "keeps its own " + field
		if field == "disabled" {
			keeps = "stays disabled"
		}
		e.Err = errors.Join(e.Err, link.Invalid(field, "The link %s, since the row may be older than that restriction. To take the row's value, import with restrictions lifted.", keeps))
	}
	if len(e.differing) > 0 {
		e.Err = errors.Join(e.Err, link.Invalid(e.differing[0], "The link is here already, and differs from the row in %s. To take the row's values, import with updates.", strings.Join(e.differing, ", ")))
	}
	for _, code := range e.codes {
		if !slices.Contains(d.AllCodes(), code) {
			e.Err = errors.Join(e.Err, fault.New(fault.AliasTaken, "The link is here without its code %q, which is taken or was not added.", code).On("alias"))
		}
	}
}
