package app

import "net/http"

// newAdapters returns the APIs of other shorteners.
func (s *Server) newAdapters(*apiServices) (shlinkAPI, yourlsAPI http.Handler) {
	return http.NotFoundHandler(), http.NotFoundHandler()
}
