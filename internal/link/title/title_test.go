package title

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/egress"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var owner = auth.Caller{ID: "owner", Workspace: "work", Scopes: auth.AllScopes()}

// fixture has links to a site whose /page has a title, and whose /moved leads there.
type fixture struct {
	t      *testing.T
	links  *linktest.Links
	site   string
	visits atomic.Int32
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.visits.Add(1)
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/page", http.StatusFound)
		case "/page":
			_, _ = io.WriteString(w, "<title>Spring\n  sale</title>")
		default:
			w.WriteHeader(http.StatusNotFound)
			_, _ = io.WriteString(w, "<title>Not found</title>")
		}
	}))
	t.Cleanup(site.Close)
	db := testenv.MigratedMongo(t, store.Schema, blocklist.Schema)
	lists := blocklist.New(db, testenv.Logger(t), time.Now)
	require.NoError(t, lists.Sync(t.Context()))
	f.links = linktest.New(t, db, lists, time.Now, store.Options{BaseURL: "https://hop.example"})
	f.site = site.URL
	return f
}

func (f *fixture) create(path string, fetch bool) link.ID {
	made, err := f.links.Create(f.t.Context(), owner, link.Input{Settings: link.Settings{URL: f.site + path}, FetchTitle: fetch}, "")
	require.NoError(f.t, err)
	return made.Link.ID
}

// work runs the job, which must leave no link waiting.
func (f *fixture) work(options egress.Options) {
	require.NoError(f.t, New(f.links.Store, egress.New(options), testenv.Logger(f.t)).Job().Run(f.t.Context(), nil))
	waiting, err := f.links.AwaitingTitle(f.t.Context(), 1)
	require.NoError(f.t, err)
	assert.Empty(f.t, waiting)
}

func (f *fixture) title(id link.ID) string {
	l, err := f.links.Get(f.t.Context(), owner, id)
	require.NoError(f.t, err)
	return l.Title
}

func TestOnlyTheWorkerFetchesAndOnlyOnRequest(t *testing.T) {
	f := newFixture(t)
	one, two, unasked, missing := f.create("/moved", true), f.create("/moved", true), f.create("/page", false), f.create("/gone", true)
	assert.Zero(t, f.visits.Load())

	f.work(egress.Options{AllowPrivate: true})
	assert.Equal(t, []string{"Spring sale", "Spring sale", "", ""}, []string{f.title(one), f.title(two), f.title(unasked), f.title(missing)})
	assert.EqualValues(t, 3, f.visits.Load(), "the shared page is fetched once")
}

func TestAPrivateAddressIsNotFetched(t *testing.T) {
	f := newFixture(t)
	id := f.create("/page", true)
	f.work(egress.Options{})
	assert.Empty(t, f.title(id))
	assert.Zero(t, f.visits.Load())
}
