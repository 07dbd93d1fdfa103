package blocklist_test

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/dev/testenv"
	"hopline/internal/link/destination"
	"hopline/internal/platform/egress"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var root = auth.Caller{ID: "root", Name: "admin@example.com", User: "root", Scopes: []auth.Scope{auth.Admin}}

// fixture is a worker and its database.
type fixture struct {
	t     testing.TB
	db    *mongo.Database
	clock *testenv.Clock
	log   bytes.Buffer
	lists *blocklist.Lists
	audit *audit.Log
	admin *blocklist.Admin
}

func newFixture(t testing.TB) *fixture {
	t.Helper()
	f := &fixture{t: t, db: testenv.Mongo(t), clock: testenv.NewClock(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))}
	f.lists = blocklist.New(f.db, slog.New(slog.NewTextHandler(&f.log, nil)), f.clock.Now)
	f.audit = audit.New(f.db, testenv.Logger(t), f.clock.Now)
	f.admin = blocklist.NewAdmin(f.lists, f.audit)
	return f
}

// server returns the lists of a process that has just started.
func (f *fixture) server() *blocklist.Lists {
	f.t.Helper()
	lists := blocklist.New(f.db, testenv.Logger(f.t), f.clock.Now)
	require.NoError(f.t, lists.Sync(f.t.Context()))
	return lists
}

func (f *fixture) loader(locations ...string) *blocklist.Loader {
	f.t.Helper()
	client := egress.New(egress.Options{AllowPrivate: true, Timeout: time.Minute})
	loader, err := blocklist.NewLoader(f.lists, locations, client, f.t.TempDir())
	require.NoError(f.t, err)
	return loader
}

func (f *fixture) load(locations ...string) {
	f.t.Helper()
	require.NoError(f.t, f.loader(locations...).Load(f.t.Context()))
}

func (f *fixture) add(kind blocklist.Kind, entry string) blocklist.Entry {
	f.t.Helper()
	added, err := f.admin.Add(f.t.Context(), root, kind, entry, "")
	require.NoError(f.t, err)
	return added
}

// entries returns all that the files and feeds list.
func (f *fixture) entries() []string {
	f.t.Helper()
	entries, err := f.lists.Sample(f.t.Context(), 1000)
	require.NoError(f.t, err)
	return entries
}

func (f *fixture) sources() []blocklist.Status {
	f.t.Helper()
	sources, err := f.admin.Sources(f.t.Context(), root)
	require.NoError(f.t, err)
	return sources
}

func (f *fixture) settle() []destination.ListChange {
	f.t.Helper()
	var all []destination.ListChange
	require.NoError(f.t, f.lists.Settle(f.t.Context(), func(_ context.Context, changes []destination.ListChange) error {
		all = append(all, changes...)
		return nil
	}))
	return all
}

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	rewrite(t, path, content)
	return path
}

func rewrite(t testing.TB, path, content string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func to(t testing.TB, url string) destination.Destination {
	t.Helper()
	parsed, refusal := destination.Parse(url)
	require.Nil(t, refusal, url)
	return parsed
}

// listed reports whether the whole host is blocked.
func listed(lists *blocklist.Lists, host string) bool {
	return len(lists.Check(destination.Destination{Host: host, Path: "/on-no-list"})) > 0
}
