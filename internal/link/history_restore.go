package link

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"hopline/internal/access"
)

// RestoreOptions say what a restore does with the restrictions of a link.
type RestoreOptions struct {
	// Password becomes the link's, unless it is nil. The history holds none.
	Password *string
	// LiftRestrictions lets the restore loosen the cap, start and expiry, and leave the link without a password.
	LiftRestrictions bool
}

// Restore edits the link back to what it was at a revision, but leaves it no more open than it is now or was then.
// The edit is checked like any other, so a destination that has since been listed does not come back.
func (s *Store) Restore(ctx context.Context, caller access.Caller, id ID, revision int64, opts RestoreOptions) (*Link, error) {
	// A refusal could quote the old version, which is the history's to show.
	if err := cmp.Or(caller.Require(access.ChangeLinks), caller.Require(access.ReadLinks)); err != nil {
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
	return s.edit(ctx, caller, id, func(ctx context.Context, d *document, now time.Time) error {
		edit, wasProtected := edit, was.passwordHash() != ""
		switch {
		case opts.Password != nil:
		case opts.LiftRestrictions && !wasProtected:
			edit.passwordHash = Null[string]()
		case !opts.LiftRestrictions && wasProtected && !d.target().Protected():
			return invalid("password", "This version had a password, and the link has none now. Give one, or lift the restrictions to restore it without.")
		}
		if !opts.LiftRestrictions {
			edit.keepStricter(d.Settings, now)
		}
		return s.change(ctx, d, edit, now)
	})
}

// keepStricter leaves out of the edit each limit that is looser than the one that the link has.
func (e *Edit) keepStricter(has settings, now time.Time) {
	if to := e.MaxClicks.Value; has.MaxClicks > 0 && (to == nil || *to > has.MaxClicks) {
		e.MaxClicks = Optional[int]{}
	}
	if to := e.ExpiresAt.Value; !has.ExpiresAt.IsZero() && (to == nil || to.After(has.ExpiresAt)) {
		e.ExpiresAt = Optional[time.Time]{}
	}
	if to := e.StartsAt.Value; has.StartsAt.After(now) && (to == nil || to.Before(has.StartsAt)) {
		e.StartsAt = Optional[time.Time]{}
	}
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
