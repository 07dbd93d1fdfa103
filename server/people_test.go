package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mail/mailtest"
)

func mailTo(box *mailtest.Server) []string {
	return []string{"--smtp-url=smtp://" + box.Addr, "--mail-from=links@example.com"}
}

// awaitLink returns the token of the link in the last mail to an address.
func awaitLink(t *testing.T, box *mailtest.Server, to string) (token string) {
	t.Helper()
	testenv.Eventually(t, "a link is mailed to "+to, func() bool {
		for _, mail := range box.Received() {
			if link := regexp.MustCompile(`/app/[\w-]+#(\S+)`).FindStringSubmatch(mail.Text); link != nil && slices.Contains(mail.To, to) {
				token = link[1]
			}
		}
		return token != ""
	})
	return token
}

func (c *company) firstAdmin() member {
	c.t.Helper()
	password, err := c.in.command("reset-password", "admin@localhost")
	require.NoError(c.t, err)
	return c.signedIn(c.signIn("admin@localhost", password[:len(password)-1]))
}

func TestAdminsAreAppointedAndRemovedButNeverTheLast(t *testing.T) {
	c := newCompany(t)
	first, second := c.firstAdmin(), c.join(c.client, "second@example.com", "OWNER")
	set := func(who member, admin bool) string {
		return fmt.Sprintf(`setUserAdmin(userId: %q, admin: %t)`, who.ID, admin)
	}
	assert.Equal(t, "INVALID userId", first.attempt(set(first, false)))
	assert.Equal(t, "INVALID id", c.attempt(fmt.Sprintf(`deleteUser(id: %q)`, first.ID)))

	first.must(set(second, true))
	assert.True(t, second.viewer().Admin)
	suspend := func(suspended bool) {
		c.must(fmt.Sprintf(`setUserSuspended(userId: %q, suspended: %t)`, second.ID, suspended))
	}
	suspend(true)
	assert.Equal(t, "INVALID userId", first.attempt(set(first, false)), "the other cannot sign in")
	suspend(false)
	second = c.signedIn(c.signIn(second.Email, goodPassword))

	second.must(set(first, false))
	assert.Equal(t, "FORBIDDEN", first.refusal(`{ allUsers { nodes { id } } }`, nil))
	second.must(fmt.Sprintf(`deleteUser(id: %q, eraseNow: true)`, first.ID))
	assert.Subset(t, c.actionsIn("installationAuditLog"), []string{"user.admin_appointed", "user.admin_removed"})

	c.in.worker()
	testenv.Eventually(t, "the first admin is erased", func() bool { return c.userCount() == 1 })
	restarted := c.in.server(noWorker)
	testenv.Eventually(t, "the banner names the admin", func() bool {
		return regexp.MustCompile(`The admin signs in as second@example\.com`).MatchString(restarted.out.String())
	})
	assert.Equal(t, 1, c.userCount(), "a start makes no new admin")
}

func TestAnAddressChangesAtOnceWhereNoMailIsSent(t *testing.T) {
	c := newCompany(t)
	user := c.join(c.client, "old@example.com", "VIEWER")
	assert.Equal(t, "INVALID email", user.attempt(`changeEmail(email: "Admin@localhost")`))
	assert.Equal(t, "INVALID email", user.attempt(`changeEmail(email: "no address")`))
	c.clock.Advance(10 * time.Minute)
	assert.Equal(t, "INVALID password", user.attempt(`changeEmail(email: "new@example.com")`), "a stolen session is not enough")
	assert.Equal(t, "INVALID password", user.attempt(`changeEmail(email: "new@example.com", password: "a wrong password")`))

	user.must(`changeEmail(email: " New@example.com", password: "` + goodPassword + `")`)
	assert.Equal(t, user.ID, c.signedIn(c.signIn("new@example.com", goodPassword)).ID)
	assert.NotEmpty(t, c.signIn(user.Email, goodPassword).UserErrors)
	assert.NotEqual(t, user.ID, c.join(c.client, user.Email, "VIEWER").ID, "the old address is free")
}

