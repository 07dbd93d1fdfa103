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
	scopes := []auth.Scope{auth.CreateLinks, auth.ReadLinks}
	if s.Settings.OnConflict == Update {
		scopes = append(scopes, auth.ChangeLinks)
	}
	return svc.opts.Recheck(ctx, s.Workspace, s.Starter.ID, s.StartedAt, scopes...)
}
