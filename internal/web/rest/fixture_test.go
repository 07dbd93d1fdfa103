package rest_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"hopline/internal/dev/linktest"
	"hopline/internal/link/store"

	_ "time/tzdata"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/dev/testenv"
	"hopline/internal/integration/exporter"
	"hopline/internal/integration/importer"
	"hopline/internal/integration/webhook"
	"hopline/internal/platform/disk"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/web/middleware"
	"hopline/internal/web/rest"
)

func TestMain(m *testing.M) {
	openapi3filter.RegisterBodyDecoder("application/x-ndjson", openapi3filter.FileBodyDecoder)
	testenv.Main(m)
}

const (
	root = "/shorts/api/v1"

	owner    = "owner"
	stranger = "stranger"
	// thrifty may make three links and one edit an hour.
	thrifty = "thrifty"
)

var start = time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)

var clickIDs = click.NewIDs([32]byte{1}, &click.Enricher{})

// api is a client of the handler, which has a database of its own and a clock that stands still.
// It holds every answer to the OpenAPI file, and every request that succeeds.
type api struct {
	t        *testing.T
	handler  http.Handler
	db       *mongo.Database
	clock    *testenv.Clock
	inbox    *click.Inbox
	ledger   *ledger.Ledger
	links    *linktest.Links
	imports  *importer.Service
	webhooks *webhook.Store
	log      *strings.Builder
	header   http.Header
}

func newAPI(t *testing.T) *api {
	t.Helper()
	db := testenv.MigratedMongo(t, store.Schema, click.Schema, ledger.Schema, importer.Schema, conversion.Schema, webhook.Schema)
	return newAPIOn(t, db)
}

func newAPIOn(t *testing.T, db *mongo.Database) *api {
	t.Helper()
	a := &api{t: t, db: db, clock: testenv.NewClock(start), log: &strings.Builder{}, header: http.Header{}}
	now, logger := a.clock.Now, slog.New(slog.NewTextHandler(a.log, nil))
	lists, limiter := blocklist.New(db, logger, now), ratelimit.New(nil, nil, now, logger)
	links := linktest.New(t, db, lists, now, store.Options{
		BaseURL: "https://go.example/shorts", Limiter: limiter, Listening: func(context.Context, auth.WorkspaceID) bool { return true },
		Passwords: password.New(password.Cheap), Domains: linktest.Branded{"brand.example": "acme"},
	})
	links.Workspaces = linktest.Makers{}
	a.links = links
	a.inbox = click.NewInbox(db, now)
	a.ledger = ledger.New(db, ledger.Options{Inbox: a.inbox, Links: links.Totals, Now: now, Logger: logger})
	stats := stats.New(a.ledger, links.Totals, now)
	a.imports = importer.New(db, importer.Options{Links: links.Store, Disk: disk.NewGuard(db, disk.Options{Now: now}), Now: now, Logger: logger})
	conversions := conversion.NewService(db, links.Store, clickIDs)
	a.webhooks = webhook.New(webhook.Options{
		DB: db, Links: links.Store, Ledger: a.ledger, Analytics: stats, Audit: audit.New(db, logger, now), Limiter: limiter, Logger: logger, Now: now,
		Quota:   func(context.Context, auth.WorkspaceID, auth.UserID) (auth.Quota, error) { return auth.Quota{}, nil },
		Recheck: func(context.Context, auth.WorkspaceID, string, time.Time, ...auth.Scope) error { return nil },
	})
	a.handler = rest.New(rest.Options{
		Webhooks: a.webhooks, Founded: func(context.Context, auth.Caller) (time.Time, error) { return start, nil },
		BasePath: "/shorts", Links: links.Service, Analytics: stats, Imports: a.imports, Conversions: conversions, Now: now,
		Exports: exporter.New(exporter.Options{Links: links.Store, Analytics: stats, Conversions: conversions, Now: now}),
		Guard: middleware.New(middleware.Options{
			Authenticate: linktest.Authenticate(auth.Quota{LinksPerHour: 3, EditsPerHour: 1}), Log: logger,
			Client: func(*http.Request) netip.Addr { return netip.MustParseAddr("192.0.2.1") },
		}),
	})
	return a.as(owner).with("Content-Type", "application/json")
}

// with returns a client that also sends the header.
func (a *api) with(name, value string) *api {
	changed := *a
	changed.header = a.header.Clone()
	changed.header.Set(name, value)
	return &changed
}

func (a *api) as(key string) *api { return a.with("X-API-Key", key) }

