// Package linktest sets up links for tests: all of their packages on one store, and a fixture with shorthands.
package linktest

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/screening"
	"hopline/internal/link/search"
	"hopline/internal/link/service"
	"hopline/internal/link/shortcode"
	"hopline/internal/link/store"
	"hopline/internal/link/totals"
	"hopline/internal/link/visit"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// Page is a destination for links that need no particular one.
const Page = "https://example.com/page"

// Links has the methods of every package of links.
type Links struct {
	*service.Service
	*screening.Screening
	*totals.Totals
	*visit.Visits
	*store.Store
}

// New returns the packages of links on a new store, which has no key pool.
func New(t testing.TB, db *mongo.Database, lists *blocklist.Lists, now func() time.Time, opts store.Options) *Links {
	t.Helper()
	links, err := store.New(db, shortcode.NewGenerator(db, nil, 0), lists, now, opts)
	require.NoError(t, err)
	return &Links{service.New(links), screening.New(links), totals.New(links), visit.New(links), links}
}

// Site is a database. A new one is slow to make, so the subtests of a test share it.
type Site struct {
	t   *testing.T
	URL string
	DB  *mongo.Database
}

// NewSite makes the test parallel, and returns a new database whose block list has listed.example.
func NewSite(t *testing.T) Site {
	t.Parallel()
	url := testenv.MigratedMongoURL(t, store.Schema, shortcode.Schema, blocklist.Schema)
	db, err := mongodb.Connect(url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Client().Disconnect(context.Background()) })
	list := filepath.Join(t.TempDir(), "hosts")
	require.NoError(t, os.WriteFile(list, []byte("listed.example\n"), 0o600))
	loader, err := blocklist.NewLoader(blocklist.New(db, testenv.Logger(t), time.Now), []string{list}, nil, t.TempDir())
	require.NoError(t, err)
	require.NoError(t, loader.Load(t.Context()))
	return Site{t, url, db}
}

// Run starts a parallel subtest in a workspace of its own.
func (s Site) Run(name string, test func(*testing.T, *Fixture)) {
	s.t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t, s.Server(t))
	})
}

// Fixture is one server, with its own clock and copy of the block lists, and a caller with every scope.
type Fixture struct {
	*Links
	T      *testing.T
	Site   Site
	Ctx    context.Context
	Caller auth.Caller
	Clock  *testenv.Clock
}

// Server returns a new fixture on the site, in a workspace of its own.
func (s Site) Server(t *testing.T) *Fixture {
	f := &Fixture{
		T: t, Site: s, Ctx: t.Context(), Caller: NewCaller(),
		Clock: testenv.NewClock(mongodb.Storable(time.Now())),
	}
	f.Links = f.Open(s.DB, store.Options{})
	return f
}

// Open returns another store, with its own copy of the block lists.
func (f *Fixture) Open(db *mongo.Database, opts store.Options) *Links {
	lists := blocklist.New(f.Site.DB, testenv.Logger(f.T), f.Clock.Now)
	require.NoError(f.T, lists.Sync(f.Ctx))
	opts.BaseURL, opts.ListenAddr = "https://hop.example/s/", "127.0.0.1:8080"
	return New(f.T, db, lists, f.Clock.Now, opts)
}

// Watched returns a store that calls after with the name of each command that MongoDB has answered.
func (f *Fixture) Watched(after func(command string)) *Links {
	db := testenv.Connect(f.T, f.Site.URL, options.Client().SetMonitor(&event.CommandMonitor{
		Succeeded: func(_ context.Context, e *event.CommandSucceededEvent) { after(e.CommandName) },
	}))
	return f.Open(db, store.Options{})
}

// NewCaller returns a caller with every scope, in a new workspace.
func NewCaller() auth.Caller {
	return auth.Caller{ID: rand.Text(), Workspace: auth.WorkspaceID(rand.Text()), Scopes: auth.AllScopes()}
}

// With returns the fixture's caller with only these scopes.
func (f *Fixture) With(scopes ...auth.Scope) auth.Caller {
	return auth.Caller{ID: f.Caller.ID, Workspace: f.Caller.Workspace, Scopes: scopes}
}

// In returns the time d from now, by the fixture's clock.
func (f *Fixture) In(d time.Duration) time.Time { return f.Clock.Now().Add(d) }

// MustCreate creates a link.
func (f *Fixture) MustCreate(in link.Input) *link.Link {
	f.T.Helper()
	return f.MustCreateAll(in)[0]
}

// MustCreateAll creates the links in one call.
func (f *Fixture) MustCreateAll(inputs ...link.Input) []*link.Link {
	f.T.Helper()
	results, err := f.CreateMany(f.Ctx, f.Caller, inputs, "")
	require.NoError(f.T, err)
	links := make([]*link.Link, len(results))
	for i, result := range results {
		require.NoError(f.T, result.Err)
		links[i] = result.Link
	}
	return links
}

