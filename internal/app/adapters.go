package app

import (
	"net/http"

	"hopline/internal/web/shlink"
	"hopline/internal/web/yourls"
)

// newAdapters returns the APIs of other shorteners.
func (s *Server) newAdapters(api *apiServices) (shlinkAPI, yourlsAPI http.Handler) {
	c := api.core
	return shlink.New(shlink.Options{Base: s.base, Guard: api.guard, Links: api.links, Analytics: c.analytics, Domains: c.domains}),
		yourls.New(yourls.Options{Guard: api.guard, Links: api.links, Analytics: c.analytics})
}
