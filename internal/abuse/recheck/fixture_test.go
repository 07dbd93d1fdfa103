package recheck

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	owner = auth.Caller{ID: "owner", Workspace: "work", Scopes: auth.AllScopes()}
	admin = auth.Caller{ID: "admin", Scopes: []auth.Scope{auth.Admin}}
)

// fixture is an installation whose clock stands at the next midnight.
type fixture struct {
	Options
	links *linktest.Links
	t     *testing.T
	clock *testenv.Clock
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	db, clock := testenv.MigratedMongo(t, Schema, store.Schema, blocklist.Schema, audit.Schema), testenv.NewClock(time.Now().UTC().Truncate(day).Add(day))
	lists := blocklist.New(db, testenv.Logger(t), clock.Now)
	require.NoError(t, lists.Sync(t.Context()))
	links := linktest.New(t, db, lists, clock.Now, store.Options{BaseURL: "https://hop.example"})
	return &fixture{Options{DB: db, Links: links.Screening, Lists: lists, Now: clock.Now}, links, t, clock}
}

// run moves the clock on and runs every job, each time as a new worker.
func (f *fixture) run(after time.Duration) error {
	f.clock.Advance(after)
	for _, job := range New(f.Options).Jobs() {
		if err := job.Run(f.t.Context(), nil); err != nil {
			return err
		}
	}
	return nil
}

func (f *fixture) after(d time.Duration) {
	f.t.Helper()
	require.NoError(f.t, f.run(d))
}

func (f *fixture) create(urls ...string) (ids []link.ID) {
	f.t.Helper()
	var inputs []link.Input
	for _, url := range urls {
		inputs = append(inputs, link.Input{Settings: link.Settings{URL: url}})
	}
	results, err := f.links.CreateMany(f.t.Context(), owner, inputs, "")
	require.NoError(f.t, err)
	for _, result := range results {
		require.NoError(f.t, result.Err)
		ids = append(ids, result.Link.ID)
	}
	return ids
}

func (f *fixture) get(id link.ID) *link.Link {
	f.t.Helper()
	l, err := f.links.Get(f.t.Context(), owner, id)
	require.NoError(f.t, err)
	return l
}

func (f *fixture) blocked(id link.ID) bool { return f.get(id).Status(f.clock.Now()) == link.Blocked }

func (f *fixture) budget() Budget {
	f.t.Helper()
	budgets, err := New(f.Options).Budgets(f.t.Context(), admin)
	require.NoError(f.t, err)
	return budgets[0]
}
