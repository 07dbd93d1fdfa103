package imports

import (
	"bytes"
	"cmp"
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

// updateAll leaves a row open if its link was deleted or one of its codes was taken meanwhile, for the next attempt to see.
func (r *attempt) updateAll(ctx context.Context) error {
	changing := map[link.ID]*pendingRow{}
	for _, p := range r.updates {
		// Trying it on a copy first spares a second read of each link that stays as it is.
		d := r.linkAt(p.key).Clone()
		if err := r.overwrite(d, p, r.store.Now()); err == nil && !r.opts.DryRun {
			changing[d.ID] = p
		} else if err := r.finishUpdate(p, store.Outcome{Doc: d, Err: err}); err != nil {
			return err
		}
	}
	outcomes, err := r.store.Rewrite(ctx, slices.Collect(maps.Keys(changing)), store.RewriteOptions{
		Caller: r.caller, Charged: true, Bulk: true, Timeout: timeout,
		// The attempt has bounded these links already.
		Hold:  func(context.Context, int) error { return nil },
		Alter: func(d *store.Document, now time.Time) error { return r.overwrite(d, changing[d.ID], now) },
	})
	for id, done := range outcomes {
		if fault.CodeOf(done.Err) != fault.AliasTaken || fault.All(done.Err)[0].Field != "alias" {
			err = errors.Join(err, r.finishUpdate(changing[id], done))
		}
	}
	return err
}

// finishUpdate records the outcome of a row's update, and returns its error if that is no refusal.
func (r *attempt) finishUpdate(p *pendingRow, done store.Outcome) error {
	switch {
	case done.Err == nil:
		p.finish(Updated, done.Doc)
	case errors.Is(done.Err, store.ErrUnchanged):
		p.finish(Unchanged, r.linkAt(p.key))
	case link.IsFailure(done.Err):
		return done.Err
	default:
		p.Outcome, p.Err = Refused, done.Err
	}
	return nil
}

// overwrite gives d those of the row's further codes that were free, and in an update all else that it has.
func (r *attempt) overwrite(d *store.Document, p *pendingRow, now time.Time) error {
	state := func() []byte {
		return link.Digest(string(d.Settings.Digest()), fmt.Sprint(d.Settings.Disabled, d.ImportedClicks, len(d.AllCodes())))
	}
	before, hadCodes := state(), d.AllCodes()
	if !r.opts.Update {
		p.differing = r.differences(d, p)
	} else if err := r.applyRow(d, p, now); err != nil {
		return err
	}
	for _, key := range p.furtherKeys() {
		stored := cmp.Or(r.existing[key], r.spellings[key])
		taken := r.foreign[claimOf(key, &d.Settings)] || r.takesSpelling(p, key) || stored != nil && stored.PointsTo != d.ID
		if !taken && len(d.AllCodes()) < link.MaxCodes && !slices.Contains(d.AllCodes(), key.Code()) {
			d.Codes, d.UpdatedAt = append(slices.Clip(d.AllCodes()), key.Code()), now
			p.giveCase(d, key)
		}
	}
	if p.recognised && len(p.codes) > 0 && !slices.Contains(hadCodes, p.codes[0]) && slices.Contains(d.AllCodes(), p.codes[0]) {
		d.Rename(p.codes[0])
	}
	if bytes.Equal(before, state()) {
		return store.ErrUnchanged
	}
	d.ImportedBy, d.Quiet = -p.doc.ImportedBy, true
	return nil
}

// applyRow gives d the row's settings and total.
func (r *attempt) applyRow(d *store.Document, p *pendingRow, now time.Time) (err error) {
	edit := p.row.Edit
	// The file may be older than the link's restrictions.
	edit.LiftsAll = r.opts.LiftRestrictions
	if p.row.Locked && d.Settings.Protected() {
		edit.Omit("password")
	} else if p.row.Locked {
		edit.Give("disabled", true)
	}
	if p.row.Clicks > 0 && !p.row.FromHopline {
		d.ImportedClicks = p.row.Clicks
	}
	p.kept, err = r.store.Change(d, edit, now)
	return err
}

// differences names the fields of d that an update from the row would change.
func (r *attempt) differences(d *store.Document, p *pendingRow) []string {
	updated := d.Clone()
	if r.applyRow(updated, new(*p), r.store.Now()) != nil {
		return nil // An update would be refused.
	}
	fields := d.Snapshot().FieldsChangedIn(updated.Snapshot())
	if updated.ImportedClicks != d.ImportedClicks {
		fields = append(fields, "clicks")
	}
	return fields
}
