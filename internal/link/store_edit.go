package link

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/link/shortcode"
	"hopline/internal/platform/fault"
)

// apply checks an edit and writes it to d, which may be a new link. It returns the alias in its stored form,
// if there is one, and the restrictions that it kept. After an error, d must be dropped.
func (s *Store) apply(d *document, edit Edit, now time.Time) (alias string, kept []string, err error) {
	var aliasErr error
	if edit.Alias.Value != nil {
		alias, aliasErr = shortcode.Alias(*edit.Alias.Value)
	} else if edit.Alias.Present {
		aliasErr = NotNullable("alias")
	}
	before := d.Settings
	kept, err = d.Settings.Apply(edit, Circumstances{Now: now, Blocked: d.target().Status(now) == Blocked, Screen: s.screen})
	d.askForTitle(edit, before.Title, now)
	if edit.ResetSpent && d.Spent > 0 {
		d.Spent, d.Tickets, d.spentSet = 0, nil, true
	}
	if d.Settings.URL != before.URL {
		d.Broken = false
	}
	return alias, kept, errors.Join(err, aliasErr)
}

// change is [Store.apply] for a stored link that has just been read.
func (s *Store) change(d *document, edit Edit, now time.Time) (kept []string, err error) {
	if err := d.expect(edit.ExpectedRevision); err != nil {
		return nil, err
	}
	before := d.Settings
	alias, kept, err := s.apply(d, edit, now)
	if err != nil {
		return nil, err
	}
	renamed := alias != "" && alias != d.codes()[0]
	if renamed {
		if len(d.codes()) >= MaxCodes && !slices.Contains(d.codes(), alias) {
			return nil, tooMuch("alias", "A link can have %d codes. Go back to one of them, or create another link.", MaxCodes)
		}
		d.rename(alias)
	}
	if renamed || d.Fingerprint != nil && !bytes.Equal(before.Digest(), d.Settings.Digest()) {
		d.Fingerprint = nil
	}
	if !slices.Equal(before.WebURLs(), d.Settings.WebURLs()) {
		// The destinations that stay are judged too, or a stream of edits could keep ahead of the worker.
		s.screenAgain(d, now)
	}
	d.UpdatedAt = now
	return kept, nil
}

// expect refuses a link that is not at the revision, unless that is nil.
func (d *document) expect(revision *int64) error {
	if revision == nil || *revision == d.Revision {
		return nil
	}
	return fault.New(fault.Conflict, "The link has changed since revision %d, so nothing was done. Read it again, and repeat the change if it still applies.", *revision).On("expectedRevision")
}

// askForTitle starts or ends the wait for a title. One that the owner writes wins over a fetched one.
func (d *document) askForTitle(edit Edit, titleBefore string, now time.Time) {
	fetch := edit.FetchTitle.Value
	switch written := d.Settings.Title != titleBefore && d.Settings.Title != ""; {
	case written, edit.FetchTitle.Present && (fetch == nil || !*fetch):
		d.TitleAskedAt = time.Time{}
	case fetch != nil:
		d.TitleAskedAt = now
	}
}

// screenAgain holds the link against the block lists, and puts it in line for the checks of a new one.
func (s *Store) screenAgain(d *document, now time.Time) {
	d.ScreenedAt, d.ScreenedWith = s.stamps.reserve(now, 1), s.listsDigest()
	s.relist(d)
}

// reserveCode makes sure that a further code is the link's, before the stored link lists it, and reports whether
// it was free until now. If the edit goes no further, the pointer leads nowhere until a retry completes it.
func (s *Store) reserveCode(ctx context.Context, d *document, code string) (claimed bool, err error) {
	if host := d.ID.Host(); host != "" {
		// The domain may have been removed, and be another workspace's by now.
		if err := s.checkDomain(ctx, d.Workspace, host); err != nil {
			return false, err
		}
	}
	key := d.ID.sibling(code)
	foreign, err := s.foreignKeys(ctx, d.Workspace, []ID{key})
	if err != nil {
		return false, err
	}
	if foreign[key] {
		return false, segmentTaken("alias", key)
	}
	_, err = s.links.InsertOne(ctx, bson.M{"_id": key, "link": d.ID})
	if err == nil {
		return true, nil
	}
	if !mongo.IsDuplicateKeyError(err) {
		return false, fmt.Errorf("store a further code: %w", err)
	}
	holder, err := s.find(ctx, key)
	if err == nil && (holder == nil || holder.PointsTo != d.ID) {
		return false, aliasTaken(code)
	}
	return false, err
}
