package app

import (
	"context"
	"net/http"
	"time"

	"hopline/internal/auth"
	"hopline/internal/web/rest"
)

func (s *Server) newREST(api *apiServices) http.Handler {
	c := api.core
	return rest.New(rest.Options{
		BasePath: s.base.Path, Guard: api.guard, Links: api.links, Analytics: c.analytics, Conversions: c.conversions,
		Imports: api.integration.imports, Exports: api.integration.exports, Webhooks: api.integration.webhooks, Now: c.Now,
		Founded: func(ctx context.Context, caller auth.Caller) (time.Time, error) {
			current, err := api.accounts.workspaces.Current(ctx, caller)
			return current.CreatedAt, err
		},
	})
}
