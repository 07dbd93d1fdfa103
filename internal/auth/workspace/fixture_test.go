package workspace_test

import (
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ratelimit"
	"hopline/internal/platform/wake"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	goodPassword   = "a long and unusual phrase"
	trashRetention = 10 * time.Minute
)

var (
	configuredKey   = strings.Repeat("k", 32)
	address         = netip.MustParseAddr("192.0.2.1")
	unauthenticated = auth.Caller{Address: address}
	all             = paging.Request{First: paging.MaxSize}
)

// server is one process of an installation.
type server struct {
	*workspace.Service

	t       *testing.T
	options workspace.Options
	clock   *testenv.Clock
}

// install starts the first server of a new installation, with sign-up open.
func install(t *testing.T, changes ...func(*workspace.Options)) *server {
	t.Helper()
	db := testenv.MigratedMongo(t, workspace.Schema, audit.Schema, user.Schema)
	// MongoDB deletes expired invitations by its own clock.
	clock := testenv.NewClock(time.Now().UTC().Truncate(time.Second))
	unstarted := server{t: t, clock: clock, options: workspace.Options{
		DB: db, AdminKey: configuredKey, BaseURL: "https://example.com/s", OpenSignUp: true, TrashRetention: trashRetention,
		Quotas: workspace.Quotas{Anonymous: 10, Registered: 100, Premium: 1000}, Logger: testenv.Logger(t), Now: clock.Now,
	}}
	return unstarted.another(changes...)
}

// another starts a further server, which shares only the database and the clock.
func (s *server) another(changes ...func(*workspace.Options)) *server {
	s.t.Helper()
	o := s.options
	for _, change := range changes {
		change(&o)
	}
	o.Audit = audit.New(o.DB, o.Logger, o.Now)
	var err error
	o.Users, err = user.Open(s.t.Context(), user.Options{
		DB: o.DB, Hasher: password.New(password.Cheap), Limiter: ratelimit.New(o.DB, nil, o.Now, o.Logger), Now: o.Now, Logger: o.Logger,
		Audit: o.Audit,
	})
	require.NoError(s.t, err)
	service, err := workspace.Open(s.t.Context(), o)
	require.NoError(s.t, err)
	return &server{Service: service, t: s.t, options: o, clock: s.clock}
}

func closed(o *workspace.Options)       { o.OpenSignUp = false }
func generatedKey(o *workspace.Options) { o.AdminKey = "" }

func (s *server) watch() *server {
	var watching sync.WaitGroup
	watching.Go(func() { s.Watch(s.t.Context(), new(wake.Stream)) })
	s.t.Cleanup(watching.Wait)
	return s
}

func (s *server) try(token string, workspace auth.WorkspaceID) error {
	_, err := s.Authenticate(s.t.Context(), token, workspace, address)
	return err
}

func (s *server) in(workspace auth.WorkspaceID, token string) auth.Caller {
	s.t.Helper()
	caller, err := s.Authenticate(s.t.Context(), token, workspace, address)
	require.NoError(s.t, err)
	return caller
}

func (s *server) as(token string) auth.Caller {
	s.t.Helper()
	return s.in("", token)
}

func (s *server) admin() auth.Caller { return s.as(configuredKey) }

// person is a signed-in user, with the rights that they had at sign-up.
type person struct {
	auth.Caller

	token string
}

func signUpOf(name, invitation string) workspace.SignUpInput {
	return workspace.SignUpInput{Email: name + "@example.com", Password: goodPassword, Invitation: invitation}
}

func (s *server) signUp(name, invitation string) person {
	s.t.Helper()
	session, err := s.SignUp(s.t.Context(), unauthenticated, signUpOf(name, invitation))
	require.NoError(s.t, err)
	return person{s.as(session.AccessToken), session.AccessToken}
}

// invite returns the token of a new invitation.
func (s *server) invite(by auth.Caller, role workspace.Role) string {
	s.t.Helper()
	_, link, err := s.Invite(s.t.Context(), by, role, "")
	require.NoError(s.t, err)
	token, ok := strings.CutPrefix(link, "https://example.com/s/app/invite#")
	require.True(s.t, ok, link)
	return token
}

func (s *server) key(by auth.Caller, scopes ...auth.Scope) (workspace.Key, string) {
	s.t.Helper()
	key, secret, err := s.CreateKey(s.t.Context(), by, workspace.KeyInput{Name: "Partner", Scopes: scopes})
	require.NoError(s.t, err)
	return key, secret
}

// actions returns a log's actions, oldest first.
func actions(t *testing.T, page paging.Page[audit.Entry], err error) []audit.Action {
	t.Helper()
	require.NoError(t, err)
	var found []audit.Action
	for i := range page.Items {
		found = append(found, page.Items[len(page.Items)-1-i].Action)
	}
	return found
}

func (s *server) logOf(caller auth.Caller) []audit.Action {
	page, err := s.options.Audit.OfWorkspace(s.t.Context(), caller, all)
	return actions(s.t, page, err)
}

func assertFault(t *testing.T, err error, code fault.Code, field string) {
	t.Helper()
	if assert.Equal(t, code, fault.CodeOf(err), err) {
		assert.Equal(t, field, fault.All(err)[0].Field, err)
	}
}

func assertNotStored(t *testing.T, db *mongo.Database, secret string) {
	t.Helper()
	names, err := db.ListCollectionNames(t.Context(), bson.M{})
	require.NoError(t, err)
	for _, name := range names {
		documents, err := mongodb.FindAll[bson.Raw](t.Context(), db.Collection(name), bson.M{})
		require.NoError(t, err)
		for _, document := range documents {
			assert.NotContains(t, string(document), secret, name)
		}
	}
}

// race runs try n times at once, and returns how many succeeded. The others must fail with code.
func race(t *testing.T, n int, code fault.Code, try func(i int) error) int {
	t.Helper()
	errs := make([]error, n)
	var racing sync.WaitGroup
	for i := range n {
		racing.Go(func() { errs[i] = try(i) })
	}
	racing.Wait()
	for _, err := range errs {
		if err != nil {
			assert.Equal(t, code, fault.CodeOf(err), err)
			n--
		}
	}
	return n
}

// errOf drops a call's result.
func errOf[T any](_ T, err error) error { return err }
