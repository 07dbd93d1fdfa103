package unknown

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/domain"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const host = "go.example.org"

var (
	owner = auth.Caller{ID: "owner", Workspace: "ours", Scopes: auth.AllScopes()}
	rival = auth.Caller{ID: "rival", Workspace: "theirs", Scopes: auth.AllScopes()}
	admin = auth.Caller{ID: "admin", Workspace: "admins", Scopes: []auth.Scope{auth.Admin}}
)

type fixture struct {
	*Codes
	t     *testing.T
	clock *testenv.Clock
	links []link.ID
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, clock: testenv.NewClock(time.Now().Truncate(time.Second))}
	db, log := testenv.MigratedMongo(t, Schema, domain.Schema), testenv.Logger(t)
	domains, err := domain.NewStore(db, audit.New(db, log, f.clock.Now), log, f.clock.Now, domain.Options{BaseURL: "https://short.example.com"})
	require.NoError(t, err)
	require.NoError(t, domains.Refresh(t.Context()))
	f.Codes = New(Options{DB: db, Domains: domains, Now: f.clock.Now, Targets: func(_ context.Context, keys []link.ID) (map[link.ID]link.Target, error) {
		found := map[link.ID]link.Target{}
		for _, key := range keys {
			if slices.Contains(f.links, key) {
				found[key] = link.Target{ID: key}
			}
		}
		return found, nil
	}})
	return f
}

func (f *fixture) verify(caller auth.Caller) domain.ID {
	d, err := f.opts.Domains.Add(f.t.Context(), caller, host)
	require.NoError(f.t, err)
	_, err = f.opts.Domains.MarkVerified(f.t.Context(), admin, d.ID)
	require.NoError(f.t, err)
	return d.ID
}

func (f *fixture) visit(host string, codes ...string) {
	for _, code := range codes {
		f.Note(f.opts.Domains.Site(host), code)
	}
}

func (f *fixture) list(caller auth.Caller, id domain.ID) (listed []string) {
	codes, err := f.List(f.t.Context(), caller, id)
	require.NoError(f.t, err)
	for _, code := range codes {
		listed = append(listed, fmt.Sprint(code.Code, " ", code.Visits))
	}
	return listed
}

func TestACodeIsListedUntilItHasALinkOrIsForgotten(t *testing.T) {
	f := newFixture(t)
	id := f.verify(owner)
	f.visit(host, "menu.pdf", "sale", "sale", "old", "wp-login.php", ".env", "blog/wp-admin", "apple-touch-icon.png")
	f.visit("short.example.com", "elsewhere")
	assert.Equal(t, []string{"sale 2", "menu.pdf 1", "old 1"}, f.list(owner, id))
	assert.Equal(t, []string{"elsewhere 1"}, f.list(admin, domain.DefaultID))

	f.clock.Advance(keptFor)
	f.visit(host, "menu.pdf", "sale")
	f.links = []link.ID{link.Key(host, "sale")}
	assert.Equal(t, []string{"menu.pdf 2", "old 1"}, f.list(owner, id))
	f.clock.Advance(time.Second)
	assert.Equal(t, []string{"menu.pdf 2"}, f.list(owner, id))
}

func TestAListIsOnlyForTheWorkspaceThatHadTheDomain(t *testing.T) {
	f := newFixture(t)
	id := f.verify(owner)
	claim, err := f.opts.Domains.Add(t.Context(), rival, host)
	require.NoError(t, err)
	f.visit(host, "private")
	assert.Equal(t, []string{"private 1"}, f.list(owner, id))

	assert.Empty(t, f.list(rival, claim.ID), "a claim that is not verified")
	_, err = f.List(t.Context(), owner, domain.DefaultID)
	assert.Equal(t, fault.Forbidden, fault.CodeOf(err))

	done, err := f.EraseWorkspace(t.Context(), owner.Workspace)
	require.NoError(t, err)
	assert.True(t, done)
	assert.Empty(t, f.list(owner, id))
}

func TestAFloodOfGuessesIsBoundedAndHidesNoPopularCode(t *testing.T) {
	f := newFixture(t)
	id := f.verify(owner)
	f.visit(host, "quiet")
	for i := range 5*maxPending - 1000 {
		if f.visit("short.example.com", fmt.Sprint("guess", i)); i%1000 == 0 {
			f.visit("short.example.com", "sale")
		}
		require.LessOrEqual(t, f.pending.size, maxPending)
	}

	codes, err := f.List(t.Context(), admin, domain.DefaultID)
	require.NoError(t, err)
	require.Len(t, codes, maxListed)
	assert.Equal(t, "sale", codes[0].Code)
	assert.InDelta(t, 46, codes[0].Visits, 3)
	assert.Equal(t, []string{"quiet 1"}, f.list(owner, id), "another domain loses nothing")
	stored, err := mongodb.FindOne[document](t.Context(), f.sites, map[string]string{"_id": site{}.id()}, nil)
	require.NoError(t, err)
	assert.Len(t, stored.Codes, keptMostVisited+keptNewest)
}

func TestServersAddTheirCountsTogether(t *testing.T) {
	f := newFixture(t)
	linktest.Simultaneously(8, func(int) {
		server := New(f.opts)
		server.Note(&domain.Site{}, "sale")
		assert.NoError(t, server.store(t.Context(), site{}))
	})
	assert.Equal(t, []string{"sale 8"}, f.list(admin, domain.DefaultID))
}
