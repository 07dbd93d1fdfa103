package workspace_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth/workspace"
	"hopline/internal/platform/fault"
)

func TestClosedSignUpTakesOnePersonForEachInvitation(t *testing.T) {
	t.Parallel()
	s, ctx := install(t, closed), t.Context()
	assertFault(t, errOf(s.SignUp(ctx, unauthenticated, signUpOf("guest", ""))), fault.Invalid, "invitation")
	assertFault(t, errOf(s.SignUp(ctx, unauthenticated, signUpOf("guest", "guess"))), fault.Invalid, "invitation")
	token := s.invite(s.admin(), workspace.Editor)
	assertNotStored(t, s.options.DB, token)

	assert.Equal(t, 1, race(t, 8, fault.Invalid, func(i int) error {
		return errOf(s.SignUp(ctx, unauthenticated, signUpOf(fmt.Sprint("guest", i), token)))
	}))

	users, err := s.options.Users.List(ctx, s.admin(), "", all)
	require.NoError(t, err)
	assert.Len(t, users.Items, 1, "those who lost have no account")
	s.clock.Advance(time.Hour)
	assertFault(t, errOf(s.SignUp(ctx, unauthenticated, signUpOf("late", token))), fault.Invalid, "invitation")
}

func TestARefusalOrAPreviewLeavesTheInvitationUnused(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	owner, guest := s.signUp("owner", ""), s.signUp("guest", "")
	token := s.invite(owner.Caller, workspace.Viewer)

	weak := signUpOf("new", token)
	weak.Password = "short"
	assertFault(t, errOf(s.SignUp(ctx, unauthenticated, weak)), fault.Invalid, "password")
	assertFault(t, errOf(s.SignUp(ctx, unauthenticated, signUpOf("guest", token))), fault.Invalid, "email")
	assert.ErrorContains(t, errOf(s.AcceptInvitation(ctx, owner.Caller, token)), "already belong")
	assertFault(t, errOf(s.AcceptInvitation(ctx, s.admin(), token)), fault.Forbidden, "")
	invitation, invited, err := s.PreviewInvitation(ctx, token)
	require.NoError(t, err)
	assert.Equal(t, workspace.Viewer, invitation.Role)
	assert.Equal(t, owner.Workspace, invited.ID)

	joined, err := s.AcceptInvitation(ctx, guest.Caller, token)
	require.NoError(t, err)
	assert.Equal(t, workspace.Membership{Workspace: invited, Role: workspace.Viewer}, joined)
	assert.NoError(t, s.try(guest.token, owner.Workspace))
	assertFault(t, errOf(s.SignUp(ctx, unauthenticated, signUpOf("new", token))), fault.Invalid, "invitation")
}

func TestAnInvitationEndsByRevocationOrAfterAWeek(t *testing.T) {
	t.Parallel()
	s, ctx := install(t), t.Context()
	revoked, kept := s.invite(s.admin(), workspace.Viewer), s.invite(s.admin(), workspace.Viewer)
	preview := func(token string) error {
		_, _, err := s.PreviewInvitation(ctx, token)
		return err
	}
	pending := func() int {
		page, err := s.Invitations(ctx, s.admin(), all)
		require.NoError(t, err)
		return len(page.Items)
	}
	invitation, _, err := s.PreviewInvitation(ctx, revoked)
	require.NoError(t, err)
	assertFault(t, preview(invitation.ID), fault.Invalid, "invitation")

	require.NoError(t, s.RevokeInvitation(ctx, s.admin(), invitation.ID))
	assertFault(t, preview(revoked), fault.Invalid, "invitation")

	s.clock.Advance(7*24*time.Hour - time.Second)
	assert.NoError(t, preview(kept))
	assert.Equal(t, 1, pending())
	s.clock.Advance(time.Second)
	assertFault(t, preview(kept), fault.Invalid, "invitation")
	assert.Zero(t, pending())
}
