package moderation

import (
	"errors"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/workspace"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ratelimit"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	admin    = auth.Caller{ID: "admin", Name: "admin@example.com", Scopes: []auth.Scope{auth.Admin}}
	stranger = auth.Caller{Address: netip.MustParseAddr("192.0.2.1")}
	all      = paging.Request{First: paging.MaxSize}
)

// fixture is an installation with the caution page on.
type fixture struct {
	*Service
	t     *testing.T
	clock *testenv.Clock
	links *linktest.Links
}

func install(t *testing.T) *fixture {
	t.Parallel()
	db, log, clock := testenv.MigratedMongo(t, Schema, store.Schema, blocklist.Schema, workspace.Schema), testenv.Logger(t), testenv.NewClock(time.Now())
	o := Options{
		Lists: blocklist.New(db, log, clock.Now), Audit: audit.New(db, log, clock.Now), Limiter: ratelimit.New(db, nil, clock.Now, log),
		ReportsPerHour: 10, Caution: true, Now: clock.Now, Logger: log,
	}
	require.NoError(t, o.Lists.Sync(t.Context()))
	var err error
	o.Workspaces, err = workspace.Open(t.Context(), workspace.Options{DB: db, Audit: o.Audit, OpenWorkspaces: true, Logger: log, Now: clock.Now})
	require.NoError(t, err)
	links := linktest.New(t, db, o.Lists, clock.Now, store.Options{BaseURL: "https://hop.example"})
	o.Links = links.Screening
	return &fixture{Service: New(db, o), t: t, clock: clock, links: links}
}

// owner returns the owner of a new workspace.
func (f *fixture) owner(name string) auth.Caller {
	caller := auth.Caller{ID: name, User: auth.UserID(name), Scopes: auth.AllScopes()}
	workspace, err := f.options.Workspaces.CreateWorkspace(f.t.Context(), caller, name)
	require.NoError(f.t, err)
	caller.Workspace = workspace.ID
	return caller
}

func (f *fixture) create(owner auth.Caller, urls ...string) []*link.Link {
	f.t.Helper()
	inputs := make([]link.Input, len(urls))
	for i, url := range urls {
		inputs[i].URL = url
	}
	results, err := f.links.CreateMany(f.t.Context(), owner, inputs, "")
	require.NoError(f.t, err)
	links := make([]*link.Link, len(results))
	for i, result := range results {
		require.NoError(f.t, result.Err)
		links[i] = result.Link
	}
	return links
}

func (f *fixture) report(links ...*link.Link) {
	f.t.Helper()
	for _, l := range links {
		require.NoError(f.t, f.Report(f.t.Context(), stranger, ReportInput{Link: l.ShortURL}))
	}
}

func (f *fixture) current(l *link.Link) *link.Link {
	f.t.Helper()
	l, err := f.links.Inspect(f.t.Context(), admin, l.ID)
	require.NoError(f.t, err)
	return l
}

func (f *fixture) queue(filter Filter) []Case {
	f.t.Helper()
	page, err := f.Queue(f.t.Context(), admin, filter, all)
	require.NoError(f.t, err)
	return page.Items
}

func (f *fixture) takeDown(subject Subject) {
	f.t.Helper()
	_, err := f.TakeDown(f.t.Context(), admin, subject, "$phishing")
	require.NoError(f.t, err)
}

func (f *fixture) audited() (actions []audit.Action) {
	page, err := f.options.Audit.OfInstallation(f.t.Context(), admin, all)
	require.NoError(f.t, err)
	for _, entry := range page.Items {
		actions = append(actions, entry.Action)
	}
	return actions
}

func requireFault(t *testing.T, err error, code fault.Code, field string) {
	t.Helper()
	problem, ok := errors.AsType[*fault.Error](err)
	require.True(t, ok, "got %v", err)
	require.Equal(t, []string{string(code), field}, []string{string(problem.Code), problem.Field}, problem.Message)
}

func errorOf[T any](_ T, err error) error { return err }
