package app

import (
	"net/http"

	"hopline/internal/web/mcp"
)

// newMCP returns the endpoint for assistants.
func (s *Server) newMCP(api *apiServices) http.Handler {
	return mcp.New(mcp.Options{Guard: api.guard, Links: api.links, Analytics: api.core.analytics, Version: Version(), Now: api.core.Now})
}
