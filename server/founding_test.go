package main

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const createWorkspace = `mutation { createWorkspace(name: "Payroll") { userErrors { message } } }`

func (c *client) canCreateWorkspace() bool {
	c.t.Helper()
	return ask[struct{ CanCreateWorkspace bool }](c, `{ it: viewer { canCreateWorkspace } }`, nil).CanCreateWorkspace
}

// firstAdmin signs in with the password that the server printed.
func (s *server) firstAdmin() member {
	s.t.Helper()
	return s.signedIn(s.signIn("admin@localhost", regexp.MustCompile(generatedPassword).FindStringSubmatch(s.banner())[1]))
}

func TestOnlyAdminsCreateWorkspacesWhileSignUpIsClosed(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	in.environ = []string{"HOPLINE_OPEN_WORKSPACES="}
	s := in.server(noWorker)
	viewer, removed := s.join(s.client, "viewer@example.com", "VIEWER"), s.join(s.client, "removed@example.com", "OWNER")
	s.must(fmt.Sprintf(`removeMember(userId: %q)`, removed.ID))

	for _, c := range []*client{viewer.client, removed.client, s.client} {
		require.Equal(t, "FORBIDDEN", c.refusal(createWorkspace, nil))
		assert.False(t, c.canCreateWorkspace())
	}
	_, advice := removed.try(countLinks, nil, nil)
	assert.NotContains(t, advice, "Create one")

	admin := s.firstAdmin()
	assert.True(t, admin.canCreateWorkspace())
	assert.Empty(t, admin.refusal(createWorkspace, nil))

	for _, flag := range []string{"--open-workspaces", "--open-signup"} {
		open := in.server(noWorker, flag)
		assert.True(t, viewer.on(open).canCreateWorkspace(), flag)
		assert.Empty(t, viewer.on(open).refusal(createWorkspace, nil), flag)
		assert.False(t, open.canCreateWorkspace(), "a key owns no workspace")
	}
}
