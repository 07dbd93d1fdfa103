package store

import (
	"context"
	"maps"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/link"
)

const actionErased audit.Action = "link.erased"

// Erase reduces the link to a tombstone, which keeps its codes taken, and any paths that it forwarded: a printed QR code
// must never lead to somebody else's page. The audit log gets the details, unless they are nil.
func (d *Document) Erase(details map[string]string, now time.Time) {
	forwards := d.Settings.ForwardPath
	*d = Document{
		ID: d.ID, Workspace: d.Workspace, Codes: d.Codes, Revision: d.Revision, Nonce: d.Nonce, OddCodes: d.OddCodes, OtherSpellings: d.OtherSpellings,
		Deleted: true, HasClicks: true, UpdatedAt: now, Outbox: d.Outbox, erasure: details,
	}
	d.Settings.ForwardPath = forwards
}

// erased reports whether d is a tombstone.
func (d *Document) erased() bool { return d.Deleted && d.DeletedAt.IsZero() }

// Authors returns who made and deleted the link, which its history will no longer say once it is erased.
func (d *Document) Authors(home Home) map[string]string {
	details := map[string]string{"shortUrl": home.ShortURL(d.ID.Host(), d.AllCodes()[0]), "createdBy": d.CreatedBy.Name, "deletedBy": d.DeletedBy.Name}
	maps.DeleteFunc(details, func(_, value string) bool { return value == "" })
	return details
}

// recordErasures moves the erasures that wait in the links' outboxes to the audit log.
func (s *Store) recordErasures(ctx context.Context, docs []*Document) error {
	var entries []audit.Entry
	for _, d := range docs {
		for _, e := range d.Outbox.Events {
			if e.Erasure != nil {
				entries = append(entries, audit.Entry{
					ID: "erased-" + d.ID.Public(), Actor: e.By.ID, ActorName: e.By.Name, At: e.At,
					Event: audit.Event{Workspace: d.Workspace, Action: actionErased, Target: d.ID.Public(), Details: e.Erasure},
				})
			}
		}
	}
	if s.Audit == nil || len(entries) == 0 {
		return nil
	}
	return s.Audit.Add(ctx, entries)
}

// Trash moves the link to the trash, from which it is erased after the retention.
func (d *Document) Trash(by link.Actor, now time.Time, retention time.Duration) {
	d.Deleted, d.DeletedAt, d.DeletedBy, d.DueAt = true, now, by, now.Add(retention)
	// The worker has nothing more to do for it.
	d.ScreenedAt, d.ScreenedWith, d.TitleAskedAt = 0, 0, time.Time{}
}

// TrashFilter matches the links in the workspace's trash.
func TrashFilter(workspace auth.WorkspaceID) bson.M {
	return bson.M{"workspace": workspace, "deletedAt": bson.M{"$gt": time.Time{}}}
}