// MustUpdate edits a link.
func (f *Fixture) MustUpdate(id link.ID, edit link.Edit) *link.Link {
	f.T.Helper()
	l, err := f.Update(f.Ctx, f.Caller, id, edit)
	require.NoError(f.T, err)
	return l
}

// MustErase erases a link that is in the trash.
func (f *Fixture) MustErase(id link.ID) {
	f.T.Helper()
	refusals, err := f.Erase(f.Ctx, f.Caller, []link.ID{id})
	require.NoError(f.T, err)
	require.NoError(f.T, refusals[0])
}

// MustGet reads a link.
func (f *Fixture) MustGet(id link.ID) *link.Link {
	f.T.Helper()
	l, err := f.Get(f.Ctx, f.Caller, id)
	require.NoError(f.T, err)
	return l
}

// Status returns what a visit to the key would meet now.
func (f *Fixture) Status(key link.ID) link.Status {
	f.T.Helper()
	return f.Target(key).Status(f.Clock.Now())
}

// Visit is a visit by somebody who has seen the link as it is now.
func (f *Fixture) Visit(id link.ID) (link.Target, bool, error) {
	for {
		seen, err := f.Targets(f.Ctx, []link.ID{id})
		if err != nil {
			return link.Target{}, false, err
		}
		target, admitted, err := f.Spend(f.Ctx, id, seen[id].Revision)
		if err != nil || admitted || target.Revision == seen[id].Revision {
			return target, admitted, err
		}
	}
}

// Raw returns the document that is stored under a key.
func (f *Fixture) Raw(id link.ID) (doc bson.M) {
	f.T.Helper()
	require.NoError(f.T, f.Collection.FindOne(f.Ctx, bson.M{"_id": id}).Decode(&doc))
	return doc
}

// Total counts the workspace's live links.
func (f *Fixture) Total() int {
	f.T.Helper()
	n, _, err := f.Count(f.Ctx, f.Caller, search.Filter{})
	require.NoError(f.T, err)
	return int(n)
}

// Refused requires that err has exactly these faults, each written as "CODE field".
func Refused(t *testing.T, err error, want ...string) {
	t.Helper()
	var got []string
	for _, e := range fault.All(err) {
		got = append(got, strings.TrimSpace(string(e.Code)+" "+e.Field))
	}
	require.Equal(t, want, got, "the error was: %v", err)
}

// Simultaneously calls do in n goroutines, and waits for them.
func Simultaneously(n int, do func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

// IDsOf returns the links' ids, in order.
func IDsOf(links []*link.Link) []link.ID {
	ids := make([]link.ID, len(links))
	for i, l := range links {
		ids[i] = l.ID
	}
	return ids
}

// Target returns what a redirect would read for the key.
func (f *Fixture) Target(key link.ID) link.Target {
	f.T.Helper()
	targets, err := f.Targets(f.Ctx, []link.ID{key})
	require.NoError(f.T, err)
	require.Contains(f.T, targets, key)
	return targets[key]
}

// Relay runs the relay until no event waits, and returns those of the fixture's workspace.
func (f *Fixture) Relay() (events []link.Event) {
	f.T.Helper()
	require.NoError(f.T, f.RelayJob(func(_ context.Context, batch []link.Event) error {
		for _, e := range batch {
			if e.Link.Workspace == f.Caller.Workspace {
				events = append(events, e)
			}
		}
		return nil
	}).Run(f.Ctx, nil))
	return events
}

// readAll reads a list to its end, in pages of that size.
func readAll[T any](t *testing.T, size int, read func(paging.Request) (paging.Page[T], error)) (all []T) {
	t.Helper()
	for request := (paging.Request{First: size}); ; {
		page, err := read(request)
		require.NoError(t, err)
		if all = append(all, page.Items...); !page.More {
			return all
		}
		require.Len(t, page.Items, size)
		request.After = page.Cursors[size-1]
	}
}

// AllVersions reads every version of a link, in pages of that size.
func (f *Fixture) AllVersions(id link.ID, size int) []store.Version {
	return readAll(f.T, size, func(r paging.Request) (paging.Page[store.Version], error) { return f.History(f.Ctx, f.Caller, id, r) })
}

// ListAll reads a listing to its end.
func (f *Fixture) ListAll(query search.Query) []link.ID {
	return IDsOf(readAll(f.T, query.First, func(r paging.Request) (paging.Page[*link.Link], error) {
		query.After = r.After
		return f.List(f.Ctx, f.Caller, query)
	}))
}

// Pages returns n inputs for plain links.
func Pages(n int) []link.Input {
	return slices.Repeat([]link.Input{{Settings: link.Settings{URL: Page}}}, n)
}
