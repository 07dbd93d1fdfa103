package store

import (
	"bytes"
	"slices"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/shortcode"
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

// Change is [Store.Apply] for a stored link that has just been read. It also checks the expected revision,
// makes the alias the current code, and has new destinations screened.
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
		if err := shortcode.CheckNew(alias); err != nil && !slices.Contains(d.AllCodes(), alias) {
			return nil, err
		}
		d.Rename(alias)
	}
	if renamed || d.Fingerprint != nil && !bytes.Equal(before.Digest(), d.Settings.Digest()) {
		d.Fingerprint = nil
	}
	if !slices.Equal(before.WebURLs(), d.Settings.WebURLs()) {
		// Unchanged destinations are checked too, or constant edits could keep the link ahead of the worker's check.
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
