package link

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"hopline/internal/auth"
)

// RestoreOptions say what a restore does with the restrictions of a link.
type RestoreOptions struct {
	// Password becomes the link's, unless it is nil. The history holds none.
	Password *string
	// LiftRestrictions lets the restore leave the link more open than it is now or was then.
	LiftRestrictions bool
	// ExpectedRevision is as in [Edit].
	ExpectedRevision *int64
}

// Restore edits the link back to what it was at a revision, but leaves it no more open than it is now or was then.
// The edit is checked like any other, so a destination that has since been listed does not come back.
func (s *Store) Restore(ctx context.Context, caller auth.Caller, id ID, revision int64, opts RestoreOptions) (*Link, error) {
	// A refusal could quote the old version, which is the history's to show.
	if err := cmp.Or(caller.Require(auth.ChangeLinks), caller.Require(auth.ReadLinks)); err != nil {
		return nil, err
	}
	_, was, err := s.findVersion(ctx, caller.Workspace, id, revision)
	if err != nil {
		return nil, err
	}
	edit := was.edit()
	edit.Password, edit.mayHaveExpired = unlessNil(opts.Password), true
	if edit, err = s.sealed(ctx, caller, edit); err != nil {
		return nil, err
	}
	return s.edit(ctx, caller, id, func(d *document, now time.Time) error {
		if err := d.expect(opts.ExpectedRevision); err != nil {
			return err
		}
		edit, wasProtected := edit, was.passwordHash() != ""
		if opts.LiftRestrictions {
			if opts.Password == nil && !wasProtected {
				edit.passwordHash = Null[string]()
			}
			return s.change(d, edit, now)
		}
		if opts.Password == nil && wasProtected && !d.target().Protected() {
			return invalid("password", "This version had a password, and the link has none now. Give one, or lift the restrictions to restore it without.")
		}
		edit.keepStricter(d, now)
		err := s.change(d, edit, now)
		if was.UsedUp && d.Spent < d.Settings.MaxClicks {
			// The count has been reset since, perhaps for another destination.
			d.Spent, d.spentSet = d.Settings.MaxClicks, true
		}
		return err
	})
}

// edit returns the edit that makes a link like this one.
func (s snapshot) edit() Edit {
	to := s.Settings
	edit := Edit{
		URL: Set(to.URL), Alias: Set(s.Codes[0]), Title: Set(to.Title), Tags: Set(to.Tags),
		ExternalID: Set(to.ExternalID), Metadata: Set(json.RawMessage(to.Metadata)), Redirect: Set(cmp.Or(to.Redirect, http.StatusFound)),
		StartsAt: given(to.StartsAt, true), ExpiresAt: given(to.ExpiresAt, true), MaxClicks: given(to.MaxClicks, true),
		Disabled: Set(s.Disabled), FallbackURL: given(to.FallbackURL, true), FallbackWhenBroken: Set(to.FallbackWhenBroken),
	}
	to.Campaign.restore(&edit)
	return edit
}
