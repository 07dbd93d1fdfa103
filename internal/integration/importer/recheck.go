package importer

import (
	"context"

	"hopline/internal/auth"
)

// recheckStarter fails unless whoever started the run could start it now.
func (svc *Service) recheckStarter(ctx context.Context, s *storedImport) error {
	if svc.opts.Recheck == nil {
		return nil
	}
	return svc.opts.Recheck(ctx, s.Workspace, s.Starter.ID, s.StartedAt, s.scopes()...)
}

// scopes returns what a run needs. Clicks change what links report, and their outcomes show which clicks the links have.
func (s *storedImport) scopes() []auth.Scope {
	switch {
	case s.Kind == Clicks:
		return []auth.Scope{auth.CreateLinks, auth.ReadLinks, auth.ChangeLinks, auth.ReadStats}
	case s.Settings.OnConflict == Update:
		return []auth.Scope{auth.CreateLinks, auth.ReadLinks, auth.ChangeLinks}
	default:
		return []auth.Scope{auth.CreateLinks, auth.ReadLinks}
	}
}
