package graph_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/auth/workspace"
)

// invite returns the token of a new invitation.
func (a *api) invite(role string) string {
	a.t.Helper()
	url := a.text(`mutation($role: Role!) { createInvitation(role: $role) { url } }`, vars{"role": role})
	return strings.TrimPrefix(url, baseURL+"/app/invite#")
}

func TestWorkspaces(t *testing.T) {
	t.Parallel()
	shared := newAPI(t)

	t.Run("a member is invited, promoted and removed", func(t *testing.T) {
		owner := shared.in(t).signUp("owner@example.com", "")
		assert.Equal(t, "Team", owner.text(`mutation { renameWorkspace(name: "Team") { workspace { name } } }`, nil))
		token := owner.invite("VIEWER")
		const preview = `query($token: String!) { invitation(token: $token) { workspaceName role expiresAt } }`
		assert.JSONEq(t, `{"invitation": {"workspaceName": "Team", "role": "VIEWER", "expiresAt": "2030-02-07T12:00:00Z"}}`,
			owner.as("").data(preview, vars{"token": token}))

		member := owner.signUp("member@example.com", token)
		assert.JSONEq(t, `{"invitation": null}`, owner.as("").data(preview, vars{"token": token}))
		const viewer = `{ viewer { workspace { name } scopes admin } }`
		assert.JSONEq(t, `{"viewer": {"workspace": {"name": "Team"}, "scopes": ["READ_LINKS", "READ_STATS"], "admin": false}}`, member.data(viewer, nil))
		member.ask(`{ members { nodes { email } } }`, nil).fails(t, "FORBIDDEN", "manage")

		id := vars{"id": member.text(`{ viewer { user { id } } }`, nil)}
		assert.JSONEq(t, `{"setMemberRole": {"member": {"email": "member@example.com", "role": "EDITOR"}}}`,
			owner.data(`mutation($id: ID!) { setMemberRole(userId: $id, role: EDITOR) { member { email role } } }`, id))
		assert.Equal(t, id["id"], owner.text(`mutation($id: ID!) { removeMember(userId: $id) { deletedId } }`, id))
		assert.JSONEq(t, `{"viewer": {"workspace": null, "scopes": [], "admin": false}}`, member.data(viewer, nil))
		member.ask(`{ stats { clicks } }`, nil).fails(t, "FORBIDDEN", "")

		assert.JSONEq(t, `{"members": {"nodes": [{"email": "owner@example.com", "role": "OWNER"}]},
			"auditLog": {"nodes": [{"action": "member.removed", "actorName": "owner@example.com", "details": {"email": "member@example.com"}}]}}`,
			owner.data(`{ members { nodes { email role } } auditLog(first: 1) { nodes { action actorName details } } }`, nil))
	})

	t.Run("a user joins a second workspace, picks it by header, and leaves", func(t *testing.T) {
		host, guest := shared.in(t).signUp("host@example.com", ""), shared.in(t).signUp("guest@example.com", "")
		id := guest.text(`mutation($token: String!) { acceptInvitation(token: $token) { membership { workspace { id } } } }`, vars{"token": host.invite("EDITOR")})
		assert.Equal(t, host.text(`{ viewer { workspace { id } } }`, nil), id)
		assert.JSONEq(t, `{"leaveWorkspace": {"done": true}}`, string(guest.ask(`mutation { leaveWorkspace { done } }`, nil, "Hopline-Workspace", id).Data))
		guest.ask(`{ __typename }`, nil, "Hopline-Workspace", id).fails(t, "FORBIDDEN", "belong")
	})

	t.Run("an invitation is listed until it is revoked", func(t *testing.T) {
		a := shared.in(t).signUp("inviter@example.com", "")
		a.invite("OWNER")
		const listed = `{ invitations { nodes { id } } }`
		a.data(`mutation($id: ID!) { revokeInvitation(id: $id) { deletedId } }`, vars{"id": a.text(listed, nil)})
		assert.JSONEq(t, `{"invitations": {"nodes": []}}`, a.data(listed, nil))
	})

	t.Run("a key has its scopes until it is revoked", func(t *testing.T) {
		a := shared.in(t).signUp("maker@example.com", "")
		secret := a.text(`mutation { createApiKey(input: {name: "Shop", scopes: [CREATE_LINKS], expiresAt: "2031-01-01T00:00:00Z"}) { secret } }`, nil)
		shop := a.as(secret)
		assert.JSONEq(t, `{"viewer": {"user": null, "scopes": ["CREATE_LINKS"]}}`, shop.data(`{ viewer { user { id } scopes } }`, nil))
		shop.ask(`mutation { createLink(input: {url: "example.com"}) { link { clickCount } } }`, nil).fails(t, "FORBIDDEN", "stats:read")
		shop.ask(`mutation { createLink(input: {url: "example.com"}) { link { stats { clicks } } } }`, nil).fails(t, "FORBIDDEN", "stats:read")

		a.data(`mutation($id: ID!) { revokeApiKey(id: $id) { deletedId } }`, vars{"id": a.text(`{ apiKeys { nodes { id } } }`, nil)})
		shop.ask(`{ __typename }`, nil).fails(t, "UNAUTHENTICATED", "revoked")
		assert.JSONEq(t, `{"apiKeys": {"nodes": [{"name": "Shop", "scopes": ["CREATE_LINKS"],
			"expiresAt": "2031-01-01T00:00:00Z", "lastUsedAt": "2030-01-31T12:00:00Z", "revokedAt": "2030-01-31T12:00:00Z"}]}}`,
			a.data(`{ apiKeys { nodes { name scopes expiresAt lastUsedAt revokedAt } } }`, nil))
		assert.True(t, strings.HasPrefix(secret, a.text(`{ apiKeys { nodes { hint } } }`, nil)))
	})

	t.Run("an admin sets plans and suspends", func(t *testing.T) {
		admin, customer := shared.in(t), shared.in(t).signUp("customer@example.com", "")
		ids := vars{
			"user":      admin.text(`{ allUsers(email: "customer@example.com") { nodes { id } } }`, nil),
			"workspace": customer.text(`{ viewer { workspace { id } } }`, nil),
		}
		const quota = `{ quota { linksPerHour } }`
		assert.Equal(t, "PREMIUM", admin.text(`mutation($user: ID!) { setUserPlan(userId: $user, plan: PREMIUM) { user { plan } } }`, ids))
		assert.JSONEq(t, `{"quota": {"linksPerHour": 5}}`, customer.data(quota, nil))
		assert.JSONEq(t, `{"setWorkspacePlan": {"workspace": {"plan": null, "linksPerHour": 7}}}`,
			admin.data(`mutation($workspace: ID!) { setWorkspacePlan(workspaceId: $workspace, linksPerHour: 7) { workspace { plan linksPerHour } } }`, ids))
		assert.JSONEq(t, `{"quota": {"linksPerHour": 7}}`, customer.data(quota, nil))

		admin.data(`mutation($workspace: ID!) { setWorkspaceSuspended(workspaceId: $workspace, suspended: true) { __typename } }`, ids)
		customer.ask(`{ links { totalCount } }`, nil).fails(t, "FORBIDDEN", "suspended")
		assert.Equal(t, 1, strings.Count(admin.data(`{ allWorkspaces { nodes { suspended } } }`, nil), "true"))
		admin.data(`mutation($user: ID!) { setUserSuspended(userId: $user, suspended: true) { __typename } }`, ids)
		customer.ask(`{ __typename }`, nil).fails(t, "FORBIDDEN", "suspended")
		assert.Equal(t, "user.suspended", admin.text(`{ installationAuditLog(first: 1) { nodes { action } } }`, nil))
	})

	t.Run("a user error names the argument as the schema does", func(t *testing.T) {
		admin, a := shared.in(t), shared.in(t).signUp("mistaken@example.com", "")
		for _, c := range []struct {
			by              *api
			mutation, field string
		}{
			{a, `signUp(input: {email: "other@example.com", password: "short"})`, `["input", "password"]`},
			{a, `signIn(input: {email: "mistaken@example.com", password: "wrong"})`, `["input"]`},
			{a, `changePassword(currentPassword: "wrong", newPassword: "another password")`, `["currentPassword"]`},
			{a, `resetPassword(token: "none", newPassword: "another password")`, `["token"]`},
			{a, `requestPasswordReset(email: "mistaken@example.com")`, `null`},
			{a, `createWorkspace(name: " ")`, `["name"]`},
			{a, `leaveWorkspace`, `null`},
			{a, `removeMember(userId: "none")`, `["userId"]`},
			{a, `acceptInvitation(token: "none")`, `["token"]`},
			{a, `createApiKey(input: {name: "Key", scopes: []})`, `["input", "scopes"]`},
			{a, `revokeApiKey(id: "none")`, `["id"]`},
			{admin, `setWorkspaceSuspended(workspaceId: "none", suspended: true)`, `["workspaceId"]`},
		} {
			assert.JSONEq(t, `{"m": {"userErrors": [{"field": `+c.field+`}]}}`, c.by.data(`mutation { m: `+c.mutation+` { userErrors { field } } }`, nil), c.mutation)
		}
	})

	t.Run("a cursor leads to the next page", func(t *testing.T) {
		a := shared.in(t).signUp("pager@example.com", "")
		a.clock.Advance(time.Second)
		a.data(`mutation { createWorkspace(name: "Second") { __typename } }`, nil)
		const page = `query($after: String) { memberships(first: 1, after: $after) {
			edges { node { role workspace { name } } } pageInfo { hasNextPage hasPreviousPage } } }`
		assert.JSONEq(t, `{"memberships": {"edges": [{"node": {"role": "OWNER", "workspace": {"name": "Second"}}}],
			"pageInfo": {"hasNextPage": true, "hasPreviousPage": false}}}`, a.data(page, nil))
		cursor := a.text(`{ memberships(first: 1) { pageInfo { endCursor } } }`, nil)
		assert.Equal(t, cursor, a.text(`{ memberships(first: 1) { edges { cursor } } }`, nil))
		assert.JSONEq(t, `{"memberships": {"edges": [{"node": {"role": "OWNER", "workspace": {"name": "My workspace"}}}],
			"pageInfo": {"hasNextPage": false, "hasPreviousPage": true}}}`, a.data(page, vars{"after": cursor}))
		a.ask(page, vars{"after": "nonsense"}).fails(t, "BAD_REQUEST", "cursor")
		a.ask(`{ memberships(first: 2000000000) { nodes { role } } }`, nil).fails(t, "BAD_REQUEST", "100")
	})
}

func TestAClosedInstallationSaysSo(t *testing.T) {
	t.Parallel()
	a := newAPI(t, func(o *workspace.Options) { o.OpenSignUp = false }).as("")
	assert.JSONEq(t, `{"installation": {"openSignUp": false, "anonymousLinks": false, "passwordResetByMail": false, "qrLogo": false}}`,
		a.data(`{ installation { openSignUp anonymousLinks passwordResetByMail qrLogo } }`, nil))
	a.ask(`{ challenge }`, nil).fails(t, "FORBIDDEN", "off")
	a.ask(`mutation { createAnonymousLink(url: "example.com", solution: "") { code } }`, nil).fails(t, "FORBIDDEN", "off")
	a.ask(`{ quota { remaining } }`, nil).fails(t, "UNAUTHENTICATED", "")
}
