package store

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/link"
	"hopline/internal/platform/fault"
)

// Apply checks an edit and writes it to d, which may be a new link. It returns the alias in its stored form,
// if there is one, and the restrictions that it kept. After an error, d must be dropped.
func (s *Store) Apply(d *Document, edit link.Edit, now time.Time) (alias string, kept []string, err error) {
	before := d.Settings
	alias, kept, err = d.Settings.Apply(edit, link.Circumstances{Now: now, Blocked: d.Target().Status(now) == link.Blocked, Screen: s.screen})
	d.askForTitle(edit, before.Title, now)
	if edit.ResetSpent && d.Spent > 0 {
		d.Spent, d.Tickets, d.SpentSet = 0, nil, true
	}
	if d.Settings.URL != before.URL {
		d.Broken = false
	}
	return alias, kept, err
}

// Change is [Store.apply] for a stored link that has just been read.
func (s *Store) Change(d *Document, edit link.Edit, now time.Time) (kept []string, err error) {
	if err := d.CheckRevision(edit.ExpectedRevision); err != nil {
		return nil, err
	}
	before := d.Settings
	alias, kept, err := s.Apply(d, edit, now)
	if err != nil {
		return nil, err
	}
	renamed := alias != "" && alias != d.AllCodes()[0]
	if renamed {
		if len(d.AllCodes()) >= link.MaxCodes && !slices.Contains(d.AllCodes(), alias) {
			return nil, link.OverLimit("alias", "A link can have %d codes. Go back to one of them, or create another link.", link.MaxCodes)
		}
		d.Rename(alias)
	}
	if renamed || d.Fingerprint != nil && !bytes.Equal(before.Digest(), d.Settings.Digest()) {
		d.Fingerprint = nil
	}
	if !slices.Equal(before.WebURLs(), d.Settings.WebURLs()) {
		// The destinations that stay are judged too, or a stream of edits could keep ahead of the worker.
		s.ScreenAgain(d, now)
	}
	d.UpdatedAt = now
	return kept, nil
}

// CheckRevision refuses a link that is not at the revision, unless that is nil.
func (d *Document) CheckRevision(revision *int64) error {
	if revision == nil || *revision == d.Revision {
		return nil
	}
	return fault.New(fault.Conflict, "The link has changed since revision %d, so nothing was done. Read it again, and repeat the change if it still applies.", *revision).On("expectedRevision")
}

// askForTitle starts or ends the wait for a title. One that the owner writes wins over a fetched one.
func (d *Document) askForTitle(edit link.Edit, titleBefore string, now time.Time) {
	fetch := edit.FetchTitle.Value
	switch written := d.Settings.Title != titleBefore && d.Settings.Title != ""; {
	case written, edit.FetchTitle.Present && (fetch == nil || !*fetch):
		d.TitleAskedAt = time.Time{}
	case fetch != nil:
		d.TitleAskedAt = now
	}
}

// ScreenAgain holds the link against the block lists, and puts it in line for the checks of a new one.
func (s *Store) ScreenAgain(d *Document, now time.Time) {
	d.ScreenedAt, d.ScreenedWith = s.Stamps.Reserve(now, 1), s.ListsDigest()
	s.Relist(d)
}

// reserveCode makes sure that a further code is the link's, before the stored link lists it, and reports whether
// it was free until now. If the edit goes no further, the pointer leads nowhere until a retry completes it.
func (s *Store) reserveCode(ctx context.Context, d *Document, code string) (claimed bool, err error) {
	if host := d.ID.Host(); host != "" {
		// The domain may have been removed, and be another workspace's by now.
		if err := s.CheckDomain(ctx, d.Workspace, host); err != nil {
			return false, err
		}
	}
	key := d.ID.Sibling(code)
	foreign, err := s.ForeignKeys(ctx, d.Workspace, []link.ID{key}, false)
	if err != nil {
		return false, err
	}
	if foreign[key] {
		return false, SegmentTaken("alias", key)
	}
	_, err = s.Collection.InsertOne(ctx, bson.M{"_id": key, "link": d.ID})
	if err == nil {
		return true, nil
	}
	if !mongo.IsDuplicateKeyError(err) {
		return false, fmt.Errorf("store a further code: %w", err)
	}
	holder, err := s.Find(ctx, key)
	if err == nil && (holder == nil || holder.PointsTo != d.ID) {
		return false, link.AliasTaken(code)
	}
	return false, err
}
