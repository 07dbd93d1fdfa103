// Package linktest sets up links for tests: all of their packages on one store, and a fixture with shorthands.
package link

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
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
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const page = "https://example.com/page"

// Links has the methods of every package of links.
type Links struct {
	*Service
	*Screening
	*Totals
	*Visits
	*Store
}

// NewLinks returns them on a new store, which has no key pool.
func NewLinks(t testing.TB, db *mongo.Database, lists *blocklist.Lists, now func() time.Time, opts Options) *Links {
	t.Helper()
	links, err := NewStore(db, shortcode.NewGenerator(db, nil, 0), lists, now, opts)
	require.NoError(t, err)
	return &Links{NewService(links), NewScreening(links), NewTotals(links), NewVisits(links), links}
}

// site is a database. A new one is slow to make, so the subtests of a test share it.
type site struct {
	t   *testing.T
	url string
	db  *mongo.Database
}

func newSite(t *testing.T) site {
	t.Parallel()
	url := testenv.MigratedMongoURL(t, Schema, shortcode.Schema, blocklist.Schema)
	db, err := mongodb.Connect(url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Client().Disconnect(context.Background()) })
	list := filepath.Join(t.TempDir(), "hosts")
	require.NoError(t, os.WriteFile(list, []byte("listed.example\n"), 0o600))
	loader, err := blocklist.NewLoader(blocklist.New(db, testenv.Logger(t), time.Now), []string{list}, nil, t.TempDir())
	require.NoError(t, err)
	require.NoError(t, loader.Load(t.Context()))
	return site{t, url, db}
}

// run starts a parallel subtest in a workspace of its own.
func (s site) run(name string, test func(*testing.T, *fixture)) {
	s.t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t, s.server(t))
	})
}

// fixture is one server, with its own clock and copy of the block lists, and a caller with every scope.
type fixture struct {
	*Links
	t      *testing.T
	site   site
	ctx    context.Context
	caller auth.Caller
	clock  *testenv.Clock
}

func (s site) server(t *testing.T) *fixture {
	f := &fixture{
		t: t, site: s, ctx: t.Context(), caller: newCaller(),
		clock: testenv.NewClock(mongodb.Storable(time.Now())),
	}
	f.Links = f.open(s.db, Options{})
	return f
}

func (f *fixture) open(db *mongo.Database, opts Options) *Links {
	lists := blocklist.New(f.site.db, testenv.Logger(f.t), f.clock.Now)
	require.NoError(f.t, lists.Sync(f.ctx))
	opts.BaseURL, opts.ListenAddr = "https://hop.example/s/", "127.0.0.1:8080"
	return NewLinks(f.t, db, lists, f.clock.Now, opts)
}

// watched returns a store that calls after with the name of each command that MongoDB has answered.
func (f *fixture) watched(after func(command string)) *Links {
	db := testenv.Connect(f.t, f.site.url, options.Client().SetMonitor(&event.CommandMonitor{
		Succeeded: func(_ context.Context, e *event.CommandSucceededEvent) { after(e.CommandName) },
	}))
	return f.open(db, Options{})
}

func newCaller() auth.Caller {
	return auth.Caller{ID: rand.Text(), Workspace: auth.WorkspaceID(rand.Text()), Scopes: auth.AllScopes()}
}

func (f *fixture) with(scopes ...auth.Scope) auth.Caller {
	return auth.Caller{ID: f.caller.ID, Workspace: f.caller.Workspace, Scopes: scopes}
}

func (f *fixture) in(d time.Duration) time.Time { return f.clock.Now().Add(d) }

func (f *fixture) create(in Input) *Link {
	f.t.Helper()
	return f.createAll(in)[0]
}

func (f *fixture) createAll(inputs ...Input) []*Link {
	f.t.Helper()
	results, err := f.CreateMany(f.ctx, f.caller, inputs, "")
	require.NoError(f.t, err)
	links := make([]*Link, len(results))
	for i, result := range results {
		require.NoError(f.t, result.Err)
		links[i] = result.Link
	}
	return links
}

func (f *fixture) update(id ID, edit Edit) *Link {
	f.t.Helper()
	link, err := f.Update(f.ctx, f.caller, id, edit)
	require.NoError(f.t, err)
	return link
}

func (f *fixture) erase(id ID) {
	f.t.Helper()
	refusals, err := f.Erase(f.ctx, f.caller, []ID{id})
	require.NoError(f.t, err)
	require.NoError(f.t, refusals[0])
}

func (f *fixture) get(id ID) *Link {
	f.t.Helper()
	link, err := f.Get(f.ctx, f.caller, id)
	require.NoError(f.t, err)
	return link
}

func (f *fixture) status(id ID) Status {
	f.t.Helper()
	targets, err := f.Targets(f.ctx, []ID{id})
	require.NoError(f.t, err)
	require.Contains(f.t, targets, id)
	return targets[id].Status(f.clock.Now())
}

// spend is a visit by somebody who has seen the link as it is now.
func (f *fixture) spend(id ID) (Target, bool, error) {
	for {
		seen, err := f.Targets(f.ctx, []ID{id})
		if err != nil {
			return Target{}, false, err
		}
		target, admitted, err := f.Spend(f.ctx, id, seen[id].Revision)
		if err != nil || admitted || target.Revision == seen[id].Revision {
			return target, admitted, err
		}
	}
}

func (f *fixture) raw(id ID) (doc bson.M) {
	f.t.Helper()
	require.NoError(f.t, f.links.FindOne(f.ctx, bson.M{"_id": id}).Decode(&doc))
	return doc
}

func (f *fixture) count() int {
	f.t.Helper()
	n, _, err := f.Count(f.ctx, f.caller, Filter{})
	require.NoError(f.t, err)
	return int(n)
}

// faults returns each fault of err as "CODE field".
func faults(err error) []string {
	var all []string
	for _, e := range fault.All(err) {
		all = append(all, strings.TrimSpace(string(e.Code)+" "+e.Field))
	}
	return all
}

func refused(t *testing.T, err error, want ...string) {
	t.Helper()
	require.Equal(t, want, faults(err), "the error was: %v", err)
}

func simultaneously(n int, do func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

func idsOf(links []*Link) []ID {
	ids := make([]ID, len(links))
	for i, link := range links {
		ids[i] = link.ID
	}
	return ids
}
