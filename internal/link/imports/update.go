package imports

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
)

// updateAll leaves an entrant open if its link was deleted or one of its codes was taken meanwhile, for the next round to see.
func (r *attempt) updateAll(ctx context.Context) error {
	changing := map[link.ID]*pendingRow{}
	for _, e := range r.updates {
		// Trying it on a copy first spares a second read of each link that stays as it is.
		d := r.linkAt(e.key).Clone()
		if err := r.overwrite(d, e, r.store.Now()); err == nil && !r.opts.DryRun {
			changing[d.ID] = e
		} else if err := r.finishUpdate(e, store.Outcome{d, err}); err != nil {
			return err
		}
	}
	outcomes, err := r.store.Rewrite(ctx, slices.Collect(maps.Keys(changing)), store.RewriteOptions{
		Caller: r.caller, Charged: true, Bulk: true, Timeout: timeout,
		// The round has bounded these links already.
		Hold:  func(context.Context, int) error { return nil },
		Alter: func(d *store.Document, now time.Time) error { return r.overwrite(d, changing[d.ID], now) },
	})
	for id, done := range outcomes {
		if fault.CodeOf(done.Err) != fault.AliasTaken {
			err = errors.Join(err, r.finishUpdate(changing[id], done))
		}
	}
	return err
}

// finishUpdate records the outcome of an entrant's update, and returns its error if that is no refusal.
func (r *attempt) finishUpdate(e *pendingRow, done store.Outcome) error {
	switch {
	case done.Err == nil:
		e.finish(Updated, done.Doc)
	case errors.Is(done.Err, store.ErrUnchanged):
		e.finish(Unchanged, r.linkAt(e.key))
	case link.IsFailure(done.Err):
		return done.Err
	default:
		e.Outcome, e.Err = Refused, done.Err
	}
	return nil
}

// overwrite gives d those of the entrant's further codes that were free, and in an update all else that it has.
func (r *attempt) overwrite(d *store.Document, e *pendingRow, now time.Time) error {
	state := func() []byte {
		return link.Digest(string(d.Settings.Digest()), fmt.Sprint(d.Settings.Disabled, d.ImportedClicks, len(d.AllCodes())))
	}
	before, hadCodes := state(), d.AllCodes()
	if !r.opts.Update {
		e.differing = r.differences(d, e)
	} else if err := r.applyRow(d, e, now); err != nil {
		return err
	}
	for _, key := range e.furtherKeys() {
		taken := r.foreign[key] || r.holders[key] != nil && r.holders[key].PointsTo != d.ID
		if !taken && len(d.AllCodes()) < link.MaxCodes && !slices.Contains(d.AllCodes(), key.Code()) {
			d.Codes, d.UpdatedAt = append(slices.Clip(d.AllCodes()), key.Code()), now
		}
	}
	if e.recognised && len(e.codes) > 0 && !slices.Contains(hadCodes, e.codes[0]) && slices.Contains(d.AllCodes(), e.codes[0]) {
		d.Rename(e.codes[0])
	}
	if bytes.Equal(before, state()) {
		return store.ErrUnchanged
	}
	d.ImportedBy, d.Quiet = -e.doc.ImportedBy, true
	return nil
}

// applyRow gives d the entrant's settings and total.
func (r *attempt) applyRow(d *store.Document, e *pendingRow, now time.Time) (err error) {
	edit := e.row.Edit
	// The file may be older than the link's restrictions.
	edit.LiftsAll = r.opts.LiftRestrictions
	if e.row.Locked && d.Settings.Protected() {
		edit.Omit("password")
	} else if e.row.Locked {
		edit.Give("disabled", true)
	}
	if e.row.Clicks > 0 && !e.row.FromHopline {
		d.ImportedClicks = e.row.Clicks
	}
	e.kept, err = r.store.Change(d, edit, now)
	return err
}

// differences names the fields of d that an update from the entrant would change.
func (r *attempt) differences(d *store.Document, e *pendingRow) []string {
	updated := d.Clone()
	if r.applyRow(updated, new(*e), r.store.Now()) != nil {
		return nil // An update would be refused.
	}
	fields := d.Snapshot().FieldsChangedIn(updated.Snapshot())
	if updated.ImportedClicks != d.ImportedClicks {
		fields = append(fields, "clicks")
	}
	return fields
}
