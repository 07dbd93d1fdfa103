package link

import (
	"context"
	"maps"
	"sync"
	"time"

	"hopline/internal/access"
	"hopline/internal/audit"
)

const actionErased audit.Action = "link.erased"

// Erase ends the wait of links in the trash. It needs [access.Manage], and gives each id's refusal, or nil.
// Their histories and clicks follow within seconds.
func (s *Store) Erase(ctx context.Context, caller access.Caller, ids []ID) ([]error, error) {
	if err := checkBulk(caller, access.Manage, ids); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var erasures []audit.Event
	defer func() { s.recordErasures(ctx, caller, erasures) }()
	return eachRefusal(ctx, ids, func(ctx context.Context, id ID) error {
		var erasure audit.Event
		_, err := s.rewrite(ctx, caller, id, s.findTrashed, func(_ context.Context, d *document, now time.Time) error {
			erasure = d.erasure(s.home)
			d.erase(now)
			return nil
		})
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			erasures = append(erasures, erasure)
		}
		return err
	})
}

// erase reduces the link to a tombstone, which keeps its codes taken: a printed QR code must never
// lead to a stranger's page.
func (d *document) erase(now time.Time) {
	*d = document{
		ID: d.ID, Workspace: d.Workspace, Codes: d.Codes, Revision: d.Revision, Nonce: d.Nonce,
		Deleted: true, Erase: true, UpdatedAt: now,
	}
}

// erased reports whether d is a tombstone.
func (d *document) erased() bool { return d.Deleted && d.DeletedAt.IsZero() }

// erasure returns the audit log's entry for erasing d. It keeps who made and deleted the link, as the history no longer will.
func (d *document) erasure(home home) audit.Event {
	details := map[string]string{"shortUrl": home.shortURL(d.ID.Host(), d.codes()[0]), "createdBy": d.CreatedBy.Name, "deletedBy": d.DeletedBy.Name}
	maps.DeleteFunc(details, func(_, value string) bool { return value == "" })
	return audit.Event{Workspace: d.Workspace, Action: actionErased, Target: d.ID.Public(), Details: details}
}

func (s *Store) recordErasures(ctx context.Context, caller access.Caller, erasures []audit.Event) {
	if s.audit != nil && len(erasures) > 0 {
		s.audit.Record(ctx, caller, erasures...)
	}
}
