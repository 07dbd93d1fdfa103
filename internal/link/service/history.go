package service

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

const versionCursor = "v"

// History returns a page of a link's versions, newest first, down to its creation.
func (s *Service) History(ctx context.Context, caller auth.Caller, id link.ID, request paging.Request) (paging.Page[store.Version], error) {
	var page paging.Page[store.Version]
	if err := caller.Require(auth.ReadLinks); err != nil {
		return page, err
	}
	if err := request.CheckSize(); err != nil {
		return page, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	d, err := s.store.FindLive(ctx, caller.Workspace, id, nil)
	if err != nil {
		return page, err
	}
	if err := admission.UseMemoryForStored(ctx, d.Size); err != nil {
		return page, err
	}
	below, err := parseVersionCursor(request.After, d.Revision)
	if err != nil {
		return page, err
	}
	versions, err := s.store.Versions(ctx, d, below, request.First+1)
	if err != nil {
		return page, err
	}
	page.Items, page.More = versions[:min(len(versions), request.First)], len(versions) > request.First
	for _, v := range page.Items {
		page.Cursors = append(page.Cursors, versionCursor+strconv.FormatInt(v.Revision, 36))
	}
	return page, nil
}

// parseVersionCursor returns the revision below which a page begins.
func parseVersionCursor(cursor string, latest int64) (int64, error) {
	if cursor == "" {
		return latest + 1, nil
	}
	digits, marked := strings.CutPrefix(cursor, versionCursor)
	revision, err := strconv.ParseInt(digits, 36, 64)
	if !marked || err != nil || revision < 1 || revision > latest {
		return 0, paging.ErrCursor
	}
	return revision, nil
}

// RestoreOptions say what a restore does with the restrictions of a link.
type RestoreOptions struct {
	// Password becomes the link's, unless it is nil. The history holds none.
	Password *string
	// LiftRestrictions lets the restore leave the link more open than it is now or was then.
	LiftRestrictions bool
	// ExpectedRevision is as in [link.Edit].
	ExpectedRevision *int64
}

// Restore edits the link back to what it was at a revision, but leaves it no more open than it is now or was then.
// The edit is checked like any other, so a destination that has since been listed does not come back.
func (s *Service) Restore(ctx context.Context, caller auth.Caller, id link.ID, revision int64, opts RestoreOptions) (*link.Link, error) {
	// A refusal could quote the old version, which is the history's to show.
	if err := caller.Require(auth.ChangeLinks, auth.ReadLinks); err != nil {
		return nil, err
	}
	_, was, err := s.store.FindVersion(ctx, caller.Workspace, id, revision)
	if err != nil {
		return nil, err
	}
	edit := was.Settings.AsEdit()
	edit.Alias, edit.Password = link.Set(was.Codes[0]), link.UnlessNil(opts.Password)
	edit.LiftsAll, edit.ExpectedRevision = opts.LiftRestrictions, opts.ExpectedRevision
	// The history says only that there was a password, so the link keeps the one that it has.
	lacksPassword := opts.Password == nil && was.Settings.Protected()
	if lacksPassword {
		edit.Omit("password")
	} else if opts.Password != nil {
		edit.Lifts = []string{"password"}
	}
	if edit, err = s.resolved(ctx, caller, edit); err != nil {
		return nil, err
	}
	return s.rewriteOne(ctx, id, chargedEdit(caller, func(d *store.Document, now time.Time) error {
		if lacksPassword && !opts.LiftRestrictions && !d.Settings.Protected() {
			return cmp.Or(d.CheckRevision(opts.ExpectedRevision),
				link.Invalid("password", "This version had a password, and the link has none now. Give one, or lift the restrictions to restore it without."))
		}
		_, err := s.store.Change(d, edit, now)
		if was.UsedUp && !opts.LiftRestrictions && d.Spent < d.Settings.MaxClicks {
			// The count has been reset since, perhaps for another destination.
			d.Spent, d.SpentSet = d.Settings.MaxClicks, true
		}
		return err
	}))
}
