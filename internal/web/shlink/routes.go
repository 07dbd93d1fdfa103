package shlink

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/sliceutil"
)

const healthPath, shortenPath = "/health", "/short-urls/shorten"

type route struct {
	method, path string
	serve        func(*api, *request) (any, error)
	work         admission.Work
}

const small, large = admission.SmallCall, admission.LargeCall

// routes has a longer path before one that would also match it. Shlink's clients do not escape
// the slashes in a code or a tag, so a name in braces stands for any number of segments.
var routes = []route{
	{http.MethodGet, "/short-urls", (*api).listLinks, large},
	{http.MethodPost, "/short-urls", (*api).createLink, small},
	{http.MethodGet, shortenPath, (*api).shorten, small},
	{http.MethodGet, "/short-urls/{code}/visits", (*api).linkVisits, large},
	{http.MethodGet, "/short-urls/{code}/redirect-rules", (*api).getRules, small},
	{http.MethodPost, "/short-urls/{code}/redirect-rules", (*api).setRules, small},
	{http.MethodGet, "/short-urls/{code}", (*api).getLink, small},
	{http.MethodPatch, "/short-urls/{code}", (*api).editLink, small},
	{http.MethodDelete, "/short-urls/{code}", (*api).deleteLink, small},

	{http.MethodGet, "/tags", (*api).listTags, large},
	{http.MethodPut, "/tags", (*api).renameTag, large},
	{http.MethodDelete, "/tags", (*api).deleteTags, large},
	{http.MethodGet, "/tags/stats", (*api).tagStats, large},
	{http.MethodGet, "/tags/{tag}/visits", (*api).tagVisits, large},

	{http.MethodGet, "/domains", (*api).listDomains, large},
	{http.MethodPatch, "/domains/redirects", (*api).setRedirects, small},
	{http.MethodGet, "/domains/{host}/visits", (*api).domainVisits, large},

	{http.MethodGet, "/visits", (*api).countVisits, small},
	{http.MethodGet, "/visits/non-orphan", (*api).workspaceVisits, large},
	{http.MethodGet, "/visits/orphan", (*api).orphanVisits, small},
	{http.MethodDelete, "/visits/orphan", (*api).deleteOrphanVisits, small},

	{http.MethodGet, "/mercure-info", (*api).mercure, small},
	{http.MethodGet, healthPath, (*api).health, small},
}

func (r route) String() string { return r.method + " /rest/v3" + r.path }

// Routes lists every route, in the form "GET /rest/v3/short-urls/{code}". Each is also served under v1, v2 and no version.
func Routes() []string { return sliceutil.Map(routes, route.String) }

// Has reports whether a path below the base URL is this API's. No link can have such a code.
func Has(path string) bool { return strings.HasPrefix(path, "/rest/") }

// IsHealth reports whether a path, less the base URL's, is that of the health check. Shlink's
// web client asks for it on each custom domain, to show whether the domain works.
func IsHealth(path string) bool { return path == "/rest/v3"+healthPath || path == "/rest"+healthPath }

var versioned = regexp.MustCompile(`^/rest(?:/v[123])?(/.*?)/?$`)

// find returns the request's route and the name in its path. When there is no route, allowed has
// the methods that the path does take.
func find(r *http.Request, basePath string) (found *route, name string, allowed []string) {
	// The path stays escaped, so that the code "docs%2Fvisits" is not taken for the visits of "docs".
	escaped := r.URL.RawPath
	if escaped == "" {
		escaped = r.URL.EscapedPath()
	}
	parts := versioned.FindStringSubmatch(strings.TrimPrefix(escaped, (&url.URL{Path: basePath}).EscapedPath()))
	if parts == nil {
		return nil, "", nil
	}
	first := slices.IndexFunc(routes, func(one route) bool {
		var matches bool
		name, matches = one.match(parts[1])
		// A link may have the code "shorten".
		return matches && (one.path != shortenPath || r.URL.Query().Has("longUrl") || r.URL.Query().Has("apiKey"))
	})
	for i := range routes {
		if first >= 0 && routes[i].path == routes[first].path {
			if allowed = append(allowed, routes[i].method); routes[i].method == r.Method {
				return &routes[i], name, nil
			}
		}
	}
	return nil, "", allowed
}

func (r route) match(path string) (name string, matches bool) {
	before, rest, named := strings.Cut(r.path, "{")
	if !named {
		return "", path == r.path
	}
	_, after, _ := strings.Cut(rest, "}")
	name, begins := strings.CutPrefix(path, before)
	name, ends := strings.CutSuffix(name, after)
	name, _ = url.PathUnescape(name) // The server has refused a path that does not decode.
	return name, begins && ends && name != "" && utf8.ValidString(name)
}
