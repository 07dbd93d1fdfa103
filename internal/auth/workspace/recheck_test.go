package workspace_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/workspace"
)

func TestTheAdminKeysWorkEndsWithEachReplacement(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	admin := s.admin()
	for name, replace := range map[string]func() error{
		"by the command": func() error { return errOf(workspace.ReplaceAdminKey(ctx, s.options.DB, s.clock.Now())) },
		"before the migration": func() error {
			s.options.Audit.Record(ctx, auth.Caller{}, audit.Event{Action: "key.replaced"})
			return workspace.Schema.Steps[1].Run(ctx, s.options.DB)
		},
	} {
		started := s.clock.Now()
		s.clock.Advance(time.Second)
		require.NoError(t, errOf(s.another().EnsureAdminKey(ctx, workspace.NewKey())))
		require.NoError(t, s.Recheck(ctx, admin.Workspace, admin.ID, started, admin.Scopes...), "a restart replaces nothing")

		require.NoError(t, replace())
		assert.ErrorIs(t, s.Recheck(ctx, admin.Workspace, admin.ID, started, auth.ReadLinks), auth.ErrLapsed, name)
	}
}

func TestWorkNeedsOnlyItsOwnScopesAndAWorkspaceThatIsNotSuspended(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner := s.signUp("owner", "")
	deputy := s.signUp("deputy", s.invite(owner.Caller, workspace.Owner))
	recheck := func(scope auth.Scope) error {
		return s.Recheck(ctx, owner.Workspace, deputy.ID, s.clock.Now(), scope)
	}

	require.NoError(t, errOf(s.SetRole(ctx, owner.Caller, deputy.User, workspace.Editor)))
	assert.NoError(t, recheck(auth.ChangeLinks))
	assert.ErrorIs(t, recheck(auth.Manage), auth.ErrLapsed)
	require.NoError(t, errOf(s.SuspendWorkspace(ctx, s.admin(), owner.Workspace, true)))
	assert.ErrorIs(t, recheck(auth.ChangeLinks), auth.ErrSuspended)
}

func TestTheMigrationFindsWhichKeyMadeWhich(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	first, secret := s.key(s.admin(), auth.Manage)
	_, secret = s.key(s.as(secret), auth.Manage)
	_, secret = s.key(s.as(secret), auth.Manage)
	require.NoError(t, errOf(s.options.DB.Collection("apiKeys").UpdateMany(ctx, bson.M{}, bson.M{"$unset": bson.M{"ancestors": ""}})))

	require.NoError(t, workspace.Schema.Steps[2].Run(ctx, s.options.DB))
	require.NoError(t, errOf(s.RevokeKey(ctx, s.admin(), first.ID)))
	assert.ErrorContains(t, s.try(secret, ""), "revoked")
}
