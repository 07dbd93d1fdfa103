package workspace_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/workspace"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
)

func TestAUserActsInTheWorkspaceThatTheyName(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner, outsider := s.signUp("owner", ""), s.signUp("outsider", "")
	s.clock.Advance(time.Second)
	second, err := s.CreateWorkspace(ctx, owner.Caller, "  $Shop.名前 ")
	require.NoError(t, err)
	assert.Equal(t, "$Shop.名前", second.Name)

	assert.Equal(t, owner.Workspace, s.as(owner.token).Workspace, "the first one is the default")
	inSecond := s.in(second.ID, owner.token)
	assert.Equal(t, second.ID, inSecond.Workspace)
	assert.Equal(t, address, inSecond.Address)
	assert.NotEmpty(t, inSecond.Session)
	assertFault(t, s.try(outsider.token, second.ID), fault.Forbidden, "")
	assert.Equal(t, s.try(outsider.token, "missing"), s.try(outsider.token, second.ID))
	assertFault(t, s.try(configuredKey, second.ID), fault.Forbidden, "")

	renamed, err := s.RenameWorkspace(ctx, inSecond, "Store")
	require.NoError(t, err)
	mine, err := s.Workspaces(ctx, owner.Caller, all)
	require.NoError(t, err)
	require.Len(t, mine.Items, 2)
	assert.Equal(t, workspace.Membership{Workspace: renamed, Role: workspace.Owner}, mine.Items[0])
	assert.Equal(t, []audit.Action{"workspace.created", "workspace.renamed"}, s.logOf(inSecond))

	for name, code := range map[string]fault.Code{" ": fault.Invalid, "a\nb": fault.Invalid, "\xff": fault.Invalid, strings.Repeat("é", 101): fault.LimitExceeded} {
		assertFault(t, errOf(s.CreateWorkspace(ctx, owner.Caller, name)), code, "name")
		assertFault(t, errOf(s.RenameWorkspace(ctx, owner.Caller, name)), code, "name")
	}
	assertFault(t, errOf(s.CreateWorkspace(ctx, s.admin(), "Keyed")), fault.Forbidden, "")
	assertFault(t, errOf(s.Current(ctx, unauthenticated)), fault.Unauthenticated, "")
}

func TestAUserCannotCreateWorkspacesWithoutEnd(t *testing.T) {
	t.Parallel()
	s := install(t)
	owner := s.signUp("owner", "")
	for range 99 {
		require.NoError(t, errOf(s.CreateWorkspace(t.Context(), owner.Caller, "More")))
	}
	assertFault(t, errOf(s.CreateWorkspace(t.Context(), owner.Caller, "More")), fault.LimitExceeded, "")
}

func TestOnlyAnOwnerManagesAndOnlyTheirOwnWorkspace(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner, outsider := s.signUp("owner", ""), s.signUp("outsider", "")
	editor, viewer := s.signUp("editor", s.invite(owner.Caller, workspace.Editor)), s.signUp("viewer", s.invite(owner.Caller, workspace.Viewer))
	assert.Equal(t, auth.AllScopes(), owner.Scopes)
	assert.Equal(t, []auth.Scope{auth.CreateLinks, auth.ReadLinks, auth.ChangeLinks, auth.ReadStats}, editor.Scopes)
	assert.Equal(t, []auth.Scope{auth.ReadLinks, auth.ReadStats}, viewer.Scopes)
	key, _ := s.key(owner.Caller, auth.ReadLinks)
	invitation, _, err := s.Invite(ctx, owner.Caller, workspace.Viewer, "")
	require.NoError(t, err)

	byID := func(c auth.Caller) []error {
		return []error{
			errOf(s.SetRole(ctx, c, viewer.User, workspace.Owner)), s.RemoveMember(ctx, c, viewer.User),
			s.RevokeInvitation(ctx, c, invitation.ID),
		}
	}
	for code, c := range map[fault.Code]auth.Caller{fault.Unauthenticated: unauthenticated, fault.Forbidden: editor.Caller} {
		_, _, inviteErr := s.Invite(ctx, c, workspace.Viewer, "")
		for _, err := range append(byID(c), inviteErr, errOf(s.RenameWorkspace(ctx, c, "Mine")),
			errOf(s.Members(ctx, c, all)), errOf(s.Invitations(ctx, c, all))) {
			assertFault(t, err, code, "")
		}
	}
	_, _, err = s.CreateKey(ctx, viewer.Caller, workspace.KeyInput{})
	assertFault(t, err, fault.Forbidden, "")
	for _, err := range append(byID(outsider.Caller), errOf(s.RevokeKey(ctx, outsider.Caller, key.ID)), errOf(s.RevokeKey(ctx, editor.Caller, key.ID))) {
		assert.Equal(t, fault.NotFound, fault.CodeOf(err))
	}

	members, err := s.Members(ctx, owner.Caller, all)
	require.NoError(t, err)
	roles := map[string]workspace.Role{}
	for _, member := range members.Items {
		roles[member.User.Email] = member.Role
	}
	assert.Equal(t, map[string]workspace.Role{"owner@example.com": "owner", "editor@example.com": "editor", "viewer@example.com": "viewer"}, roles)
	assertFault(t, errOf(s.SetRole(ctx, owner.Caller, viewer.User, "admin")), fault.Invalid, "role")
}

