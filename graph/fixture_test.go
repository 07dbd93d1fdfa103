package graph_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/graph"
	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/captcha"
	"hopline/internal/abuse/moderation"
	"hopline/internal/abuse/provider"
	"hopline/internal/abuse/recheck"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/live"
	"hopline/internal/click/stats"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/integration/importer"
	"hopline/internal/integration/webhook"
	"hopline/internal/link"
	"hopline/internal/link/bundle"
	"hopline/internal/link/domain"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/ops/doctor"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/disk"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/visitor"
	"hopline/internal/web/middleware"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	key           = "0123456789abcdef0123456789abcdef"
	baseURL       = "https://go.example"
	partnerOrigin = "https://partner.example"
	goodPassword  = "a long enough password"

	reportsPerHour = 3
)

// unaskedProvider has no client, since no job runs here.
var unaskedProvider = provider.NewWebRisk(provider.Options{Key: "unused", Endpoint: "http://127.0.0.1"})

type vars = map[string]any

// api is the handler on a database of its own, with a clock that stands still.
type api struct {
	t *testing.T
	// token is the admin key, unless [api.as] changed it.
	token string
	*installation
}

type installation struct {
	handler    http.Handler
	db         *mongo.Database
	clock      *testenv.Clock
	inbox      *click.Inbox
	ledger     *ledger.Ledger
	links      *linktest.Links
	lists      *blocklist.Lists
	hub        *live.Hub
	imports    *importer.Service
	workspaces *workspace.Service
	log        *journal
	options    graph.Options
	// commands counts the calls to MongoDB.
	commands atomic.Int64
}

func newAPI(t *testing.T, changes ...func(*workspace.Options)) *api {
	t.Helper()
	a := &api{t, key, &installation{clock: testenv.NewClock(time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)), log: &journal{}}}
	a.connect()
	ctx, db, now, logger := t.Context(), a.db, a.clock.Now, slog.New(slog.NewTextHandler(a.log, nil))

	limiter, changeLog := ratelimit.New(nil, nil, now, logger), audit.New(db, logger, now)
	users, err := user.Open(ctx, user.Options{DB: db, Hasher: password.New(password.Cheap), Limiter: limiter, BaseURL: baseURL, Now: now, Logger: logger})
	require.NoError(t, err)
	settings := workspace.Options{
		DB: db, Users: users, Audit: changeLog, AdminKey: key, BaseURL: baseURL, OpenSignUp: true,
		Quotas: workspace.Quotas{Anonymous: 2, Registered: 3, Premium: 5}, Logger: logger, Now: now,
	}
	for _, change := range changes {
		change(&settings)
	}
	workspaces, err := workspace.Open(ctx, settings)
	require.NoError(t, err)
	lists := blocklist.New(db, logger, now)
	domains, err := domain.NewStore(db, changeLog, logger, now, domain.Options{BaseURL: baseURL, Lists: lists})
	require.NoError(t, err)
	links := linktest.New(t, db, lists, now, store.Options{
		BaseURL: baseURL, Limiter: limiter, Domains: domains, Passwords: password.New(password.Cheap),
		OnChange: func(_ context.Context, keys []link.ID) { a.hub.LinksChanged(keys) },
	})
	a.links, a.lists = links, lists
	a.inbox = click.NewInbox(db, now)
	a.ledger = ledger.New(db, ledger.Options{Inbox: a.inbox, Links: links.Totals, Now: now, Logger: logger})

	statistics := stats.New(a.ledger, links.Totals, now)
	client := func(r *http.Request) netip.Addr { return netip.MustParseAddrPort(r.RemoteAddr).Addr() }
	a.workspaces, a.hub = workspaces, live.New(live.Options{Feed: statistics.Feed, Ledger: a.ledger})
	a.imports = importer.New(db, importer.Options{Links: links.Store, Disk: disk.NewGuard(db, disk.Options{Now: now}), Now: now, Logger: logger})
	geo, err := visitor.OpenGeo("")
	require.NoError(t, err)
	a.options = graph.Options{
		Proxies: doctor.NewProxies(db, now), Agents: visitor.NewAgents(), Locate: geo.Locate,
		Live: a.hub, Imports: a.imports,
		Webhooks: webhook.New(webhook.Options{
			DB: db, Links: links.Store, Ledger: a.ledger, Analytics: statistics, Audit: changeLog, Suspended: workspaces.Suspended, Recheck: workspaces.Recheck,
			Quota: workspaces.QuotaOf, Limiter: limiter, Logger: logger, Now: now,
		}),
		Deadline: time.Minute, // The largest answers are slow under the race detector.
		BaseURL:  settings.BaseURL, Guard: middleware.New(middleware.Options{Authenticate: workspaces.Authenticate, Client: client, Origins: []string{partnerOrigin}, Budget: admission.New(admission.Options{Wait: time.Minute}), Log: logger}),
		Users: users, Workspaces: workspaces, Audit: changeLog, Captcha: captcha.New(db, now, captcha.TestEffort),
		Links: links.Service, Analytics: statistics, Now: now, Lists: lists, Domains: domains,
		Bundles: bundle.New(bundle.Options{DB: db, Links: links.Store, Suspended: workspaces.Suspended, BaseURL: baseURL, Now: now}),
		Moderation: moderation.New(db, moderation.Options{
			Links: links.Screening, Lists: lists, Workspaces: workspaces, Audit: changeLog, Limiter: limiter, ReportsPerHour: reportsPerHour, Now: now, Logger: logger,
		}),
		Checker: recheck.New(recheck.Options{
			DB: db, Links: links.Screening, Lists: lists, Now: now,
			Providers: []recheck.Provider{{Provider: unaskedProvider, DailyBudget: 500}},
		}),
	}
	a.handler, err = graph.New(a.options)
	require.NoError(t, err)
	return a
}

