package mcp_test

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/password"
	"hopline/internal/click"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link/store"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/web/mcp"
	"hopline/internal/web/middleware"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	start    = time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)
	owner    = auth.Caller{ID: "owner", Workspace: "acme", Scopes: auth.AllScopes()}
	clickIDs = click.NewIDs([32]byte{1}, &click.Enricher{})
)

// An assistant calls an endpoint that has a database of its own, and a clock that stands still.
type assistant struct {
	t           *testing.T
	server      *httptest.Server
	key         string
	clock       *testenv.Clock
	log         *strings.Builder
	links       *linktest.Links
	inbox       *click.Inbox
	ledger      *ledger.Ledger
	conversions *conversion.Service
}

func newAssistant(t *testing.T, changes ...func(*mcp.Options)) *assistant {
	t.Helper()
	db := testenv.MigratedMongo(t, store.Schema, click.Schema, ledger.Schema, conversion.Schema)
	a := &assistant{t: t, key: "owner", clock: testenv.NewClock(start), log: &strings.Builder{}}
	now, logger := a.clock.Now, slog.New(slog.NewTextHandler(a.log, nil))
	limiter := ratelimit.New(nil, nil, now, logger)
	a.links = linktest.New(t, db, blocklist.New(db, logger, now), now, store.Options{
		BaseURL: "https://go.example", Limiter: limiter, Passwords: password.New(password.Cheap), Domains: linktest.Branded{"brand.example": "acme"},
	})
	a.inbox = click.NewInbox(db, now)
	a.ledger = ledger.New(db, ledger.Options{Inbox: a.inbox, Links: a.links.Totals, Now: now, Logger: logger})
	a.conversions = conversion.NewService(db, a.links.Store, clickIDs)
	opts := mcp.Options{
		Links: a.links.Service, Analytics: stats.New(a.ledger, a.links.Totals, now), Version: "v1", Now: now,
		Guard: middleware.New(middleware.Options{
			Authenticate: linktest.Authenticate(auth.Quota{LinksPerHour: 1}), Log: logger, Limiter: limiter, RequestsPerMinute: 50,
			Client: func(*http.Request) netip.Addr { return netip.MustParseAddr("192.0.2.1") },
		}),
	}
	for _, change := range changes {
		change(&opts)
	}
	a.server = httptest.NewServer(mcp.New(opts))
	t.Cleanup(a.server.Close)
	return a
}

func (a *assistant) as(key string) *assistant {
	other := *a
	other.key = key
	return &other
}

type response struct {
	status int
	header http.Header
	body   string
}

// send makes a request as a proxy on the same machine does: over loopback, with the public host name.
func (a *assistant) send(method, body string) response {
	a.t.Helper()
	request, err := http.NewRequestWithContext(a.t.Context(), method, a.server.URL, strings.NewReader(body))
	require.NoError(a.t, err)
	request.Host = "go.example"
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "X-Api-Key": {a.key}}
	answer, err := a.server.Client().Do(request)
	require.NoError(a.t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	require.NoError(a.t, err)
	return response{answer.StatusCode, answer.Header, string(text)}
}

func message(tool, arguments string) string {
	return `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "` + tool + `", "arguments": ` + arguments + `}}`
}

type result struct {
	IsError           bool
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
}

func (a *assistant) try(tool, arguments string) result {
	a.t.Helper()
	got := a.send(http.MethodPost, message(tool, arguments))
	var answer struct{ Result result }
	require.NoError(a.t, json.Unmarshal([]byte(got.body), &answer), got.body)
	require.Len(a.t, answer.Result.Content, 1, got.body)
	return answer.Result
}

// call returns the text of a result, which must be the same as its structured form.
func (a *assistant) call(tool, arguments string) string {
	a.t.Helper()
	got := a.try(tool, arguments)
	require.False(a.t, got.IsError, got.Content[0].Text)
	assert.JSONEq(a.t, string(got.StructuredContent), got.Content[0].Text)
	return got.Content[0].Text
}

// refused checks that the call is a tool error that has each of the causes.
func (a *assistant) refused(tool, arguments string, causes ...string) {
	a.t.Helper()
	got := a.try(tool, arguments)
	assert.True(a.t, got.IsError, arguments)
	for _, cause := range causes {
		assert.Contains(a.t, got.Content[0].Text, cause)
	}
}

// field returns one field of a JSON object, as JSON.
func field(t *testing.T, object, name string) string {
	t.Helper()
	var fields map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(object), &fields))
	return string(fields[name])
}
