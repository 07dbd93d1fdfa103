package workspace_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/workspace"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

func TestAKeyIsShownOnceAndActsWithItsScopesUntilRevoked(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	other, owner := s.another(), s.signUp("owner", "")
	key, secret := s.key(owner.Caller, auth.ReadStats, auth.CreateLinks, auth.ReadStats)
	assert.True(t, strings.HasPrefix(secret, key.Hint))
	assertNotStored(t, s.options.DB, secret[len(key.Hint):])
	listed, err := s.Keys(ctx, owner.Caller, "", all)
	require.NoError(t, err)
	assert.Equal(t, []workspace.Key{key}, listed.Items)

	caller := other.as(secret)
	assert.Equal(t, []auth.Scope{auth.CreateLinks, auth.ReadStats}, caller.Scopes)
	assert.Equal(t, owner.Workspace, caller.Workspace)
	assert.Empty(t, caller.User)
	assert.NoError(t, s.try(secret, owner.Workspace))
	assertFault(t, s.try(secret, s.admin().Workspace), fault.Forbidden, "")

	revoked, err := s.RevokeKey(ctx, owner.Caller, key.ID)
	require.NoError(t, err)
	assertFault(t, s.try(secret, ""), fault.Unauthenticated, "")
	testenv.Eventually(t, "the other server refuses it", func() bool { return other.try(secret, "") != nil })
	s.clock.Advance(time.Minute)
	again, err := s.RevokeKey(ctx, owner.Caller, key.ID)
	require.NoError(t, err)
	assert.Equal(t, revoked, again)
	assert.Equal(t, []audit.Action{"workspace.created", "key.created", "key.revoked"}, s.logOf(owner.Caller))
}

func TestEveryMistakeInAKeyIsNamed(t *testing.T) {
	t.Parallel()
	s := install(t)
	for _, scopes := range [][]auth.Scope{nil, {"links:everything"}, {auth.ReadLinks, auth.Admin}} {
		_, _, err := s.CreateKey(t.Context(), s.admin(), workspace.KeyInput{Scopes: scopes, ExpiresAt: new(s.clock.Now())})
		var fields []string
		for _, problem := range fault.All(err) {
			fields = append(fields, problem.Field)
		}
		assert.Equal(t, []string{"name", "scopes", "expiresAt"}, fields)
	}
}

func TestAKeyGrantsNoMoreScopeOrTimeThanItHas(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	viewer, expiry := s.signUp("viewer", s.invite(s.admin(), workspace.Viewer)), s.clock.Now().Add(time.Hour)
	scopes := []auth.Scope{auth.ReadLinks, auth.ReadStats, auth.Manage}
	parent, secret, err := s.CreateKey(ctx, s.admin(), workspace.KeyInput{Name: "Manager", Scopes: scopes, ExpiresAt: &expiry})
	require.NoError(t, err)
	manager := s.as(secret)
	assert.False(t, manager.Has(auth.Admin))

	_, _, err = s.CreateKey(ctx, manager, workspace.KeyInput{Name: "Wider", Scopes: []auth.Scope{auth.CreateLinks}})
	assertFault(t, err, fault.Invalid, "scopes")
	_, _, err = s.CreateKey(ctx, manager, workspace.KeyInput{Name: "Longer", Scopes: scopes, ExpiresAt: new(expiry.Add(time.Second))})
	assertFault(t, err, fault.Invalid, "expiresAt")
	_, _, err = s.Invite(ctx, manager, workspace.Editor, "")
	assertFault(t, err, fault.Invalid, "role")
	assertFault(t, errOf(s.SetRole(ctx, manager, viewer.User, workspace.Owner)), fault.Invalid, "role")

	_, child := s.key(manager, auth.ReadLinks)
	require.NoError(t, s.try(child, ""))
	start := s.clock.Now()
	s.clock.Set(expiry)
	assert.ErrorContains(t, s.try(child, ""), "expired")

	s.clock.Set(start)
	token := s.invite(manager, workspace.Viewer)
	require.NoError(t, errOf(s.RevokeKey(ctx, s.admin(), parent.ID)))
	assertFault(t, errOf(s.SignUp(ctx, unauthenticated, signUpOf("guest", token))), fault.Invalid, "invitation")
	assert.ErrorContains(t, s.try(child, ""), "revoked")
}

func TestLastUseIsWrittenAtMostOnceAMinute(t *testing.T) {
	t.Parallel()
	s := install(t)
	_, secret := s.key(s.admin(), auth.ReadLinks)
	first := s.clock.Now()
	useAfter := func(d time.Duration) time.Time {
		s.clock.Set(first.Add(d))
		s.another().as(secret)
		keys, err := s.Keys(t.Context(), s.admin(), "", all)
		require.NoError(t, err)
		return *keys.Items[0].LastUsedAt
	}
	assert.Equal(t, first, useAfter(0))
	assert.Equal(t, first, useAfter(59*time.Second))
	assert.Equal(t, first.Add(time.Minute), useAfter(time.Minute))
}

func TestABusyKeyIsSeldomReadAndAnOutageIsNoRefusal(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	monitor := &event.CommandMonitor{Started: func(context.Context, *event.CommandStartedEvent) { calls.Add(1) }}
	s := install(t)
	client := testenv.Connect(t, testenv.MongoURL(t), options.Client().SetMonitor(monitor)).Client()
	counted := s.another(func(o *workspace.Options) { o.DB = client.Database(o.DB.Name()) })
	_, secret := s.key(s.signUp("owner", "").Caller, auth.CreateLinks)

	calls.Store(0)
	for range 1000 {
		counted.as(secret)
	}
	assert.Less(t, calls.Load(), int64(100))

	require.NoError(t, client.Disconnect(t.Context()))
	testenv.Eventually(t, "the key is no longer trusted", func() bool { return counted.try(secret, "") != nil })
	assert.True(t, mongodb.Unreachable(counted.try(secret, "")))
}
