package app

import (
	"fmt"
	"net/http"
	"strings"

	"hopline/graph"
	"hopline/internal/redirect"
)

// robots lets crawlers follow short links, since link previews obey it too.
const robots = "User-agent: *\nDisallow: %s/graphql\n"

// edges holds the handlers that need MongoDB.
type edges struct{ visits, api http.Handler }

// starting stands in for them until it is migrated. A 404 then would be a lie that caches remember.
var starting = &edges{visits: http.HandlerFunc(redirect.Unavailable), api: http.HandlerFunc(graph.Unavailable)}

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
		s.edges.Load().visits.ServeHTTP(w, r)
	case "/graphql", "/graphql/":
		s.edges.Load().api.ServeHTTP(w, r)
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
		writeText(w, http.StatusOK, fmt.Sprintf("This is Hopline, a link shortener.\n\nShort links: %[1]s/{code}\nGraphQL API: %[1]s/graphql\n", s.base))
	}
}

func (s *Server) ready() bool { return s.edges.Load() != starting }
