package link

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"hopline/internal/access"
	"hopline/internal/fault"
)

// Restore edits the link back to what it was at a revision, but for its password. The edit is
// checked like any other, so a destination that has since been listed does not come back.
func (s *Store) Restore(ctx context.Context, caller access.Caller, id ID, revision int64) (*Link, error) {
	// A refusal could quote the old version, which is the history's to show.
	if err := cmp.Or(caller.Require(access.ChangeLinks), caller.Require(access.ReadLinks)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	d, err := s.findWithOutbox(ctx, caller.Workspace, id)
	if err != nil {
		return nil, err
	}
	if revision < 1 || revision > d.Revision {
		return nil, fault.New(fault.NotFound, "The link has no revision %d. Take one from its history.", revision).On("revision")
	}
	was, err := s.stateAt(ctx, d, revision)
	if err != nil {
		return nil, err
	}
	return s.Update(ctx, caller, id, was.edit())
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
