package link

import (
	"context"
	"time"

	"hopline/internal/access"
)

// Located is enough of a link to change it or to ask for its statistics, and tells nothing of where it leads.
type Located struct {
	ID        ID
	CreatedAt time.Time
}

// Locate is [Store.GetByCode] for a caller who may not read links, but has the scope for what comes next.
func (s *Store) Locate(ctx context.Context, caller access.Caller, scope access.Scope, domain, code string) (Located, error) {
	if err := caller.Require(scope); err != nil {
		return Located{}, err
	}
	d, err := s.findByCode(ctx, caller.Workspace, domain, code)
	if err != nil {
		return Located{}, err
	}
	return Located{ID: d.ID, CreatedAt: d.link(s.home).CreatedAt}, nil
}