func TestRemovalReachesEveryServerAndTakesKeysAndInvitationsAlong(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	other, owner := s.another(), s.signUp("owner", "")
	partner := s.signUp("partner", s.invite(owner.Caller, workspace.Owner))
	_, secret := s.key(partner.Caller, auth.AllScopes()...)
	keyCaller := other.as(secret)
	_, child := s.key(keyCaller, auth.ReadLinks)
	wayBack := s.invite(keyCaller, workspace.Owner)
	other.in(owner.Workspace, partner.token)

	require.NoError(t, s.RemoveMember(ctx, owner.Caller, partner.User))

	assertFault(t, s.try(partner.token, owner.Workspace), fault.Forbidden, "")
	assertFault(t, errOf(other.SetRole(ctx, partner.Caller, owner.User, workspace.Viewer)), fault.Forbidden, "")
	assertFault(t, errOf(other.RenameWorkspace(ctx, keyCaller, "Mine")), fault.Unauthenticated, "")
	testenv.Eventually(t, "the other server refuses them", func() bool {
		return other.try(partner.token, owner.Workspace) != nil && other.try(secret, "") != nil
	})
	homeless := s.as(partner.token)
	assert.Empty(t, homeless.Workspace)
	assert.Empty(t, homeless.Scopes)
	assertFault(t, errOf(s.AcceptInvitation(ctx, homeless, wayBack)), fault.Invalid, "invitation")

	require.NoError(t, errOf(s.AcceptInvitation(ctx, homeless, s.invite(owner.Caller, workspace.Owner))))
	assert.ErrorContains(t, s.try(secret, ""), "revoked", "joining again revives no key")
	assert.ErrorContains(t, s.try(child, ""), "revoked")
	assert.Contains(t, s.logOf(owner.Caller), audit.Action("member.removed"))
}

func TestADemotedOwnersKeysLoseWhatTheyLose(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner := s.signUp("owner", "")
	partner := s.signUp("partner", s.invite(owner.Caller, workspace.Owner))
	_, secret := s.key(partner.Caller, auth.CreateLinks, auth.ReadLinks, auth.Manage)
	wayBack := s.invite(partner.Caller, workspace.Owner)

	member, err := s.SetRole(ctx, owner.Caller, partner.User, workspace.Viewer)
	require.NoError(t, err)

	assert.Equal(t, workspace.Viewer, member.Role)
	assert.Equal(t, []auth.Scope{auth.ReadLinks}, s.as(secret).Scopes)
	assertFault(t, errOf(s.SetRole(ctx, partner.Caller, partner.User, workspace.Owner)), fault.Forbidden, "")
	assertFault(t, errOf(s.SignUp(ctx, unauthenticated, signUpOf("double", wayBack))), fault.Invalid, "invitation")
	require.NoError(t, s.Leave(ctx, s.as(partner.token)))
	assert.Equal(t, []audit.Action{
		"workspace.created", "invitation.created", "member.joined", "key.created", "invitation.created", "member.role_changed", "member.left",
	}, s.logOf(owner.Caller))
}

func TestAWorkspaceKeepsAnOwnerWhenAllLeaveAtOnce(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	first := s.signUp("owner", "")
	assert.ErrorContains(t, s.Leave(ctx, first.Caller), "needs an owner")
	assert.ErrorContains(t, s.RemoveMember(ctx, first.Caller, first.User), "needs an owner")
	assert.ErrorContains(t, errOf(s.SetRole(ctx, first.Caller, first.User, workspace.Editor)), "needs an owner")

	owners := []person{first, s.signUp("second", s.invite(first.Caller, workspace.Owner)), s.signUp("third", s.invite(first.Caller, workspace.Owner))}
	assert.Equal(t, 2, race(t, 3, fault.Invalid, func(i int) error { return s.Leave(ctx, owners[i].Caller) }))
}

func TestTheFirstAdminOwnsTheDefaultWorkspaceUntilTheyHandItOver(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	admin, _, err := s.options.Users.EnsureAdmin(ctx, "admin@example.com", goodPassword)
	require.NoError(t, err)
	require.Equal(t, 3, race(t, 3, "", func(int) error { return s.AdoptAdmin(ctx, admin.ID) }))
	session, err := s.options.Users.StartSession(ctx, unauthenticated, admin.ID)
	require.NoError(t, err)

	caller := s.as(session.AccessToken)
	assert.Equal(t, s.admin().Workspace, caller.Workspace)
	assert.Equal(t, s.admin().Scopes, caller.Scopes)
	assert.Equal(t, auth.Quota{Account: "workspace:" + string(caller.Workspace)}, caller.Quota)
	assert.False(t, s.signUp("heir", s.invite(caller, workspace.Owner)).Has(auth.Admin))

	require.NoError(t, s.Leave(ctx, caller))
	require.NoError(t, s.AdoptAdmin(ctx, admin.ID))
	assert.Equal(t, []auth.Scope{auth.Admin}, s.as(session.AccessToken).Scopes)
}
