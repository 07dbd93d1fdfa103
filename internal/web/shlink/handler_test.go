package shlink_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/web/shlink"
)

func TestEveryVersionIsServedAndOtherPathsAreExplained(t *testing.T) {
	a := newAPI(t)
	for _, path := range []string{"/rest/v1/tags", "/rest/v2/tags/", "/rest/tags"} {
		a.send("GET "+path).has("tags.data", `[]`)
	}
	a.send("GET /rest/v4/tags").fails(http.StatusNotFound, "not-found", "/shorts/rest/v3/")
	a.send("GET /tags/%ff/visits").fails(http.StatusNotFound, "not-found", "no such route")
	a.send("GET /tags/%00/visits").fails(http.StatusNotFound, "tag-not-found", "")
	a.send("DELETE /short-urls/a/visits").fails(http.StatusMethodNotAllowed, "method-not-allowed", "only GET")
	a.send("GET /mercure-info").fails(http.StatusNotImplemented, "mercure-not-configured", "Mercure")
	a.send("GET /tags?searchTerm=%zz").fails(http.StatusBadRequest, "invalid-data", "malformed")
	a.send("POST /short-urls", `[]`).fails(http.StatusBadRequest, "invalid-data", "not a JSON object")
}

func TestOnlyHealthIsOpenWithoutAKey(t *testing.T) {
	a := newAPI(t)
	a.as("wrong").send("GET /rest/health").has("status", `"pass"`)
	a.as("wrong").send("GET /tags").fails(http.StatusUnauthorized, "invalid-api-key", "wrong")
	a.as("").send("GET /tags?apiKey=owner", "", "Cookie", "hopline_refresh=owner").fails(http.StatusUnauthorized, "missing-authentication", "X-Api-Key")
	a.as("stats:read").send("GET /tags").fails(http.StatusForbidden, "forbidden", "links:read")
}

func TestAnyOriginMayCallUnlessTheSettingNamesSome(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		origins []string
		allowed string
	}{"by default": {nil, "*"}, "named": {[]string{"https://app.example"}, "https://app.example"}, "not named": {[]string{"https://other.example"}, ""}} {
		t.Run(name, func(t *testing.T) {
			a := newAPI(t, c.origins...).as("")
			preflight := a.send("OPTIONS /short-urls/a", "", "Origin", "https://app.example", "Access-Control-Request-Method", "PATCH", "Access-Control-Request-Headers", "content-type,x-api-key")
			for _, got := range []answer{preflight, a.send("GET /tags", "", "Origin", "https://app.example")} {
				assert.Equal(t, c.allowed, got.Header().Get("Access-Control-Allow-Origin"))
				assert.Empty(t, got.Header().Get("Access-Control-Allow-Credentials"))
			}
		})
	}
}

func TestACallOnACustomDomainIsToldWhereToGo(t *testing.T) {
	t.Parallel()
	got := answer{httptest.NewRecorder(), t}
	shlink.Elsewhere(got.ResponseRecorder, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "https://brand.example/rest/v3/tags", nil))
	got.fails(http.StatusNotFound, "not-found", "base URL")
}
