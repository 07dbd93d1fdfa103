package app

import "net/http"

// newMCP returns the endpoint for assistants.
func (s *Server) newMCP(*apiServices) http.Handler {
	return http.NotFoundHandler()
}
