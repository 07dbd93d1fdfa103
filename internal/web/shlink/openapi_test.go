package shlink_test

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/web/shlink"
)

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func TestAnswersMeetShlinksOpenAPIDescription(t *testing.T) {
	description := testenv.SharedData(t, "shlink-openapi/swagger.json")
	loader := openapi3.NewLoader()
	loader.IsExternalRefsAllowed = true
	spec, err := loader.LoadFromFile(description)
	require.NoError(t, err)

	a, met := newAPI(t), map[string]bool{}
	a.check = func(r *http.Request, got answer) {
		path := strings.TrimPrefix(r.URL.Path, "/shorts")
		templates := spec.Paths.InMatchingOrder()
		i := slices.IndexFunc(templates, func(template string) bool {
			return regexp.MustCompile("^"+pathParameter.ReplaceAllString(template, "[^/]+")+"$").MatchString(path) && strings.HasPrefix(template, "/rest")
		})
		require.GreaterOrEqual(t, i, 0, path)
		item := spec.Paths.Value(templates[i])
		route := &routers.Route{Spec: spec, Path: templates[i], PathItem: item, Method: r.Method, Operation: item.GetOperation(r.Method)}
		assert.NoError(t, openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r, Route: route},
			Status:                 got.Code, Header: got.Header(), Body: io.NopCloser(strings.NewReader(got.Body.String())),
			Options: &openapi3filter.Options{IncludeResponseStatus: true},
		}), "%s %s", r.Method, path)
		if got.Code < http.StatusBadRequest || got.Code == http.StatusNotImplemented {
			met[r.Method+" "+route.Path] = true
		}
	}
	a.create("a", `"tags": ["x", "y"]`, `"title": "A"`, `"maxVisits": 5`, `"validUntil": "2031-01-01"`)
	a.create("b", `"domain": "brand.example"`)
	a.click(click.Click{Link: link.Key("", "a"), At: start.UnixMilli(), Traits: click.Traits{click.Country: "GB"}}, click.Click{Link: link.Key("", "a"), At: start.UnixMilli()})
	for _, call := range [][]string{
		{"GET /rest/health"}, {"GET /mercure-info"}, {"GET /short-urls"}, {"GET /short-urls/a"}, {"GET /short-urls/none"},
		{"GET /short-urls/shorten?apiKey=owner&longUrl=example.com"}, {"GET /short-urls/shorten?apiKey=owner&longUrl=example.com&format=txt"},
		{"POST /short-urls", `{"longUrl": "example.com", "customSlug": "a"}`}, {"POST /short-urls", `{"longUrl": "example.com", "maxVisits": -1}`},
		{"PATCH /short-urls/a", `{"title": null}`}, {"PATCH /short-urls/a", `{"validUntil": "soon"}`}, {"PATCH /short-urls/none", `{}`},
		{"POST /short-urls/a/redirect-rules", withConditions(`{"type": "device", "matchValue": "ios"}, {"type": "any-value-query-param", "matchKey": "a"}`)},
		{"GET /short-urls/a/redirect-rules"}, {"GET /short-urls/none/redirect-rules"}, {"GET /short-urls/a/visits"}, {"GET /short-urls/none/visits"},
		{"GET /tags"}, {"GET /tags/stats"}, {"GET /tags/x/visits"}, {"GET /tags/none/visits"},
		{"PUT /tags", `{"oldName": "x", "newName": "y"}`}, {"PUT /tags", `{"oldName": "x", "newName": "z"}`}, {"PUT /tags", `{}`}, {"DELETE /tags?tags[]=y"},
		{"PATCH /domains/redirects", `{"domain": "brand.example", "baseUrlRedirect": "https://example.com/"}`}, {"PATCH /domains/redirects", `{}`},
		{"GET /domains"}, {"GET /domains/DEFAULT/visits"}, {"GET /domains/none.example/visits"},
		{"GET /visits"}, {"GET /visits/non-orphan"}, {"GET /visits/orphan"}, {"DELETE /visits/orphan"}, {"DELETE /short-urls/a"}, {"DELETE /short-urls/a"},
	} {
		a.send(call[0], call[1:]...)
	}
	assert.Len(t, met, len(shlink.Routes()), "each route needs a call that succeeds")
}
