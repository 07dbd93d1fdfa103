package app

import (
	"fmt"
	"net/http"
	"strings"

	"hopline/internal/link/bundle"
	"hopline/internal/web/dashboard"
	"hopline/internal/web/shlink"
	"hopline/internal/web/signon"
	"hopline/internal/web/yourls"
)

// robots lets crawlers follow short links, since link previews obey it too.
const robots = "User-agent: *\nAllow: %[1]s" + bundle.PathPrefix + "\nDisallow: %[1]s/graphql\nDisallow: %[1]s/api/\nDisallow: %[1]s/app/\nDisallow: %[1]s/-/\n"

// ServeHTTP is the public listener's handler. It routes with a switch, because an [http.ServeMux]
// would rewrite the paths of short URLs and slow down redirects.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := s.handlers.Load()
	site := h.site(r.Host)
	if site != nil && site.Host != "" {
		// A custom domain serves no API or dashboard, since its owner could point it elsewhere and collect credentials.
		switch path := strings.TrimPrefix(r.URL.Path, s.base.Path); {
		case yourls.Has(r.URL.Path) && yourls.IsCall(r):
			s.traffic.rest.Serve(http.HandlerFunc(yourls.Elsewhere), w, r)
		case shlink.IsHealth(path) && !site.Removed:
			s.traffic.rest.Serve(h.shlink, w, r)
		case shlink.Has(path) && !site.Removed:
			s.traffic.rest.Serve(http.HandlerFunc(shlink.Elsewhere), w, r)
		case site.Removed || !serveFile(w, r.URL.Path, ""):
			s.traffic.visits.Serve(h.visits, w, r)
		}
		return
	}
	switch path, inside := strings.CutPrefix(r.URL.Path, s.base.Path); {
	case !inside: // Phones look for the well-known files at the root, whatever the base path is.
		s.traffic.visits.Serve(h.visits, w, r)
	case path == "/graphql" || path == "/graphql/":
		s.traffic.graphql.Serve(h.graphql, w, r)
	case path == "/api" || strings.HasPrefix(path, "/api/"):
		s.traffic.rest.Serve(h.rest, w, r)
	case shlink.Has(path):
		s.traffic.rest.Serve(h.shlink, w, r)
	case yourls.Has(path) && yourls.IsCall(r):
		s.traffic.rest.Serve(h.yourls, w, r)
	case path == "/-/mcp":
		s.traffic.rest.Serve(h.mcp, w, r)
	case strings.HasPrefix(path, signon.Prefix):
		s.traffic.dashboard.Serve(h.signOn, w, r)
	case path == "/healthz":
		writeHealth(w, true)
	case path == "/readyz":
		writeHealth(w, s.ready())
	case dashboard.Has(path), (path == "" || path == "/") && site != nil && site.RootURL == "":
		s.traffic.dashboard.Serve(h.dashboard, w, r)
	case !serveFile(w, path, s.base.Path):
		s.traffic.visits.Serve(h.visits, w, r)
	}
}

// serveFile answers for the files that every domain has, and reports whether path is one of them.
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

func (s *Server) ready() bool { return s.handlers.Load() != starting && !s.draining.Load() }
