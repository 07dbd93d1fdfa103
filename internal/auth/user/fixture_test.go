package user

import (
	"context"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/ratelimit"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	ownerEmail  = "owner@example.com"
	oldPassword = "the first password"
	newPassword = "the second password"
)

var (
	unauthenticated = from(1)
	admin           = auth.Caller{ID: "admin", Scopes: []auth.Scope{auth.Admin}}
)

// from returns nobody, at the nth address of a range that is kept for examples.
func from(n int) auth.Caller {
	return auth.Caller{Address: netip.AddrFrom4([4]byte{192, 0, 2, byte(n)})}
}

// fixture is one server.
type fixture struct {
	*Users

	t     *testing.T
	ctx   context.Context
	opts  Options
	clock *testenv.Clock
}

// newFixture counts attempts in the process, where the clock can end a window.
func newFixture(t *testing.T, changes ...func(*Options)) *fixture {
	t.Helper()
	t.Parallel()
	// MongoDB removes expired sessions by the real time.
	clock, logger := testenv.NewClock(time.Now()), testenv.Logger(t)
	f := &fixture{t: t, ctx: t.Context(), clock: clock, opts: Options{
		DB: testenv.Mongo(t), Hasher: password.New(password.Cheap), Limiter: ratelimit.New(nil, nil, clock.Now, logger),
		BaseURL: "https://example.com/shorts/", Now: clock.Now, Logger: logger,
	}}
	f.opts.Audit = audit.New(f.opts.DB, logger, clock.Now)
	require.NoError(t, Schema.Steps[0].Run(f.ctx, f.opts.DB))
	return f.another(changes...)
}

// another starts a further server on the same database.
func (f *fixture) another(changes ...func(*Options)) *fixture {
	f.t.Helper()
	next := *f
	for _, change := range changes {
		change(&next.opts)
	}
	var err error
	next.Users, err = Open(f.ctx, next.opts)
	require.NoError(f.t, err)
	return &next
}

func (f *fixture) create(email string) User {
	f.t.Helper()
	created, err := f.Create(f.ctx, unauthenticated, Input{Email: email, Password: oldPassword})
	require.NoError(f.t, err)
	return created
}

func (f *fixture) signIn(password string) Session {
	f.t.Helper()
	session, err := f.SignIn(f.ctx, unauthenticated, ownerEmail, password, "")
	require.NoError(f.t, err)
	return session
}

// signedUp makes the owner and signs them in.
func (f *fixture) signedUp() Session {
	f.t.Helper()
	session, err := f.StartSession(f.ctx, unauthenticated, f.create(ownerEmail).ID)
	require.NoError(f.t, err)
	return session
}

func (f *fixture) callerOf(session Session) auth.Caller {
	f.t.Helper()
	who, err := f.Verify(f.ctx, session.AccessToken)
	require.NoError(f.t, err)
	return auth.Caller{ID: string(who.User.ID), User: who.User.ID, Session: who.Session, Address: unauthenticated.Address}
}

// try returns the code of a sign-in's fault, which is empty if it works.
func (f *fixture) try(caller auth.Caller, email, password string) fault.Code {
	return codeOf(f.SignIn(f.ctx, caller, email, password, ""))
}

func (f *fixture) assertEnded(session Session) {
	f.t.Helper()
	assert.Equal(f.t, fault.Unauthenticated, codeOf(f.Verify(f.ctx, session.AccessToken)), "the access token")
	assert.Equal(f.t, fault.Unauthenticated, codeOf(f.Refresh(f.ctx, session.RefreshToken)), "the refresh token")
}

// stored returns all that the package keeps, as text.
func (f *fixture) stored() string {
	f.t.Helper()
	var all []byte
	for _, name := range []string{users, claims, sessions} {
		found, err := mongodb.FindAll[bson.Raw](f.ctx, f.opts.DB.Collection(name), bson.M{})
		require.NoError(f.t, err)
		for _, document := range found {
			all = append(all, document...)
		}
	}
	return string(all)
}

func codeOf[T any](_ T, err error) fault.Code { return fault.CodeOf(err) }

// together makes n calls at once, and counts their outcomes.
func together(n int, call func(i int) fault.Code) map[fault.Code]int {
	codes := make([]fault.Code, n)
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() { codes[i] = call(i) })
	}
	running.Wait()
	counts := map[fault.Code]int{}
	for _, code := range codes {
		counts[code]++
	}
	return counts
}