type answer struct {
	*httptest.ResponseRecorder
	t *testing.T
}

func (a *api) get(path string) answer        { return a.send(http.MethodGet, path, "") }
func (a *api) post(path, body string) answer { return a.send(http.MethodPost, path, body) }

// create makes a link with the alias.
func (a *api) create(alias string) {
	a.post("/links", `{"long_url": "https://example.com/", "alias": "`+alias+`"}`).is(http.StatusCreated)
}

func (a *api) request(method, path, body string) *http.Request {
	r := httptest.NewRequestWithContext(a.t.Context(), method, root+path, strings.NewReader(body))
	r.Header = a.header.Clone()
	return r
}

// sendLoosely is for what the API takes beyond the letter of the OpenAPI file.
func (a *api) sendLoosely(method, path, body string) answer {
	got := answer{httptest.NewRecorder(), a.t}
	a.handler.ServeHTTP(got.ResponseRecorder, a.request(method, path, body))
	return got
}

func (a *api) send(method, path, body string) answer {
	a.t.Helper()
	got := a.sendLoosely(method, path, body)
	input := &openapi3filter.RequestValidationInput{
		Request: a.request(method, path, body), Route: routeOf(a.t, method, path), PathParams: map[string]string{"code": "any", "id": "any", "tag": "any"},
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
	}
	if got.Code < http.StatusBadRequest {
		require.NoError(a.t, openapi3filter.ValidateRequest(a.t.Context(), input))
	}
	if got.Code < http.StatusInternalServerError {
		require.NotNil(a.t, input.Route.Operation.Responses.Status(got.Code), "%s %s does not list status %d", method, path, got.Code)
	}
	require.NoError(a.t, openapi3filter.ValidateResponse(a.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: got.Code, Header: got.Header(), Body: io.NopCloser(strings.NewReader(got.Body.String())),
	}))
	return got
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func routeOf(t *testing.T, method, path string) *routers.Route {
	t.Helper()
	path, _, _ = strings.Cut(path, "?")
	for template, item := range spec().Paths.Map() {
		matches := regexp.MustCompile("^" + pathParameter.ReplaceAllString(template, "[^/]+") + "$").MatchString(path)
		if operation := item.GetOperation(method); matches && operation != nil {
			return &routers.Route{Spec: spec(), Path: template, PathItem: item, Method: method, Operation: operation}
		}
	}
	require.FailNow(t, "not in the OpenAPI file", "%s %s", method, path)
	return nil
}

// spec is the OpenAPI file, made strict: an answer may have no field that it leaves out.
var spec = sync.OnceValue(func() *openapi3.T {
	doc, err := openapi3.NewLoader().LoadFromFile("openapi.yaml")
	if err != nil {
		panic(err)
	}
	for _, schema := range doc.Components.Schemas {
		forbidOtherFields(schema)
	}
	return doc
})

func forbidOtherFields(schema *openapi3.SchemaRef) {
	if schema == nil || schema.Ref != "" { // A named schema gets its own call, and may contain itself.
		return
	}
	forbidOtherFields(schema.Value.Items)
	forbidOtherFields(schema.Value.AdditionalProperties.Schema)
	for _, property := range schema.Value.Properties {
		schema.Value.AdditionalProperties.Has = new(false)
		forbidOtherFields(property)
	}
}

// is checks the status and returns the body.
func (got answer) is(status int) (body map[string]any) {
	got.t.Helper()
	require.Equal(got.t, status, got.Code, got.Body.String())
	if got.Body.Len() > 0 {
		require.NoError(got.t, json.Unmarshal(got.Body.Bytes(), &body))
	}
	return body
}

func (got answer) equals(status int, body string) {
	got.t.Helper()
	got.is(status)
	assert.JSONEq(got.t, body, got.Body.String())
}

// fails checks a problem, and returns the fields that it names.
func (got answer) fails(status int, code fault.Code, cause string) (fields []string) {
	got.t.Helper()
	body := got.is(status)
	assert.Equal(got.t, "application/problem+json", got.Header().Get("Content-Type"))
	assert.EqualValues(got.t, status, body["status"])
	assert.EqualValues(got.t, code, body["code"])
	assert.Contains(got.t, body["detail"], cause)
	return column(body["errors"], "field")
}

// column returns one text field of each object in a list.
func column(list any, name string) (values []string) {
	items, _ := list.([]any)
	for _, item := range items {
		value, _ := item.(map[string]any)[name].(string)
		values = append(values, value)
	}
	return values
}
