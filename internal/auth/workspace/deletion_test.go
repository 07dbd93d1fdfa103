package workspace_test

import (
	"fmt"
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

func (s *server) deleteUser(by auth.Caller, id auth.UserID) error {
	return s.DeleteUser(s.t.Context(), by, workspace.DeleteUserInput{ID: id})
}

func TestADeletedWorkspaceStopsAtOnceAndComesBackWhole(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	other, owner := s.another().watch(), s.signUp("owner", "")
	id := owner.Workspace
	editor, invitation := s.signUp("editor", s.invite(owner.Caller, workspace.Editor)), s.invite(owner.Caller, workspace.Viewer)
	_, key := s.key(owner.Caller, auth.AllScopes()...)
	assertFault(t, s.DeleteWorkspace(ctx, editor.Caller, id), fault.Forbidden, "")
	assertFault(t, s.DeleteWorkspace(ctx, s.as(key), id), fault.Forbidden, "")
	assertFault(t, s.DeleteWorkspace(ctx, s.admin(), s.admin().Workspace), fault.Invalid, "id")
	assertFault(t, s.EraseWorkspace(ctx, owner.Caller, id, ""), fault.Invalid, "id")

	require.NoError(t, s.DeleteWorkspace(ctx, owner.Caller, id))
	testenv.Eventually(t, "the other server knows", func() bool { return other.Deleted(id) })
	assertFault(t, s.try(key, ""), fault.Forbidden, "")
	assertFault(t, s.try(owner.token, id), fault.Forbidden, "")
	assert.Empty(t, s.as(editor.token).Workspace)
	assertFault(t, errOf(s.RenameWorkspace(ctx, owner.Caller, "With cached rights")), fault.Forbidden, "")
	assertFault(t, errOf(s.SignUp(ctx, unauthenticated, signUpOf("late", invitation))), fault.Invalid, "invitation")
	require.ErrorIs(t, s.Recheck(ctx, id, owner.ID, s.clock.Now()), auth.ErrLapsed)
	for who, want := range map[*person]int{&owner: 1, &editor: 0} {
		deleted, err := s.DeletedWorkspaces(ctx, who.Caller, all)
		require.NoError(t, err)
		assert.Len(t, deleted.Items, want)
		kept, err := s.Workspaces(ctx, who.Caller, all)
		require.NoError(t, err)
		assert.Empty(t, kept.Items)
	}

	require.NoError(t, errOf(s.RecoverWorkspace(ctx, s.as(owner.token), id)))
	assert.False(t, s.Deleted(id))
	assert.Equal(t, editor.Scopes, s.as(editor.token).Scopes)
	require.NoError(t, s.try(key, ""))
	require.NoError(t, s.Recheck(ctx, id, owner.ID, s.clock.Now(), auth.Manage))
}

func TestAnOwnerCannotUndoOrOutrunAnAdmin(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	abuser, deleted := s.signUp("abuser", ""), s.signUp("deleted", "")
	require.NoError(t, errOf(s.SuspendWorkspace(ctx, s.admin(), abuser.Workspace, true)))
	require.ErrorIs(t, s.DeleteWorkspace(ctx, abuser.Caller, abuser.Workspace), auth.ErrSuspended)

	require.NoError(t, s.DeleteWorkspace(ctx, deleted.Caller, deleted.Workspace))
	require.NoError(t, s.DeleteWorkspace(ctx, s.admin(), deleted.Workspace))
	require.NoError(t, s.DeleteWorkspace(ctx, deleted.Caller, deleted.Workspace), "a repeat, which does not make the deletion theirs")
	assertFault(t, errOf(s.RecoverWorkspace(ctx, deleted.Caller, deleted.Workspace)), fault.Forbidden, "")
	assertFault(t, s.EraseWorkspace(ctx, deleted.Caller, deleted.Workspace, ""), fault.Forbidden, "")

	require.NoError(t, s.DeleteWorkspace(ctx, s.admin(), abuser.Workspace))
	require.NoError(t, errOf(s.RecoverWorkspace(ctx, s.admin(), abuser.Workspace)))
	assert.True(t, s.Suspended(abuser.Workspace), "recovery lifts no suspension")
}

func TestADeletedUserStopsAtOnceAndIsNoOwnerUntilRecovered(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	leaver := s.signUp("leaver", "")
	_, key := s.key(leaver.Caller, auth.ReadLinks)
	err := s.deleteUser(leaver.Caller, leaver.User)
	assertFault(t, err, fault.Invalid, "id")
	require.ErrorContains(t, err, "last owner of “My workspace”. First make another member an owner")

	heir := s.signUp("heir", s.invite(leaver.Caller, workspace.Owner))
	assertFault(t, s.deleteUser(heir.Caller, leaver.User), fault.Forbidden, "")
	require.NoError(t, s.deleteUser(leaver.Caller, leaver.User))
	assertFault(t, s.try(leaver.token, ""), fault.Unauthenticated, "")
	assertFault(t, s.try(key, ""), fault.Forbidden, "")
	require.ErrorContains(t, errOf(s.options.Users.SignIn(ctx, unauthenticated, "leaver@example.com", goodPassword, "")), "was deleted")
	require.ErrorIs(t, s.Recheck(ctx, leaver.Workspace, leaver.ID, s.clock.Now(), auth.ReadLinks), auth.ErrLapsed)
	assertFault(t, s.Leave(ctx, heir.Caller), fault.Invalid, "")

	require.NoError(t, errOf(s.RecoverUser(ctx, s.admin(), leaver.User)))
	require.NoError(t, s.try(key, ""))
	assertFault(t, s.try(leaver.token, ""), fault.Unauthenticated, "")

	require.NoError(t, s.deleteUser(s.admin(), leaver.User))
	require.NoError(t, s.RemoveMember(ctx, heir.Caller, leaver.User))
	require.NoError(t, errOf(s.RecoverUser(ctx, s.admin(), leaver.User)))
	assertFault(t, s.try(key, ""), fault.Unauthenticated, "")
}

func TestAnOldSessionErasesNothingWithoutThePassword(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner, other := s.signUp("owner", ""), s.signUp("other", s.invite(s.admin(), workspace.Viewer))
	require.NoError(t, errOf(s.SetAdmin(ctx, s.admin(), owner.User, true)))
	admin := s.as(owner.token)
	s.clock.Advance(10 * time.Minute)
	require.NoError(t, s.DeleteWorkspace(ctx, admin, owner.Workspace))
	require.NoError(t, s.deleteUser(admin, other.User))

	assertFault(t, s.EraseWorkspace(ctx, admin, owner.Workspace, ""), fault.Invalid, "password")
	assertFault(t, s.EraseUser(ctx, admin, other.User, ""), fault.Invalid, "password")
	assertFault(t, s.DeleteUser(ctx, admin, workspace.DeleteUserInput{ID: owner.User, EraseNow: true}), fault.Invalid, "password")
	require.NoError(t, s.EraseWorkspace(ctx, admin, owner.Workspace, goodPassword))
	require.NoError(t, s.EraseUser(ctx, admin, other.User, goodPassword))
	assertFault(t, errOf(s.RecoverUser(ctx, admin, other.User)), fault.Invalid, "id")
}

func TestOwnersOrAdminsWhoAllGoAtOnceLeaveOne(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owners := []person{s.signUp("owner", "")}
	for i := range 3 {
		owners = append(owners, s.signUp(fmt.Sprint("owner", i), s.invite(owners[0].Caller, workspace.Owner)))
	}
	first, _, err := s.options.Users.EnsureAdmin(ctx, "admin@example.com", goodPassword)
	require.NoError(t, err)
	admins := []auth.UserID{first.ID}
	for _, owner := range owners {
		require.NoError(t, errOf(s.SetAdmin(ctx, s.admin(), owner.User, true)))
		admins = append(admins, owner.User)
	}
	admin := s.admin()
	assert.Equal(t, 4, race(t, 5, fault.Invalid, func(i int) error { return errOf(s.SetAdmin(ctx, admin, admins[i], false)) }))

	require.NoError(t, errOf(s.SetAdmin(ctx, admin, first.ID, true)))
	assert.Equal(t, 3, race(t, 4, fault.Invalid, func(i int) error {
		if i%2 == 0 {
			return s.Leave(ctx, owners[i].Caller)
		}
		return s.deleteUser(owners[i].Caller, owners[i].User)
	}))
}

func TestAnErasureSearchesForNoAddressOfAnothersAndInNoFileThatAViewerCouldNotDelete(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner := s.signUp("owner", "")
	viewer, dismissed := s.signUp("viewer", s.invite(owner.Caller, workspace.Viewer)), s.signUp("dismissed", s.invite(owner.Caller, workspace.Viewer))
	require.NoError(t, errOf(s.options.Users.ChangeEmail(ctx, viewer.Caller, "borrowed@example.com", "")))
	s.signUp("viewer", "")
	require.NoError(t, s.DeleteUser(ctx, viewer.Caller, workspace.DeleteUserInput{ID: viewer.User, EraseNow: true}))
	require.NoError(t, s.DeleteUser(ctx, s.admin(), workspace.DeleteUserInput{ID: dismissed.User, EraseNow: true}))

	due, err := s.UsersToErase(ctx)
	require.NoError(t, err)
	searches := map[auth.UserID]string{}
	for _, erased := range due {
		searches[erased.ID] = fmt.Sprint(erased.Emails, len(erased.Workspaces))
	}
	assert.Equal(t, map[auth.UserID]string{viewer.User: "[borrowed@example.com] 0", dismissed.User: "[dismissed@example.com] 1"}, searches)
}

func TestWhatIsDueIsErasedAndCannotBeRecovered(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	host, leaver := s.signUp("host", ""), s.signUp("former", "")
	require.NoError(t, errOf(s.RenameWorkspace(ctx, leaver.Caller, "A secret project")))
	require.NoError(t, errOf(s.AcceptInvitation(ctx, leaver.Caller, s.invite(host.Caller, workspace.Editor))))
	require.NoError(t, errOf(s.SetRole(ctx, host.Caller, leaver.User, workspace.Owner)))
	s.key(s.in(host.Workspace, leaver.token), auth.ReadLinks)
	require.NoError(t, errOf(s.options.Users.ChangeEmail(ctx, leaver.Caller, "leaver@example.com", "")))
	_, _, err := s.Invite(ctx, host.Caller, workspace.Viewer, "former@example.com")
	require.NoError(t, err)
	require.NoError(t, s.DeleteWorkspace(ctx, leaver.Caller, leaver.Workspace))
	require.NoError(t, s.deleteUser(leaver.Caller, leaver.User))

	erase := func() (erased int) {
		workspaces, err := s.WorkspacesToErase(ctx)
		require.NoError(t, err)
		users, err := s.UsersToErase(ctx)
		require.NoError(t, err)
		for range 2 {
			require.NoError(t, s.FinishWorkspace(ctx, leaver.Workspace))
			require.NoError(t, s.FinishUser(ctx, leaver.User))
		}
		return len(workspaces) + len(users)
	}
	assert.Zero(t, erase())
	assert.True(t, s.Deleted(leaver.Workspace), "nothing is finished that was not due")

	s.clock.Advance(trashRetention)
	assertFault(t, errOf(s.RecoverWorkspace(ctx, s.admin(), leaver.Workspace)), fault.Invalid, "id")
	assertFault(t, errOf(s.RecoverUser(ctx, s.admin(), leaver.User)), fault.Invalid, "id")
	assert.Equal(t, 2, erase())
	assert.Zero(t, erase())
	for _, trace := range []string{"former@example.com", "leaver@example.com", "A secret project"} {
		assertNotStored(t, s.options.DB, trace)
	}
	assert.Contains(t, s.logOf(host.Caller), audit.Action("key.created"), "what they did stays on record")
	require.NoError(t, errOf(s.QuotaOf(ctx, host.Workspace, leaver.User)))
	s.signUp("leaver", "")
}
