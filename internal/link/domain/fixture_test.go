package domain

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/dev/testenv"
	"hopline/internal/link/domain/domaintest"
	"hopline/internal/platform/mongodb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const host = "go.example.org"

var (
	owner  = auth.Caller{ID: "owner", Workspace: "ours", Scopes: auth.AllScopes()}
	reader = auth.Caller{ID: "reader", Workspace: "ours", Scopes: []auth.Scope{auth.ReadLinks}}
	rival  = auth.Caller{ID: "rival", Workspace: "theirs", Scopes: auth.AllScopes()}
	admin  = auth.Caller{ID: "admin", Workspace: "admins", Scopes: append(auth.AllScopes(), auth.Admin)}
)

type fixture struct {
	*Store

	t     *testing.T
	db    *mongo.Database
	dns   *domaintest.DNS
	clock *testenv.Clock
}

func newFixture(t *testing.T, schemas ...mongodb.Schema) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, db: testenv.MigratedMongo(t, append(schemas, Schema)...), dns: domaintest.NewDNS(t), clock: testenv.NewClock(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))}
	f.Store = f.server()
	return f
}

// server returns another process's store, which has read nothing yet.
func (f *fixture) server() *Store {
	logger := testenv.Logger(f.t)
	s, err := NewStore(f.db, audit.New(f.db, logger, f.clock.Now), logger, f.clock.Now, Options{
		BaseURL: "https://short.example.com/s", Resolver: f.dns.Addr, Lists: blocklist.New(f.db, logger, f.clock.Now),
	})
	require.NoError(f.t, err)
	return s
}

func (f *fixture) add(caller auth.Caller, host string) *Domain {
	f.t.Helper()
	d, err := f.Add(f.t.Context(), caller, host)
	require.NoError(f.t, err)
	return d
}

func (f *fixture) verified(caller auth.Caller, host string) *Domain {
	f.t.Helper()
	d, err := f.MarkVerified(f.t.Context(), admin, f.add(caller, host).ID)
	require.NoError(f.t, err)
	return d
}

// afterRound runs the worker's job once, and returns the domain as it then is.
func (f *fixture) afterRound(d *Domain) *Domain {
	f.t.Helper()
	require.NoError(f.t, f.Jobs()[0].Run(f.t.Context(), nil))
	d, err := f.Get(f.t.Context(), admin, d.ID)
	require.NoError(f.t, err)
	return d
}
