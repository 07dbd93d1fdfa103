package app

import (
	"fmt"
	"net/http"
	"strings"

	"hopline/internal/redirect"
)

// robots lets crawlers follow short links, since link previews obey it too.
const robots = "User-agent: *\nDisallow: %[1]s/graphql\nDisallow: %[1]s/api/\nDisallow: %[1]s/-/\n"

const home = `This is Hopline, a link shortener.

Short links: %[1]s/{code}
GraphQL API: %[1]s/graphql
REST API:    %[1]s/api/v1/openapi.json

Report a harmful link: %[1]s/-/report
`

// ServeHTTP is the public listener's handler. It is a switch because an [http.ServeMux] would
// clean the path of a visit, and cost it a good part of its time.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, inside := strings.CutPrefix(r.URL.Path, s.base.Path)
	if !inside {
		redirect.NotFound(w, r)
		return
	}
	switch path {
	default:
		if path == "/api" || strings.HasPrefix(path, "/api/") {
			s.edges.Load().rest.ServeHTTP(w, r)
		} else {
			s.edges.Load().visits.ServeHTTP(w, r)
		}
	case "/graphql", "/graphql/":
		s.edges.Load().graphql.ServeHTTP(w, r)
	case "/healthz":
		writeHealth(w, true)
	case "/readyz":
		writeHealth(w, s.ready())
	case "/robots.txt":
		writeText(w, http.StatusOK, fmt.Sprintf(robots, s.base.Path))
	case "/favicon.ico":
		w.Header().Set("Cache-Control", "max-age=86400")
		w.WriteHeader(http.StatusNoContent)
	case "", "/":
		writeText(w, http.StatusOK, fmt.Sprintf(home, s.base))
	}
}

func (s *Server) ready() bool { return s.edges.Load() != starting }
