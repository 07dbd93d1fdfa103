package workspace_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
)

func TestNoOwnerIsAnAdmin(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner := s.signUp("owner", s.invite(s.admin(), workspace.Owner)).Caller
	for _, err := range []error{
		errOf(s.AllWorkspaces(ctx, owner, all)),
		errOf(s.SuspendWorkspace(ctx, owner, owner.Workspace, false)),
		errOf(s.SetWorkspacePlan(ctx, owner, owner.Workspace, user.Premium, nil)),
		errOf(s.SuspendUser(ctx, owner, owner.User, false)),
		errOf(s.SetUserPlan(ctx, owner, owner.User, user.Premium)),
	} {
		assertFault(t, err, fault.Forbidden, "")
	}
}

func TestASuspendedWorkspaceStopsOnEveryServerUntilReinstated(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	other, owner := s.another().watch(), s.signUp("owner", "")
	_, secret := s.key(owner.Caller, auth.ReadLinks)
	token := s.invite(owner.Caller, workspace.Viewer)

	workspace, err := s.SuspendWorkspace(ctx, s.admin(), owner.Workspace, true)
	require.NoError(t, err)

	assert.True(t, workspace.Suspended)
	assert.True(t, s.Suspended(owner.Workspace))
	assert.False(t, s.Suspended(s.admin().Workspace))
	assert.True(t, s.another().Suspended(owner.Workspace), "a server knows from its start")
	testenv.Eventually(t, "the other server knows", func() bool { return other.Suspended(owner.Workspace) })
	for _, err := range []error{
		s.try(secret, ""), s.as(owner.token).Require(auth.ReadLinks),
		errOf(s.RenameWorkspace(ctx, owner.Caller, "New")), errOf(s.SignUp(ctx, unauthenticated, signUpOf("guest", token))),
	} {
		assert.ErrorIs(t, err, auth.ErrSuspended)
	}

	require.NoError(t, errOf(s.SuspendWorkspace(ctx, s.admin(), owner.Workspace, false)))
	testenv.Eventually(t, "the other server knows", func() bool { return !other.Suspended(owner.Workspace) })
	assert.NoError(t, s.try(secret, ""))
	assert.Subset(t, s.logOf(owner.Caller), []audit.Action{"workspace.suspended", "workspace.reinstated"})
	assertFault(t, errOf(s.SuspendWorkspace(ctx, s.admin(), "missing", true)), fault.NotFound, "id")
	assertFault(t, errOf(s.SuspendWorkspace(ctx, s.admin(), s.admin().Workspace, true)), fault.Invalid, "id")
}

func TestASuspendedUserHasNoTokenKeyOrInvitation(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner := s.signUp("owner", "")
	_, secret := s.key(owner.Caller, auth.ReadLinks)
	token := s.invite(owner.Caller, workspace.Owner)
	s.as(secret)

	require.NoError(t, errOf(s.SuspendUser(ctx, s.admin(), owner.User, true)))

	assert.Error(t, s.try(owner.token, ""))
	assertFault(t, s.try(secret, ""), fault.Forbidden, "")
	assertFault(t, errOf(s.SignUp(ctx, unauthenticated, signUpOf("double", token))), fault.Invalid, "invitation")
	assert.False(t, s.Suspended(owner.Workspace))

	require.NoError(t, errOf(s.SuspendUser(ctx, s.admin(), owner.User, false)))
	assert.NoError(t, s.try(secret, ""))
	page, err := s.options.Audit.OfInstallation(ctx, s.admin(), all)
	assert.Equal(t, []audit.Action{"user.signed_up", "user.suspended", "user.reinstated"}, actions(t, page, err))
}

func TestMoreWorkspacesAndKeysBuyNoMoreLinks(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner := s.signUp("owner", "")
	second, err := s.CreateWorkspace(ctx, owner.Caller, "Second")
	require.NoError(t, err)
	_, parent := s.key(s.in(second.ID, owner.token), auth.AllScopes()...)
	_, child := s.key(s.as(parent), auth.CreateLinks)

	assert.Equal(t, registered(owner.ID, true), owner.Quota)
	assert.Equal(t, owner.Quota, s.as(child).Quota)
	assert.True(t, s.signUp("double", s.invite(owner.Caller, workspace.Editor)).Quota.ByAddress)
	assert.True(t, s.another(closed).as(child).Quota.ByAddress, "closing sign-up vouches for nobody")

	require.NoError(t, errOf(s.SetUserPlan(ctx, s.admin(), owner.User, user.Premium)))
	assert.Equal(t, auth.Quota{Account: owner.ID, LinksPerHour: 1000, EditsPerHour: 200_000, FileBytes: 25 << 30, Subscriptions: 1000}, s.as(child).Quota)
	require.NoError(t, errOf(s.SetUserPlan(ctx, s.admin(), owner.User, user.Unlimited)))
	assert.Equal(t, auth.Quota{Account: owner.ID}, s.as(owner.token).Quota)
}

func registered(account string, byAddress bool) auth.Quota {
	return auth.Quota{Account: account, ByAddress: byAddress, LinksPerHour: 100, EditsPerHour: 20_000, FileBytes: 5 << 30, Subscriptions: 200}
}