func TestWithoutMailASignOnAccountTakesOnlyTheAddressThatTheProviderGives(t *testing.T) {
	c := newCompany(t, admitting...)
	assert.Equal(t, "INVALID email", c.signedOn(employee("one", "old@example.com")).attempt(`changeEmail(email: "new@example.com")`))
	c.signedOn(employee("one", "New@example.com")).must(`changeEmail(email: "new@example.com")`)
}

func TestANewAddressIsConfirmedByMail(t *testing.T) {
	box := mailtest.Start(t, mailtest.Options{})
	c := newCompany(t, mailTo(box)...)
	user, nobody := c.join(c.client, "old@example.com", "VIEWER"), c.as("")
	change := func(email string) string {
		assert.JSONEq(t, `{"data": {"changeEmail": {"mailed": true, "user": {"email": "old@example.com"}}}}`,
			user.graphql(fmt.Sprintf(`mutation { changeEmail(email: %q, password: %q) { mailed user { email } } }`, email, goodPassword), nil).body)
		return fmt.Sprintf(`confirmEmail(token: %q)`, awaitLink(t, box, email))
	}
	assert.Equal(t, "INVALID ", nobody.attempt(change("admin@localhost")), "only whoever has that mailbox learns that it is taken")
	replaced, cancelled := change("first@example.com"), change("second@example.com")
	assert.Equal(t, "INVALID token", nobody.attempt(replaced))
	user.must(fmt.Sprintf(`changePassword(currentPassword: %q, newPassword: %[1]q)`, goodPassword))
	assert.Equal(t, "INVALID token", nobody.attempt(cancelled))

	nobody.must(`requestPasswordReset(email: "old@example.com")`)
	reset := awaitLink(t, box, user.Email)
	confirm := change("new@example.com")
	c.useUpMailsTo(user.Email)
	nobody.must(confirm)
	assert.Equal(t, "INVALID token", nobody.attempt(confirm))
	assert.Equal(t, "new@example.com", user.viewer().User.Email)
	assert.Equal(t, "INVALID token", nobody.attempt(fmt.Sprintf(`resetPassword(token: %q, newPassword: "so sweet and so cold")`, reset)), "it went to the old address")
	testenv.Eventually(t, "the old address is told", func() bool {
		return slices.ContainsFunc(box.Received(), func(mail mailtest.Mail) bool {
			return mail.To[0] == user.Email && strings.Contains(mail.Text, "new@example.com")
		})
	})
}

func TestAnInvitationIsMailedAndBoundToItsAddress(t *testing.T) {
	box := mailtest.Start(t, mailtest.Options{Refusals: 1})
	c := newCompany(t, mailTo(box)...)
	other := c.owner("other@example.com")
	const invite = `mutation { createInvitation(role: EDITOR, email: "New@example.com") { url invitation { email } } }`
	assert.Equal(t, "UNAVAILABLE", c.refusal(invite, nil))
	assert.JSONEq(t, `{"data": {"invitations": {"nodes": []}}}`, c.graphql(`{ invitations { nodes { id } } }`, nil).body)

	assert.JSONEq(t, `{"data": {"createInvitation": {"url": null, "invitation": {"email": "new@example.com"}}}}`, c.graphql(invite, nil).body)
	token := awaitLink(t, box, "new@example.com")
	assert.Contains(t, box.Received()[0].Text, "“Default”")
	assert.Equal(t, "INVALID input.invitation", c.signUp("forwarded@example.com", token).problems())
	assert.Equal(t, "INVALID token", other.attempt(fmt.Sprintf(`acceptInvitation(token: %q)`, token)))
	assert.Contains(t, c.signedIn(c.signUp("NEW@example.com", token)).viewer().Scopes, "CREATE_LINKS")

	// Only the mailbox has the link, which is as good as an address that the provider has verified.
	owner := c.owner("owner@example.com")
	owner.must(`createInvitation(role: VIEWER, email: "other@example.com")`)
	b := c.browser()
	assert.Equal(t, other.ID, b.user(b.accept(awaitLink(t, box, other.Email), employee("one", other.Email, vars{"email_verified": nil}))).ID)

	owner.useUpMailsTo("flooded@example.com")
}

func (c *client) useUpMailsTo(email string) {
	invite := fmt.Sprintf(`createInvitation(role: VIEWER, email: %q)`, email)
	for range 10 {
		c.must(invite)
	}
	assert.Equal(c.t, "RATE_LIMITED", c.refusal(`mutation { `+invite+` { url } }`, nil))
}

