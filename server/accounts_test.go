package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

const generatedPassword = `Password  (\S+)\n`

// banner waits for what a server prints once it is ready.
func (s *server) banner() string {
	s.t.Helper()
	testenv.Eventually(s.t, "the banner is shown", func() bool { return strings.Contains(s.out.String(), "Hopline is ready") })
	return s.out.String()
}

func TestOfServersThatStartTogetherOneShowsTheAdminsPassword(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	const adminEmail = "--admin-email=Admin@example.com"
	first, second := in.launch(noWorker, adminEmail), in.launch(noWorker, adminEmail)

	shown := regexp.MustCompile(generatedPassword).FindAllStringSubmatch(first.banner()+second.banner(), -1)
	require.Len(t, shown, 1)
	admin := second.signedIn(second.signIn("admin@example.com", shown[0][1]))
	assert.True(t, admin.viewer().Admin)
	assert.Equal(t, first.viewer().Workspace.ID, admin.Workspace, "the admin and the admin key share a workspace")

	later := in.server(noWorker, "--admin-email=other@example.com")
	assert.NotRegexp(t, generatedPassword, later.banner())
	assert.Contains(t, later.banner(), "hopline reset-password admin@example.com")
}

func TestAnOwnerInvitesDemotesAndRemovesAMember(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s, other := in.server(noWorker), in.server(noWorker)
	owner := s.owner("owner@example.com")

	assert.Equal(t, "INVALID input.invitation", s.signUp("stranger@example.com", nil).problems())

	invitation := owner.invite("EDITOR")
	editor := other.signedIn(other.signUp("editor@example.com", invitation))
	assert.Equal(t, owner.Workspace, editor.Workspace)
	assert.Contains(t, s.signUp("stranger@example.com", invitation).problems(), "input.invitation", "it works once")

	editor.client = editor.in(owner.Workspace)
	made := editor.mustCreate(vars{"url": "https://example.com/"})
	assert.Equal(t, 1, owner.linkCount())
	assert.Zero(t, s.linkCount(), "the admin's workspace has none of it")
	assert.Equal(t, "FORBIDDEN", editor.refusal(`{ members { nodes { email } } }`, nil))
	assert.Equal(t, "FORBIDDEN", editor.refusal(`mutation { renameWorkspace(name: "Mine") { __typename } }`, nil))
	assert.NotEmpty(t, owner.attempt(`leaveWorkspace`), "the last owner stays")

	owner.must(fmt.Sprintf(`setMemberRole(userId: %q, role: VIEWER)`, editor.ID))
	testenv.Eventually(t, "the other server knows the new role", func() bool { return len(editor.viewer().Scopes) == 2 })
	assert.Equal(t, "FORBIDDEN", editor.refusal(createLink, vars{"input": vars{"url": "https://example.com/"}}))
	assert.Equal(t, 1, editor.linkCount())

	owner.must(fmt.Sprintf(`removeMember(userId: %q)`, editor.ID))
	editor.awaitRefusal("FORBIDDEN")
	assert.Equal(t, "https://example.com/", s.location(made.Code), "their links stay")

	type entry struct{ Action, ActorName, TargetID string }
	log := ask[struct{ Nodes []entry }](owner.client, `{ it: auditLog(first: 1) { nodes { action actorName targetId } } }`, nil)
	assert.Equal(t, []entry{{"member.removed", owner.Email, editor.ID}}, log.Nodes)
}

func TestAKeyWorksInBothAPIsUntilItIsRevokedOrExpires(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	clock := testenv.NewClock(time.Now())
	in.now = clock.Now
	s := in.server(noWorker)
	creator := s.newKey("CREATE_LINKS")
	expiring := s.newKeyFrom(vars{"name": "trial", "scopes": []string{"READ_LINKS"}, "expiresAt": clock.Now().Add(time.Hour)})

	made := creator.rest(http.MethodPost, "/api/v1/links", vars{"long_url": "https://example.com/", "alias": "a/b"})
	require.Equal(t, http.StatusCreated, made.status, made.body)
	assert.Equal(t, "https://example.com/", s.location("a/b"))
	assert.Equal(t, http.StatusForbidden, creator.rest(http.MethodGet, "/api/v1/links/a%2Fb", nil).status)
	assert.Equal(t, http.StatusOK, expiring.rest(http.MethodGet, "/api/v1/links/a%2Fb", nil).status)
	assert.Equal(t, 1, expiring.linkCount())

	s.must(fmt.Sprintf(`revokeApiKey(id: %q)`, creator.ID))
	clock.Advance(time.Hour + time.Second)
	for _, key := range []apiKey{creator, expiring} {
		key.awaitRefusal("UNAUTHENTICATED")
		assert.Equal(t, http.StatusUnauthorized, key.rest(http.MethodGet, "/api/v1/links", nil).status)
	}
}

func TestSuspensionBlocksAWorkspacesLinksAndLocksAUserOut(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s, other := in.server(noWorker), in.server(noWorker)
	owner := s.owner("owner@example.com")
	key := owner.newKey("READ_LINKS").on(other)
	theirs, ours := owner.mustCreate(vars{"url": "https://example.com/theirs"}), s.mustCreate(vars{"url": "https://example.com/"})
	other.location(theirs.Code)
	assert.Equal(t, 1, key.linkCount())

	const suspendWorkspace = `setWorkspaceSuspended(workspaceId: %q, suspended: %t)`
	s.must(fmt.Sprintf(suspendWorkspace, owner.Workspace, true))
	other.awaitStatus("/"+theirs.Code, http.StatusForbidden)
	key.awaitRefusal("FORBIDDEN")
	other.location(ours.Code)
	assert.Equal(t, http.StatusForbidden, in.server(noWorker).get("/"+theirs.Code).status, "a new server knows before it is ready")

	s.must(fmt.Sprintf(suspendWorkspace, owner.Workspace, false))
	other.awaitStatus("/"+theirs.Code, http.StatusFound)
	key.awaitRefusal("")

	s.must(fmt.Sprintf(`setUserSuspended(userId: %q, suspended: true)`, owner.ID))
	owner.on(other).awaitRefusal("FORBIDDEN")
	assert.Equal(t, "FORBIDDEN", other.as("").refusal(signIn, vars{"input": vars{"email": owner.Email, "password": goodPassword}}))
}