func TestInvitingOneselfBuysNoLinksWhereSignUpIsClosed(t *testing.T) {
	t.Parallel()
	s, ctx := install(t, closed, func(o *workspace.Options) { o.OpenWorkspaces = true }), t.Context()
	inOwnWorkspace := func(p person) auth.Caller {
		own, err := s.CreateWorkspace(ctx, p.Caller, "Own")
		require.NoError(t, err)
		return s.in(own.ID, p.token)
	}
	guest := s.signUp("guest", s.invite(s.admin(), workspace.Viewer))
	require.NoError(t, s.Leave(ctx, guest.Caller))
	invited := inOwnWorkspace(guest)
	assert.Equal(t, registered(invited.ID, false), invited.Quota)

	double := inOwnWorkspace(s.signUp("double", s.invite(invited, workspace.Editor)))
	assert.Equal(t, registered(double.ID, true), double.Quota)
	_, key := s.key(double, auth.CreateLinks)
	assert.Equal(t, double.Quota, s.as(key).Quota)

	admin, _, err := s.options.Users.EnsureAdmin(ctx, "admin@example.com", goodPassword)
	require.NoError(t, err)
	team, err := s.CreateWorkspace(ctx, auth.Caller{ID: "user:" + string(admin.ID), User: admin.ID}, "Team")
	require.NoError(t, err)
	session, err := s.options.Users.StartSession(ctx, unauthenticated, admin.ID)
	require.NoError(t, err)
	require.NoError(t, errOf(s.AcceptInvitation(ctx, double, s.invite(s.in(team.ID, session.AccessToken), workspace.Viewer))))
	assert.False(t, s.as(key).Quota.ByAddress, "an admin's invitation vouches for them")
}

func TestWorkForAUserWhoHasLeftCountsAgainstTheWorkspace(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner := s.signUp("owner", "")
	editor := s.signUp("editor", s.invite(owner.Caller, workspace.Editor))
	accountOf := func() string {
		quota, err := s.QuotaOf(ctx, owner.Workspace, editor.User)
		require.NoError(t, err)
		return quota.Account
	}
	assert.Equal(t, editor.ID, accountOf())
	require.NoError(t, s.Leave(ctx, editor.Caller))
	assert.Equal(t, "workspace:"+string(owner.Workspace), accountOf())
}

func TestAWorkspacesOwnQuotaIsSharedAndComesFirst(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner := s.signUp("owner", "")
	editor := s.signUp("editor", s.invite(owner.Caller, workspace.Editor))
	set := func(plan user.Plan, linksPerHour *int) error {
		return errOf(s.SetWorkspacePlan(ctx, s.admin(), owner.Workspace, plan, linksPerHour))
	}

	require.NoError(t, set(user.Premium, nil))
	assert.Equal(t, 1000, s.as(owner.token).Quota.LinksPerHour)
	assert.Equal(t, s.as(owner.token).Quota, s.as(editor.token).Quota)
	require.NoError(t, set(user.Unlimited, new(7)))
	assert.Equal(t, 7, s.as(owner.token).Quota.LinksPerHour)
	require.NoError(t, set(user.Unlimited, nil))
	assert.Equal(t, auth.Quota{Account: "workspace:" + string(owner.Workspace)}, s.as(owner.token).Quota)
	require.NoError(t, set("", nil))
	assert.Equal(t, editor.Quota, s.as(editor.token).Quota)

	assertFault(t, set("gold", nil), fault.Invalid, "plan")
	assertFault(t, set("", new(0)), fault.Invalid, "linksPerHour")
	assertFault(t, errOf(s.SetWorkspacePlan(ctx, s.admin(), s.admin().Workspace, user.Premium, nil)), fault.Invalid, "id")
}

func TestAnonymousLinksGoWhereOnlyAdminsLook(t *testing.T) {
	t.Parallel()
	off := install(t)
	assertFault(t, errOf(off.Anonymous(address)), fault.Forbidden, "")
	s := off.another(func(o *workspace.Options) { o.Anonymous = true })

	caller, err := s.Anonymous(address)
	require.NoError(t, err)
	assert.True(t, caller.Anonymous)
	assert.Equal(t, []auth.Scope{auth.CreateLinks}, caller.Scopes)
	assert.Equal(t, auth.Quota{LinksPerHour: 10, ByAddress: true}, caller.Quota)

	overseer := []auth.Scope{auth.ReadLinks, auth.ChangeLinks, auth.ReadStats, auth.Admin}
	assert.Equal(t, overseer, s.in(caller.Workspace, configuredKey).Scopes)
	admin, _, err := s.options.Users.EnsureAdmin(t.Context(), "admin@example.com", goodPassword)
	require.NoError(t, err)
	session, err := s.options.Users.StartSession(t.Context(), unauthenticated, admin.ID)
	require.NoError(t, err)
	assert.Equal(t, overseer, s.in(caller.Workspace, session.AccessToken).Scopes)
	assertFault(t, s.try(s.signUp("owner", "").token, caller.Workspace), fault.Forbidden, "")

	require.NoError(t, errOf(s.SuspendWorkspace(t.Context(), s.admin(), caller.Workspace, true)))
	assertFault(t, errOf(s.Anonymous(address)), fault.Forbidden, "")
}
