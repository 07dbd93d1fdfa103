package app

import (
	"fmt"
	"net/http"
	"strings"

	"hopline/internal/link/bundle"
	"hopline/internal/web/dashboard"
)

// robots lets crawlers follow short links, since link previews obey it too.
const robots = "User-agent: *\nAllow: %[1]s" + bundle.PathPrefix + "\nDisallow: %[1]s/graphql\nDisallow: %[1]s/api/\nDisallow: %[1]s/app/\nDisallow: %[1]s/-/\n"

// ServeHTTP is the public listener's handler. It is a switch because an [http.ServeMux] would
// clean the path of a visit, and cost it a good part of its time.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e := s.edges.Load()
	site := e.site(r.Host)
	if site != nil && site.Host != "" {
		// A custom domain takes no credential: its owner can point it at a server of their own.
		if site.Removed || !serveFile(w, r.URL.Path, "") {
			s.traffic.visits.Serve(e.visits, w, r)
		}
		return
	}
	switch path, inside := strings.CutPrefix(r.URL.Path, s.base.Path); {
	case !inside: // Phones look for the well-known files at the root, whatever the base path is.
		s.traffic.visits.Serve(e.visits, w, r)
	case path == "/graphql" || path == "/graphql/":
		s.traffic.graphql.Serve(e.graphql, w, r)
	case path == "/api" || strings.HasPrefix(path, "/api/"):
		s.traffic.rest.Serve(e.rest, w, r)
	case path == "/healthz":
		writeHealth(w, true)
	case path == "/readyz":
		writeHealth(w, s.ready())
	case dashboard.Has(path), (path == "" || path == "/") && site != nil && site.RootURL == "":
		s.traffic.dashboard.Serve(e.dashboard, w, r)
	case !serveFile(w, path, s.base.Path):
		s.traffic.visits.Serve(e.visits, w, r)
	}
}

// serveFile reports whether the path is a file that every domain has, and so has been answered.
func serveFile(w http.ResponseWriter, path, basePath string) bool {
	switch path {
	case "/robots.txt":
		writeText(w, http.StatusOK, fmt.Sprintf(robots, basePath))
	case "/favicon.ico":
		w.Header().Set("Cache-Control", "max-age=86400")
		w.WriteHeader(http.StatusNoContent)
	default:
		return false
	}
	return true
}

func (s *Server) ready() bool { return s.edges.Load() != starting && !s.draining.Load() }
