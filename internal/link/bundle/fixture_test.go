package bundle

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/password"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	owner    = auth.Caller{ID: "owner", Workspace: "work", Scopes: auth.AllScopes()}
	stranger = auth.Caller{ID: "stranger", Workspace: "other", Scopes: auth.AllScopes()}
)

type fixture struct {
	*Store
	links  *linktest.Links
	t      *testing.T
	clock  *testenv.Clock
	inbox  *click.Inbox
	ledger *ledger.Ledger
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	db, clock := testenv.MigratedMongo(t, Schema, store.Schema, blocklist.Schema, click.Schema, ledger.Schema), testenv.NewClock(time.Now())
	lists := blocklist.New(db, testenv.Logger(t), time.Now)
	require.NoError(t, lists.Sync(t.Context()))
	links := linktest.New(t, db, lists, clock.Now,
		store.Options{BaseURL: "https://hop.example", Passwords: password.New(password.Cheap)})
	f := &fixture{t: t, links: links, clock: clock, inbox: click.NewInbox(db, clock.Now)}
	f.ledger = ledger.New(db, ledger.Options{Inbox: f.inbox, Links: links.Totals, Retention: 400 * 24 * time.Hour, Now: clock.Now, Logger: testenv.Logger(t)})
	f.Store = New(Options{
		DB: db, Links: links.Store, BaseURL: "https://hop.example/", Now: clock.Now,
		Suspended: func(auth.WorkspaceID) bool { return false },
	})
	return f
}

func (f *fixture) createLinks(caller auth.Caller, inputs ...link.Input) (ids []link.ID) {
	f.t.Helper()
	for i := range inputs {
		inputs[i].URL = "https://example.com/"
	}
	results, err := f.links.CreateMany(f.t.Context(), caller, inputs, "")
	require.NoError(f.t, err)
	for _, result := range results {
		require.NoError(f.t, result.Err)
		ids = append(ids, result.Link.ID)
	}
	return ids
}

func (f *fixture) plainLinks(n int) []link.ID {
	f.t.Helper()
	return f.createLinks(owner, make([]link.Input, n)...)
}

func (f *fixture) bundle(ids ...link.ID) *Bundle {
	f.t.Helper()
	b, err := f.Create(f.t.Context(), owner, Input{Name: "Spring", Links: ids, Public: true})
	require.NoError(f.t, err)
	return b
}

func idsOf(links []*link.Link) []link.ID {
	ids := make([]link.ID, len(links))
	for i, l := range links {
		ids[i] = l.ID
	}
	return ids
}
