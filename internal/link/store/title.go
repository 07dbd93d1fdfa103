package store

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
	"hopline/internal/link/destination"
)

// AwaitingTitle returns up to limit links whose page title is to be fetched, the longest waiting first.
func (s *Store) AwaitingTitle(ctx context.Context, limit int) ([]*link.Link, error) {
	return s.ReadInOrder(ctx, bson.M{"titleAskedAt": Exists}, byTitleWanted, "titleAskedAt", limit)
}

// SetFetchedTitle gives a link the title that was found at url, made fit to store, and ends its wait.
// The empty title only ends the wait. Nothing happens if the owner has since written a title or changed the URL.
func (s *Store) SetFetchedTitle(ctx context.Context, id link.ID, url, title string) error {
	title = link.TidyTitle(title)
	return s.RewriteAsInstallation(ctx, []link.ID{id}, s.Now(), func(d *Document) bool {
		if d.TitleAskedAt.IsZero() || d.Settings.URL != url {
			return false
		}
		if d.TitleAskedAt = (time.Time{}); title != "" {
			d.Settings.Title = title
		}
		return true
	})
}

// askForTitle starts or ends the wait for a title. One that the owner writes wins over a fetched one, and only a web page has one.
func (d *Document) askForTitle(edit link.Edit, titleBefore string, now time.Time) {
	fetch := edit.FetchTitle.Value
	switch written := d.Settings.Title != titleBefore && d.Settings.Title != ""; {
	case written, !destination.IsWeb(d.Settings.URL), edit.FetchTitle.Present && (fetch == nil || !*fetch):
		d.TitleAskedAt = time.Time{}
	case fetch != nil:
		d.TitleAskedAt = now
	}
}
