package graph_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/graph"
	"hopline/internal/account"
	"hopline/internal/analytics"
	"hopline/internal/click"
	"hopline/internal/database"
	"hopline/internal/ledger"
	"hopline/internal/link"
	"hopline/internal/reputation"
	"hopline/internal/shortcode"
	"hopline/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const key = "0123456789abcdef0123456789abcdef"

type vars = map[string]any

// api is the handler on a database of its own, with a clock that stands still.
type api struct {
	t       *testing.T
	handler http.Handler
	db      *mongo.Database
	log     *journal
}

func newAPI(t *testing.T) *api {
	t.Helper()
	db := testenv.Mongo(t)
	require.NoError(t, database.Migrate(t.Context(), db, account.Schema, shortcode.Schema, link.Schema, click.Schema, ledger.Schema))
	now := testenv.NewClock(time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)).Now
	log := &journal{}
	logger := slog.New(slog.NewTextHandler(log, nil))

	accounts, err := account.Open(t.Context(), db, key, now)
	require.NoError(t, err)
	lists, err := reputation.NewLists(nil, logger)
	require.NoError(t, err)
	links, err := link.NewStore(db, shortcode.NewGenerator(db, nil, 0), lists, now, link.Options{BaseURL: "https://go.example"})
	require.NoError(t, err)
	clicks := ledger.New(db, ledger.Options{Inbox: click.NewInbox(db, now), Links: links, Now: now, Logger: logger})
	return &api{t, graph.New(accounts, links, analytics.New(clicks, links, now), now, logger), db, log}
}

// in returns the same API for a subtest.
func (a *api) in(t *testing.T) *api { return &api{t, a.handler, a.db, a.log} }

type answer struct {
	*httptest.ResponseRecorder
	Data   json.RawMessage
	Errors []struct {
		Message    string
		Extensions struct{ Code string }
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

func (a *api) ask(query string, variables vars) answer {
	a.t.Helper()
	body, err := json.Marshal(vars{"query": query, "variables": variables})
	require.NoError(a.t, err)
	return a.send(post(string(body)))
}

// data returns the JSON of an operation that must have no top-level error.
func (a *api) data(query string, variables vars) string {
	a.t.Helper()
	got := a.ask(query, variables)
	require.Empty(a.t, got.Errors)
	return string(got.Data)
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
