package link

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hopline/internal/platform/fault"
)

// updateAll leaves an entrant open if its link was deleted or one of its codes was taken meanwhile, for the next round to see.
func (r *round) updateAll(ctx context.Context) error {
	changing := map[ID]*entrant{}
	for _, e := range r.updates {
		// Trying it on a copy first spares a second read of each link that stays as it is.
		d := r.linkAt(e.key).trialCopy()
		if err := r.overwrite(d, e, r.store.now()); err == nil && !r.opts.DryRun {
			changing[d.ID] = e
		} else if err := r.conclude(e, outcome{d, err}); err != nil {
			return err
		}
	}
	outcomes, err := r.store.rewrite(ctx, slices.Collect(maps.Keys(changing)), rewriting{
		caller: r.caller, charged: true, bulk: true, timeout: importPatience,
		// The round has bounded these links already.
		hold:  func(context.Context, int) error { return nil },
		alter: func(d *document, now time.Time) error { return r.overwrite(d, changing[d.ID], now) },
	})
	for id, done := range outcomes {
		if fault.CodeOf(done.err) != fault.AliasTaken {
			err = errors.Join(err, r.conclude(changing[id], done))
		}
	}
	return err
}

// conclude records the outcome of an entrant's update, and returns its error if that is no refusal.
func (r *round) conclude(e *entrant, done outcome) error {
	switch {
	case done.err == nil:
		e.land(Updated, done.doc)
	case errors.Is(done.err, errUnchanged):
		e.land(Unchanged, r.linkAt(e.key))
	case failed(done.err):
		return done.err
	default:
		e.Outcome, e.Err = Refused, done.err
	}
	return nil
}

// overwrite gives d those of the entrant's further codes that were free, and in an update all else that it has.
func (r *round) overwrite(d *document, e *entrant, now time.Time) error {
	state := func() []byte {
		return Digest(string(d.Settings.Digest()), fmt.Sprint(d.Settings.Disabled, d.ImportedClicks, len(d.codes())))
	}
	before, hadCodes := state(), d.codes()
	if !r.opts.Update {
		e.untaken = r.differences(d, e)
	} else if err := r.take(d, e, now); err != nil {
		return err
	}
	for _, key := range e.furtherKeys() {
		taken := r.foreign[key] || r.holders[key] != nil && r.holders[key].PointsTo != d.ID
		if !taken && len(d.codes()) < MaxCodes && !slices.Contains(d.codes(), key.Code()) {
			d.Codes, d.UpdatedAt = append(slices.Clip(d.codes()), key.Code()), now
		}
	}
	if e.recognised && len(e.codes) > 0 && !slices.Contains(hadCodes, e.codes[0]) && slices.Contains(d.codes(), e.codes[0]) {
		d.rename(e.codes[0])
	}
	if bytes.Equal(before, state()) {
		return errUnchanged
	}
	d.ImportedBy, d.quiet = -e.doc.ImportedBy, true
	return nil
}

// take gives d the entrant's settings and total.
func (r *round) take(d *document, e *entrant, now time.Time) (err error) {
	edit := e.arrival.Edit
	// The file may be older than the link's restrictions.
	edit.LiftsAll = r.opts.LiftRestrictions
	if e.arrival.Locked && d.Settings.Protected() {
		edit.Omit("password")
	} else if e.arrival.Locked {
		edit.Give("disabled", true)
	}
	if e.arrival.Clicks > 0 && !e.arrival.Returning {
		d.ImportedClicks = e.arrival.Clicks
	}
	e.kept, err = r.store.change(d, edit, now)
	return err
}

// leaveAsItIs lands an entrant on the link that the workspace has already.
func (r *round) leaveAsItIs(e *entrant, d *document) {
	e.untaken = r.differences(d, e)
	e.land(Unchanged, d)
}

// differences names the fields of d that an update from the entrant would change.
func (r *round) differences(d *document, e *entrant) []string {
	updated := d.trialCopy()
	if r.take(updated, new(*e), r.store.now()) != nil {
		return nil // An update would be refused.
	}
	fields := d.snapshot().fieldsChangedIn(updated.snapshot())
	if updated.ImportedClicks != d.ImportedClicks {
		fields = append(fields, "clicks")
	}
	return fields
}
