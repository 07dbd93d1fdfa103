package redirect_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/password"
	"hopline/internal/click"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/cache"
	"hopline/internal/link/domain"
	"hopline/internal/link/screening"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/platform/redisdb"
	"hopline/internal/platform/telemetry"
	"hopline/internal/visitor"
	"hopline/internal/web/redirect"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	destination = "https://example.org/secret-page"
	browser     = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
	branded     = "go.example.net"
	chatApp     = "WhatsApp/2.23.20.0"
)

var countries = map[string]string{"198.51.100.7": "GB"}

var owner = auth.Caller{ID: "key", Workspace: "main", Scopes: auth.AllScopes()}

// site is one server's handler on real stores. Its cache follows no changes unless a test runs it.
type site struct {
	t    testing.TB
	opts redirect.Options
	// handler is made from opts on first use.
	handler func() *redirect.Handler
	store   *linktest.Links
	lists   *blocklist.Lists
	clock   *testenv.Clock
	// hosts has the branded domains, and "" for the default one.
	hosts map[string]*domain.Site

	mu     sync.Mutex
	visits []click.Visit
}

func newSite(t testing.TB) *site { return siteOn(t, newDatabase(t)) }

func newDatabase(t testing.TB) string {
	return testenv.MigratedMongoURL(t, store.Schema, shortcode.Schema, blocklist.Schema)
}

func siteOn(t testing.TB, mongoURL string) *site {
	s := &site{t: t, clock: testenv.NewClock(time.Now().Truncate(time.Second))}
	s.hosts = map[string]*domain.Site{"": {}, branded: {Host: branded, Workspace: owner.Workspace}}
	hasher := password.New(password.Cost{MemoryKiB: 8, Passes: 1, Lanes: 1})
	log := testenv.Logger(t)
	db, err := mongodb.Connect(mongoURL)
	require.NoError(t, err)
	client, err := redisdb.Connect(testenv.Redis(t).URL)
	require.NoError(t, err)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_, _ = db.Client().Disconnect(ctx), client.Close()
	})
	lists := blocklist.New(db, log, s.clock.Now)
	s.lists = lists
	s.store = linktest.New(t, db, lists, s.clock.Now, store.Options{
		BaseURL:   "https://hop.example.com",
		Domains:   s,
		Passwords: hasher,
		OnChange:  func(ctx context.Context, keys []link.ID) { s.opts.Links.Evict(ctx, keys) },
	})

	metrics, err := telemetry.New()
	require.NoError(t, err)
	s.opts = redirect.Options{
		Links:     cache.New(s.store, client, 0, log),
		Lists:     lists,
		Spend:     s.store.Spend,
		Record:    s.record,
		Client:    visitor.NewProxies([]netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}).Client,
		Site:      s.site,
		ShortURL:  s.store.ShortURL,
		Agents:    visitor.NewAgents(),
		Wait:      time.Minute,
		Locate:    func(addr netip.Addr) visitor.Place { return visitor.Place{Country: countries[addr.String()]} },
		Passwords: hasher,
		Limiter:   ratelimit.New(nil, nil, s.clock.Now, log),
		Metrics:   metrics,
		Now:       s.clock.Now,
		Log:       log,
	}
	s.handler = sync.OnceValue(func() *redirect.Handler { return redirect.New(s.opts) })
	return s
}

func (s *site) site(host string) *domain.Site {
	if known, ok := s.hosts[host]; ok {
		return known
	}
	return s.hosts[""]
}

func (s *site) Serves(host string) bool { return host == branded }

func (*site) Lost(auth.WorkspaceID, string) bool { return false }

func (*site) LostHosts(context.Context, auth.WorkspaceID) ([]string, error) { return nil, nil }

func (s *site) Owner(_ context.Context, host string) (auth.WorkspaceID, error) {
	return s.site(host).Workspace, nil
}

func (s *site) record(visit click.Visit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.visits = append(s.visits, visit)
}

func (s *site) recorded() []click.Visit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.visits)
}

// create makes a link to destination, unless the input has a URL.
func (s *site) create(code string, input link.Input) {
	s.t.Helper()
	input.Alias = &code
	if input.URL == "" {
		input.URL = destination
	}
	_, err := s.store.Create(s.t.Context(), owner, input, "")
	require.NoError(s.t, err)
}

func (s *site) edit(code string, edit link.Edit) {
	s.t.Helper()
	_, err := s.store.Update(s.t.Context(), owner, link.Key("", code), edit)
	require.NoError(s.t, err)
}

func (s *site) block(code string, block link.Block) {
	s.t.Helper()
	_, err := s.store.Block(s.t.Context(), screening.Selection{ID: link.Key("", code)}, block)
	require.NoError(s.t, err)
}

// request returns a browser's request, with further headers as names and values in turn.
func request(method, path string, headers ...string) *http.Request {
	r := httptest.NewRequest(method, path, nil)
	r.Header.Set("User-Agent", browser)
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	return r
}

func (s *site) serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.handler().ServeHTTP(w, r)
	return w
}

func (s *site) do(method, path string, headers ...string) *httptest.ResponseRecorder {
	return s.serve(request(method, path, headers...))
}

func (s *site) get(path string, headers ...string) *httptest.ResponseRecorder {
	return s.do(http.MethodGet, path, headers...)
}
