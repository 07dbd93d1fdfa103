package shlink_test

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/spool"
	"hopline/internal/click/stats"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/domain"
	"hopline/internal/link/store"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/web/middleware"
	"hopline/internal/web/shlink"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const base = "https://go.example/shorts"

var (
	start = time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)
	owner = auth.Caller{ID: "owner", Workspace: "acme", Scopes: auth.AllScopes()}
	admin = auth.Caller{ID: "admin", Workspace: "acme", Scopes: append(auth.AllScopes(), auth.Admin)}
)

// api is a client of the handler, which has a database of its own and a clock that stands still.
type api struct {
	t       *testing.T
	handler http.Handler
	key     string
	clock   *testenv.Clock
	links   *linktest.Links
	ledger  *ledger.Ledger
	// check, unless it is nil, sees every answer.
	check func(*http.Request, answer)
}

// newAPI makes the test parallel. The workspace has the verified domain brand.example.
func newAPI(t *testing.T, origins ...string) *api {
	t.Parallel()
	db := testenv.MigratedMongo(t, store.Schema, click.Schema, ledger.Schema, domain.Schema)
	a := &api{t: t, key: "owner", clock: testenv.NewClock(start)}
	now, logger := a.clock.Now, testenv.Logger(t)
	domains, err := domain.NewStore(db, audit.New(db, logger, now), logger, now, domain.Options{BaseURL: base})
	require.NoError(t, err)
	for _, host := range []string{"pending.example", "brand.example"} {
		claim, err := domains.Add(t.Context(), owner, host)
		if err == nil && host == "brand.example" {
			_, err = domains.MarkVerified(t.Context(), admin, claim.ID)
		}
		require.NoError(t, err)
	}
	a.links = linktest.New(t, db, blocklist.New(db, logger, now), now, store.Options{
		BaseURL: base, Limiter: ratelimit.New(nil, nil, now, logger), Passwords: password.New(password.Cheap), Domains: linktest.Branded{"brand.example": "acme"},
	})
	a.ledger = ledger.New(db, ledger.Options{Inbox: click.NewInbox(db, now), Links: a.links.Totals, Now: now, Logger: logger})
	baseURL, err := url.Parse(base)
	require.NoError(t, err)
	a.handler = shlink.New(shlink.Options{
		Base: baseURL, Links: a.links.Service, Analytics: stats.New(a.ledger, a.links.Totals, now), Domains: domains,
		Guard: middleware.New(middleware.Options{
			Authenticate: linktest.Authenticate(auth.Quota{LinksPerHour: 1, EditsPerHour: 1}), Log: logger, Origins: origins,
			Client: func(*http.Request) netip.Addr { return netip.MustParseAddr("192.0.2.1") },
		}),
	})
	return a
}

func (a *api) as(key string) *api {
	changed := *a
	changed.key = key
	return &changed
}

type answer struct {
	*httptest.ResponseRecorder
	t *testing.T
}

// send takes a method and a path below /rest/v3, then perhaps a body, and then headers as names and values in turn.
func (a *api) send(route string, more ...string) answer {
	a.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	more = append(more, "")
	if !strings.HasPrefix(path, "/rest") {
		path = "/rest/v3" + path
	}
	r := httptest.NewRequestWithContext(a.t.Context(), method, base+path, strings.NewReader(more[0]))
	r.Header.Set("X-Api-Key", a.key)
	r.Header.Set("Content-Type", "application/json")
	for i := 1; i+1 < len(more); i += 2 {
		r.Header.Set(more[i], more[i+1])
	}
	got := answer{httptest.NewRecorder(), a.t}
	if a.handler.ServeHTTP(got.ResponseRecorder, r); a.check != nil {
		a.check(r, got)
	}
	return got
}

// create makes a link with the alias and those further fields.
func (a *api) create(alias string, fields ...string) {
	a.t.Helper()
	a.send("POST /short-urls", `{`+strings.Join(append(fields, `"longUrl": "https://example.com/"`, `"customSlug": "`+alias+`"`), ",")+`}`).at("")
	a.clock.Advance(time.Second)
}

func (a *api) stored(code string) *link.Link {
	l, err := a.links.GetByCode(a.t.Context(), owner, "", code)
	require.NoError(a.t, err)
	return l
}

func (a *api) click(clicks ...click.Click) {
	var packer click.Packer
	for _, c := range clicks {
		c.Workspace, c.Traits[click.Domain] = "acme", c.Link.Host()
		packer.Add(&c)
	}
	var id spool.BatchID
	rand.Read(id[:])
	require.NoError(a.t, a.ledger.Inbox.Store(a.t.Context(), id, &packer))
	require.NoError(a.t, a.ledger.Fold(a.t.Context()))
	require.NoError(a.t, a.ledger.CopyBacklog(a.t.Context()))
}

// at requires success, and returns as JSON what lies at a path with dots. A name after a list is taken from each item.
func (got answer) at(path string) string {
	got.t.Helper()
	require.Equal(got.t, http.StatusOK, got.Code, got.Body.String())
	var value any
	require.NoError(got.t, json.Unmarshal(got.Body.Bytes(), &value))
	for name := range strings.FieldsSeq(strings.ReplaceAll(path, ".", " ")) {
		if list, isList := value.([]any); isList {
			for i := range list {
				list[i] = list[i].(map[string]any)[name]
			}
		} else {
			value = value.(map[string]any)[name]
		}
	}
	return string(middleware.JSON(value))
}

func (got answer) has(path, want string) {
	got.t.Helper()
	assert.JSONEq(got.t, want, got.at(path))
}

// fails checks a problem, and returns its invalid elements.
func (got answer) fails(status int, kind, cause string) []string {
	got.t.Helper()
	require.Equal(got.t, status, got.Code, got.Body.String())
	var problem struct {
		Type, Detail    string
		InvalidElements []string
	}
	require.NoError(got.t, json.Unmarshal(got.Body.Bytes(), &problem))
	assert.Equal(got.t, "https://shlink.io/api/error/"+kind, problem.Type)
	assert.Contains(got.t, problem.Detail, cause)
	return problem.InvalidElements
}

func (got answer) invalid(element, cause string) {
	got.t.Helper()
	assert.Equal(got.t, []string{element}, got.fails(http.StatusBadRequest, "invalid-data", cause))
}

func (got answer) done() {
	got.t.Helper()
	require.Equal(got.t, http.StatusNoContent, got.Code, got.Body.String())
}