func (a *api) connect() {
	address := testenv.MigratedMongoURL(a.t,
		user.Schema, workspace.Schema, audit.Schema, captcha.Schema, shortcode.Schema, store.Schema, click.Schema, ledger.Schema,
		blocklist.Schema, moderation.Schema, recheck.Schema, bundle.Schema, domain.Schema, importer.Schema, webhook.Schema)
	count := &event.CommandMonitor{Started: func(context.Context, *event.CommandStartedEvent) { a.commands.Add(1) }}
	a.db = testenv.Connect(a.t, address, options.Client().SetMonitor(count))
}

// in returns the same API for a subtest.
func (a *api) in(t *testing.T) *api { return &api{t, a.token, a.installation} }

// as returns the same API for another key or access token, or for nobody.
func (a *api) as(token string) *api { return &api{a.t, token, a.installation} }

// signUp makes a user, and returns the API as them.
func (a *api) signUp(email, invitation string) *api {
	a.t.Helper()
	return a.as(a.as("").text(`mutation($input: SignUpInput!) { signUp(input: $input) { session { accessToken } } }`,
		vars{"input": vars{"email": email, "password": goodPassword, "invitation": invitation}}))
}

type answer struct {
	*httptest.ResponseRecorder
	Data   json.RawMessage
	Errors []struct {
		Message    string
		Extensions struct {
			Code, RequestID, Field string
			RetryAfter             int
		}
	}
}

func post(body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/graphql", strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Authorization", "Bearer "+key)
	return r
}

func (a *api) send(r *http.Request) answer {
	a.t.Helper()
	got := answer{ResponseRecorder: httptest.NewRecorder()}
	a.handler.ServeHTTP(got.ResponseRecorder, r)
	require.NoError(a.t, json.Unmarshal(got.Body.Bytes(), &got), got.Body.String())
	return got
}

// ask runs an operation. Each header is a name and then its value.
func (a *api) ask(query string, variables vars, headers ...string) answer {
	a.t.Helper()
	body, err := json.Marshal(vars{"query": query, "variables": variables})
	require.NoError(a.t, err)
	r := post(string(body))
	r.Header.Del("Authorization")
	r.Header.Set("X-API-Key", a.token)
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	return a.send(r)
}

// data returns the JSON of an operation that must have no top-level error.
func (a *api) data(query string, variables vars) string {
	a.t.Helper()
	got := a.ask(query, variables)
	require.Empty(a.t, got.Errors)
	return string(got.Data)
}

// text returns the one string that an operation selects.
func (a *api) text(query string, variables vars) string {
	a.t.Helper()
	data := a.data(query, variables)
	_, quoted, found := strings.Cut(strings.TrimRight(data, "}]"), `:"`)
	require.True(a.t, found, data)
	return strings.TrimSuffix(quoted, `"`)
}

// fill makes n links.
func (a *api) fill(n int) {
	a.t.Helper()
	inputs := make([]vars, n)
	for i := range inputs {
		inputs[i] = vars{"url": "https://example.com/"}
	}
	a.data(`mutation($inputs: [CreateLinkInput!]!) { createLinks(inputs: $inputs) { userErrors { code } } }`, vars{"inputs": inputs})
}

func (got answer) fails(t *testing.T, code, cause string) {
	t.Helper()
	require.NotEmpty(t, got.Errors, got.Body.String())
	require.Equal(t, code, got.Errors[0].Extensions.Code, got.Errors[0].Message)
	require.Contains(t, got.Errors[0].Message, cause)
}

type journal struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}