func TestASlowMailServerDoesNotFailAnInvitation(t *testing.T) {
	released := make(chan struct{})
	box := mailtest.Start(t, mailtest.Options{Hold: released, Refusals: 1})
	c := newCompany(t, mailTo(box)...)
	problems := c.attempt(`createInvitation(role: VIEWER, email: "new@example.com")`)
	close(released)
	require.Empty(t, problems)
	c.signedIn(c.signUp("new@example.com", awaitLink(t, box, "new@example.com")))
}

func TestAnEditorHasKeysOfTheirOwn(t *testing.T) {
	c := newCompany(t)
	owner := c.owner("owner@example.com")
	editor := c.join(owner.client, "editor@example.com", "EDITOR")
	owners, own := owner.newKey("READ_LINKS"), editor.newKey("CREATE_LINKS", "READ_LINKS")
	own.mustCreate(vars{"url": "https://example.com/"})
	for _, scope := range []string{"MANAGE", "RECORD_CONVERSIONS"} {
		assert.Equal(t, "INVALID input.scopes", editor.attempt(`createApiKey(input: {name: "More", scopes: [`+scope+`]})`))
	}
	assert.Equal(t, "FORBIDDEN", own.refusal(`mutation { createApiKey(input: {name: "More", scopes: [READ_LINKS]}) { secret } }`, nil))

	type made struct{ ID, MakerID, MakerEmail string }
	list := func(who member, arguments string) []made {
		return ask[struct{ Nodes []made }](who.client, `{ it: apiKeys`+arguments+` { nodes { id makerId makerEmail } } }`, nil).Nodes
	}
	assert.Equal(t, []made{{own.ID, editor.ID, editor.Email}}, list(editor, ""))
	assert.Empty(t, list(editor, fmt.Sprintf(`(makerId: %q)`, owner.ID)))
	assert.ElementsMatch(t, []made{{own.ID, editor.ID, editor.Email}, {owners.ID, owner.ID, owner.Email}}, list(owner, ""))
	assert.Equal(t, "NOT_FOUND id", editor.attempt(fmt.Sprintf(`revokeApiKey(id: %q)`, owners.ID)))
	owner.must(fmt.Sprintf(`setMemberRole(userId: %q, role: VIEWER)`, editor.ID))
	editor.must(fmt.Sprintf(`revokeApiKey(id: %q)`, own.ID))
	own.awaitRefusal("UNAUTHENTICATED")
}

func TestAnAdminTakesOverOnlyAnAbandonedWorkspace(t *testing.T) {
	c := newCompany(t)
	leaver, admin := c.owner("leaver@example.com"), c.firstAdmin()
	editor := c.join(leaver.client, "editor@example.com", "EDITOR")
	leaver.mustCreate(vars{"url": "https://example.com/"})
	takeOver := fmt.Sprintf(`takeOverWorkspace(workspaceId: %q)`, leaver.Workspace)
	assert.Equal(t, "INVALID workspaceId", admin.attempt(takeOver))
	assert.Equal(t, "FORBIDDEN", admin.in(leaver.Workspace).refusal(countLinks, nil))

	suspend := func(who member) { c.must(fmt.Sprintf(`setUserSuspended(userId: %q, suspended: true)`, who.ID)) }
	suspend(leaver)
	assert.Equal(t, "INVALID userId", c.attempt(takeOver), "the admin key is nobody")
	c.must(fmt.Sprintf(`takeOverWorkspace(workspaceId: %q, userId: %q)`, leaver.Workspace, editor.ID))
	assert.Contains(t, editor.viewer().Scopes, "MANAGE")
	suspend(editor)
	admin.must(takeOver)
	assert.Equal(t, 1, admin.in(leaver.Workspace).linkCount())
	assert.Contains(t, admin.in(leaver.Workspace).actionsIn("auditLog"), "workspace.taken_over")
	assert.Contains(t, c.actionsIn("installationAuditLog"), "workspace.taken_over")
	admin.must(fmt.Sprintf(`deleteUser(id: %q)`, leaver.ID))
}
