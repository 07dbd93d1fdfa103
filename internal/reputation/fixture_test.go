package reputation_test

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

	"hopline/internal/access"
	"hopline/internal/audit"
	"hopline/internal/destination"
	"hopline/internal/egress"
	"hopline/internal/reputation"
	"hopline/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var root = access.Caller{ID: "root", Name: "admin@example.com", User: "root", Scopes: []access.Scope{access.Admin}}

// fixture is a worker and its database.
type fixture struct {
	t     testing.TB
	db    *mongo.Database
	clock *testenv.Clock
	log   bytes.Buffer
	lists *reputation.Lists
	audit *audit.Log
	admin *reputation.Admin
}

func newFixture(t testing.TB) *fixture {
	t.Helper()
	f := &fixture{t: t, db: testenv.Mongo(t), clock: testenv.NewClock(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))}
	f.lists = reputation.New(f.db, slog.New(slog.NewTextHandler(&f.log, nil)), f.clock.Now)
	f.audit = audit.New(f.db, testenv.Logger(t), f.clock.Now)
	f.admin = reputation.NewAdmin(f.lists, f.audit)
	return f
}

// server returns the lists of a process that has just started.
func (f *fixture) server() *reputation.Lists {
	f.t.Helper()
	lists := reputation.New(f.db, testenv.Logger(f.t), f.clock.Now)
	require.NoError(f.t, lists.Sync(f.t.Context()))
	return lists
}

func (f *fixture) loader(locations ...string) *reputation.Loader {
	f.t.Helper()
	client := egress.New(egress.Options{AllowPrivate: true, Timeout: time.Minute})
	loader, err := reputation.NewLoader(f.lists, locations, client, f.t.TempDir())
	require.NoError(f.t, err)
	return loader
}

func (f *fixture) load(locations ...string) {
	f.t.Helper()
	require.NoError(f.t, f.loader(locations...).Load(f.t.Context()))
}

func (f *fixture) add(kind reputation.Kind, entry string) reputation.Entry {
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

func (f *fixture) sources() []reputation.Status {
	f.t.Helper()
	sources, err := f.admin.Sources(f.t.Context(), root)
	require.NoError(f.t, err)
	return sources
}

func (f *fixture) settle() []reputation.Change {
	f.t.Helper()
	var all []reputation.Change
	require.NoError(f.t, f.lists.Settle(f.t.Context(), func(_ context.Context, changes []reputation.Change) error {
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
func listed(lists *reputation.Lists, host string) bool {
	return len(lists.Check(destination.Destination{Host: host, Path: "/on-no-list"})) > 0
}
