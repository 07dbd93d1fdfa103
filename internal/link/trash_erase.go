package link

import (
	"context"
	"maps"
	"time"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
)

const actionErased audit.Action = "link.erased"

// EraseScope returns the scope that the caller needs to erase links.
func EraseScope(caller auth.Caller) auth.Scope {
	if caller.Overseer {
		return auth.ChangeLinks
	}
	return auth.Manage
}

// Erase ends the wait of links in the trash, and gives each id's refusal, or nil.
// Their histories and clicks follow within seconds, and so do the entries in the audit log.
func (s *Store) Erase(ctx context.Context, caller auth.Caller, ids []ID) ([]error, error) {
	if err := checkBulk(caller, EraseScope(caller), ids); err != nil {
		return nil, err
	}
	return s.removeAll(ctx, ids, rewriting{caller: caller, trashed: true, alter: func(d *document, now time.Time) error {
		d.erase(d.authors(s.home), now)
		return nil
	}})
}

// erase reduces the link to a tombstone, which keeps its codes taken: a printed QR code must never
// lead to a stranger's page. The audit log gets the details, unless they are nil.
func (d *document) erase(details map[string]string, now time.Time) {
	*d = document{
		ID: d.ID, Workspace: d.Workspace, Codes: d.Codes, Revision: d.Revision, Nonce: d.Nonce,
		Deleted: true, Erase: true, UpdatedAt: now, Outbox: d.Outbox, erasure: details,
	}
}

// erased reports whether d is a tombstone.
func (d *document) erased() bool { return d.Deleted && d.DeletedAt.IsZero() }

// authors returns who made and deleted the link, which its history will no longer say once it is erased.
func (d *document) authors(home home) map[string]string {
	details := map[string]string{"shortUrl": home.shortURL(d.ID.Host(), d.codes()[0]), "createdBy": d.CreatedBy.Name, "deletedBy": d.DeletedBy.Name}
	maps.DeleteFunc(details, func(_, value string) bool { return value == "" })
	return details
}

// recordErasures moves the erasures that wait in the links' outboxes to the audit log.
func (s *Store) recordErasures(ctx context.Context, docs []*document) error {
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
	if s.audit == nil || len(entries) == 0 {
		return nil
	}
	return s.audit.Add(ctx, entries)
}
