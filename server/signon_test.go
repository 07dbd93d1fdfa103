package main

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth/sso/ssotest"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mail/mailtest"
)

func TestSignOnRefusesAnAnswerThatIsNotForThisSignIn(t *testing.T) {
	c := newCompany(t, admitting...)
	right := employee("one", "one@example.com")
	wrongKey := right
	wrongKey.WrongKey = true
	for cause, answer := range map[string]ssotest.Answer{
		"another nonce":              employee("one", "one@example.com", vars{"nonce": "other"}),
		"different provider":         employee("one", "one@example.com", vars{"iss": "https://other.example.com"}),
		"expected audience":          employee("one", "one@example.com", vars{"aud": "other"}),
		"several audiences":          employee("one", "one@example.com", vars{"aud": []string{ssotest.ClientID, "other"}, "azp": "other"}),
		"token is expired":           employee("one", "one@example.com", vars{"exp": c.clock.Now().Add(-time.Minute).Unix()}),
		"no subject":                 employee("", "one@example.com"),
		"failed to verify signature": wrongKey,
	} {
		assertRefused(t, c.browser().signOn(answer), http.StatusBadRequest, "answer is not valid")
		assert.Contains(t, c.out.String(), cause)
	}

	victim, attacker := c.browser(), c.browser()
	const otherBrowser = "did not begin in this browser"
	back := c.provider.SignIn(attacker.start(""), right)
	assertRefused(t, victim.comeBack(back), http.StatusBadRequest, otherBrowser)
	own := c.provider.SignIn(victim.start(""), right)
	assertRefused(t, victim.comeBack(back), http.StatusBadRequest, otherBrowser)
	assertRefused(t, victim.comeBack(url.Values{"code": own["code"]}), http.StatusBadRequest, otherBrowser)
	// A code that was stolen lacks its verifier in any other sign-in.
	assertRefused(t, attacker.comeBack(url.Values{"code": own["code"], "state": back["state"]}), http.StatusBadRequest, "did not accept")
	c.clock.Advance(16 * time.Minute)
	assertRefused(t, victim.comeBack(own), http.StatusBadRequest, otherBrowser)

	declined := c.provider.SignIn(victim.start(""), right)
	got := victim.comeBack(url.Values{"state": declined["state"], "error": {"access_denied"}, "error_description": {"Call <b>this</b> number"}})
	assertRefused(t, got, http.StatusBadRequest, "did not sign you in")
	assert.NotContains(t, got.body, "number")
	assert.Equal(t, 1, c.userCount(), "only the admin")
	assert.NotContains(t, c.out.String(), ssotest.ClientSecret)
}

func TestASignOnWorksOnceEvenIfTheProviderTakesItsCodeAgain(t *testing.T) {
	c := newCompany(t, admitting...)
	for reusable, words := range map[bool]string{false: "did not accept", true: "already used"} {
		b, answer := c.browser(), employee("one", "one@example.com")
		answer.Reusable = reusable
		back := c.provider.SignIn(b.start(""), answer)
		copied := &browser{c, maps.Clone(b.cookies)}
		b.user(b.comeBack(back))
		assertRefused(t, copied.comeBack(back), http.StatusBadRequest, words)
		assertRefused(t, b.comeBack(back), http.StatusBadRequest, "did not begin in this browser")
	}
}

func TestNobodySignsOnWithoutAnInvitationByDefault(t *testing.T) {
	c := newCompany(t, "--open-signup=true")
	answer := employee("one", "One@example.com", vars{"name": "First Person"})
	assertRefused(t, c.browser().signOn(answer), http.StatusForbidden, "invitation")

	b, invitation := c.browser(), c.invite("EDITOR")
	accepted := b.accept(invitation, answer)
	joined := b.user(accepted)
	assert.Equal(t, "/app/?workspace="+joined.Workspace, accepted.header.Get("Location"))
	assert.Equal(t, "one@example.com", joined.Email)
	assert.Contains(t, joined.viewer().Scopes, "CREATE_LINKS")
	assert.JSONEq(t, `{"data": {"viewer": {"user": {"name": "First Person", "hasPassword": false, "singleSignOn": true}}}}`,
		joined.graphql(`{ viewer { user { name hasPassword singleSignOn } } }`, nil).body)
	assert.Equal(t, "INVALID invitation", c.as("").attempt(fmt.Sprintf(`startSignOn(invitation: %q)`, invitation)), "it is spent")
	assert.NotEmpty(t, c.signIn(joined.Email, "").UserErrors)

	// The subject says who they are, and the address does not.
	assert.Equal(t, joined.ID, c.signedOn(employee("one", "renamed@example.com")).ID)
	assertRefused(t, c.browser().signOn(employee("two", "one@example.com")), http.StatusForbidden, "no account")

	bound := c.inviteAddress("three@example.com")
	assertRefused(t, c.browser().accept(bound, employee("four", "four@example.com")), http.StatusBadRequest, "is for three@example.com")
	assertRefused(t, c.browser().accept(bound, answer), http.StatusBadRequest, "is for three@example.com")
	assertRefused(t, c.browser().accept(bound, employee("three", "")), http.StatusBadRequest, "no e-mail address")
	b.user(b.accept(bound, employee("three", "three@example.com")))

	c.must(fmt.Sprintf(`setUserSuspended(userId: %q, suspended: true)`, joined.ID))
	assertRefused(t, c.browser().signOn(answer), http.StatusForbidden, "suspended")
}

func TestSettingsAdmitVerifiedDomainsAndGroups(t *testing.T) {
	c := newCompany(t, append([]string{"--oidc-groups=Marketing, Sales"}, admitting...)...)
	sales := vars{"groups": []string{"Staff", "Sales"}}
	for _, answer := range []ssotest.Answer{
		employee("a", "a@example.com"),
		employee("a", "a@example.com", vars{"groups": []string{"Staff"}}),
		employee("a", "a@example.com", sales, vars{"email_verified": false}),
		employee("a", "a@example.com", sales, vars{"email_verified": nil}),
		employee("a", "a@notexample.com", sales),
		employee("a", "a@sub.example.com", sales),
		employee("a", "a@example.com@example.org", sales),
	} {
		assertRefused(t, c.browser().signOn(answer), http.StatusForbidden, "no account")
	}
	for _, answer := range []ssotest.Answer{
		employee("b", "b@EXAMPLE.com", sales),
		employee("c", "c@example.com", vars{"groups": "Marketing", "email_verified": "true"}),
		employee("d", "d@example.com", sales, vars{"email_verified": nil, "xms_edov": true}),
		{Claims: vars{"sub": "e"}, UserInfo: vars{"email": "e@example.com", "email_verified": true, "groups": sales["groups"]}},
	} {
		got := c.signedOn(answer).viewer()
		assert.Equal(t, c.viewer().Workspace, got.Workspace)
		assert.ElementsMatch(t, []string{"CREATE_LINKS", "READ_LINKS", "CHANGE_LINKS", "READ_STATS"}, got.Scopes)
	}
	assertRefused(t, c.browser().signOn(ssotest.Answer{Claims: vars{"sub": "f"}, UserInfo: employee("b", "f@example.com", sales).Claims}),
		http.StatusServiceUnavailable, "does not answer as it should")

	left := employee("b", "b@example.com")
	assertRefused(t, c.browser().signOn(left), http.StatusForbidden, "no longer in a domain or group")
	b := c.browser()
	b.user(b.accept(c.invite("VIEWER"), left))
	assert.Contains(t, c.signedOn(left).viewer().Scopes, "CREATE_LINKS", "an invitation lets them back in, with the role that they had")

	removed := c.signedOn(employee("c", "c@example.com", sales))
	c.must(fmt.Sprintf(`removeMember(userId: %q)`, removed.ID))
	assert.Empty(t, c.signedOn(employee("c", "c@example.com", sales)).Workspace, "signing on does not undo a removal")
}

func TestNobodyFreesThemselvesFromTheirDomain(t *testing.T) {
	c := newCompany(t, admitting...)
	inside, outside := employee("one", "one@example.com"), employee("one", "one@example.org")
	user, b := c.signedOn(inside), c.browser()
	private := b.comeBack(c.provider.SignIn(b.startWith(user.key, "connect: true"), employee("private", "one@example.org")))
	assertRefused(t, private, http.StatusForbidden, "connected to another identity")

	own := ask[struct{ Workspace struct{ ID string } }](user.client, `mutation { it: createWorkspace(name: "Own") { workspace { id } } }`, nil).Workspace.ID
	const lapsed = "no longer in a domain or group"
	assertRefused(t, c.browser().accept(user.in(own).invite("VIEWER"), outside), http.StatusForbidden, lapsed)
	b.user(b.accept(user.in(own).invite("VIEWER"), inside))
	assertRefused(t, c.browser().signOn(outside), http.StatusForbidden, lapsed)
}

func TestSomeoneWhoWasErasedNeedsAnInvitation(t *testing.T) {
	c := newCompany(t, admitting...)
	answer, b := employee("one", "one@example.com"), c.browser()
	user := c.signedOn(answer)
	user.must(fmt.Sprintf(`deleteUser(id: %q, eraseNow: true)`, user.ID))
	assertRefused(t, b.signOn(answer), http.StatusForbidden, "was deleted")
	c.in.worker()
	testenv.Eventually(t, "the user is erased", func() bool { return c.userCount() == 1 })
	assertRefused(t, b.signOn(answer), http.StatusForbidden, "was erased")
	assertRefused(t, b.signOn(answer), http.StatusForbidden, "was erased")
	assert.NotEqual(t, user.ID, b.user(b.accept(c.invite("VIEWER"), answer)).ID)
}

func TestAnExistingAccountIsConnectedByItsOwner(t *testing.T) {
	c := newCompany(t, admitting...)
	owner, other := c.join(c.client, "one@example.com", "VIEWER"), c.join(c.client, "two@example.com", "VIEWER")
	answer := employee("one", owner.Email)
	assertRefused(t, c.browser().signOn(answer), http.StatusForbidden, "is not connected to you")

	c.clock.Advance(11 * time.Minute)
	assert.Equal(t, "INVALID password", owner.attempt(`startSignOn(connect: true)`))
	assert.Equal(t, "UNAUTHENTICATED", c.as("").refusal(`mutation { startSignOn(connect: true) { url } }`, nil))
	connect := func(who member) page {
		b := c.browser()
		return b.comeBack(c.provider.SignIn(b.startWith(who.key, `connect: true, next: "/account", password: "`+goodPassword+`"`), answer))
	}
	assert.Equal(t, "/app/account", connect(owner).header.Get("Location"))
	connected := c.signedOn(answer)
	assert.Equal(t, owner.ID, connected.ID)
	assertRefused(t, connect(other), http.StatusBadRequest, "connected to another account")

	assert.Equal(t, "INVALID ", connected.attempt(`disconnectSignOn`), "they might have no other way in")
	owner.must(`disconnectSignOn(password: "` + goodPassword + `")`)
	connected.awaitRefusal("UNAUTHENTICATED")
	assertRefused(t, c.browser().signOn(answer), http.StatusForbidden, "is not connected to you")
	assert.Subset(t, c.actionsIn("installationAuditLog"), []string{"user.sign_on_connected", "user.sign_on_disconnected"})
}

func TestAnInvitationConnectsAnAccountOnlyToWhoeverHasItsAddress(t *testing.T) {
	c := newCompany(t)
	victim, owner := c.owner("victim@example.com"), c.owner("owner@example.com")
	unverified := employee("chosen", victim.Email, vars{"email_verified": false})
	const notConnected = "is not connected to you"
	assertRefused(t, c.browser().accept(owner.inviteAddress(victim.Email), unverified), http.StatusForbidden, notConnected)
	assertRefused(t, c.browser().accept(c.invite("VIEWER"), employee("real", victim.Email)), http.StatusForbidden, notConnected)
	byKey := c.newKey("MANAGE", "READ_LINKS", "READ_STATS").inviteAddress(victim.Email)
	assertRefused(t, c.browser().accept(byKey, unverified), http.StatusForbidden, notConnected)
	assert.Zero(t, victim.linkCount())
	guarded := c.owner("guarded@example.com")
	c.enrol(guarded)
	for _, email := range []string{guarded.Email, "admin@localhost"} {
		assertRefused(t, c.browser().accept(c.inviteAddress(email), employee("other", email)), http.StatusForbidden, "only its owner")
	}
	assert.Zero(t, guarded.linkCount())

	b := c.browser()
	assert.Equal(t, victim.ID, b.user(b.accept(owner.inviteAddress(victim.Email), employee("real", victim.Email))).ID)
	// Whoever made the account may not be whoever has its address.
	victim.awaitRefusal("UNAUTHENTICATED")
	assert.NotEmpty(t, c.signIn(victim.Email, goodPassword).UserErrors)
	assertRefused(t, c.browser().accept(c.inviteAddress(victim.Email), employee("successor", victim.Email)), http.StatusForbidden, notConnected)

	byAdmin := c.inviteAddress(owner.Email)
	assert.Equal(t, owner.ID, b.user(b.accept(byAdmin, employee("entra", owner.Email, vars{"email_verified": nil}))).ID)
}

func TestASignOnSessionEndsAfterADayAndGetsNoPasswordByMail(t *testing.T) {
	box := mailtest.Start(t, mailtest.Options{})
	c := newCompany(t, append(mailTo(box), admitting...)...)
	user := c.signedOn(employee("one", "one@example.com"))
	c.clock.Advance(24*time.Hour - 5*time.Minute)
	user = c.refreshed(user.Refresh)
	c.clock.Advance(5 * time.Minute)
	user.awaitRefusal("UNAUTHENTICATED")
	assert.Equal(t, "UNAUTHENTICATED", c.as("").refusal(refresh, vars{"token": user.Refresh}))

	c.as("").must(`requestPasswordReset(email: "one@example.com")`)
	c.as("").must(`requestPasswordReset(email: "admin@localhost")`)
	awaitLink(t, box, "admin@localhost")
	require.NoError(t, c.stop())
	assert.Len(t, box.Received(), 1)
}

func TestSignOnReturnsOnlyToThePagesOfTheDashboard(t *testing.T) {
	c := newCompany(t, append([]string{"--base-url=https://example.com/go"}, admitting...)...)
	for next, want := range map[string]string{
		"/links/a-b_c/edit?tag=a%20b": "/go/app/links/a-b_c/edit?tag=a%20b",
		"/?search=x":                  "/go/app/?search=x",
		"":                            "/go/app/",
		"//example.org":               "/go/app/",
		"/../code":                    "/go/app/",
		"/%2e%2e/code":                "/go/app/",
		`/\example.org`:               "/go/app/",
		"https://example.org/":        "/go/app/",
	} {
		b := c.browser()
		page := b.start("?" + url.Values{"next": {next}}.Encode())
		assert.Contains(t, page, url.QueryEscape("https://example.com/go/-/sso/callback"))
		assert.Equal(t, want, b.comeBack(c.provider.SignIn(page, employee("one", "one@example.com"))).header.Get("Location"), next)
	}
}

func TestHoplineStartsAndRedirectsWhileTheProviderIsDown(t *testing.T) {
	c := newCompany(t, admitting...)
	c.provider.Down.Store(true)
	c.server = c.in.server(append(admitting, noWorker)...)
	assert.Equal(t, "https://example.com/", c.location(c.mustCreate(vars{"url": "https://example.com/"}).Code))
	assertRefused(t, c.as("").get("/-/sso/start"), http.StatusServiceUnavailable, "Try again later")
	c.provider.Down.Store(false)
	c.signedOn(employee("one", "one@example.com"))

	found, _ := c.in.command("doctor")
	assert.Regexp(t, `ok +Sign-on .*/-/sso/callback`, found)
	found, _ = c.in.command("doctor", "--oidc-issuer="+c.provider.Issuer+"/")
	assert.Regexp(t, `PROBLEM +Sign-on .*did not match`, found)

	c.in.environ = nil
	assertRefused(t, c.in.server(noWorker).as("").get("/-/sso/start"), http.StatusNotFound, "not set up")
}

func TestWithPasswordsOffACommandStillLetsTheOperatorIn(t *testing.T) {
	c := newCompany(t)
	before := c.join(c.client, "one@example.com", "VIEWER")
	c.in.environ = append(c.in.environ, "HOPLINE_PASSWORDS=false")
	c.server = c.in.server(noWorker, "--open-signup=true")
	c.provider.Down.Store(true)

	assert.Equal(t, "UNAUTHENTICATED", before.on(c.server).refusal(countLinks, nil))
	assert.Equal(t, "UNAUTHENTICATED", c.as("").refusal(refresh, vars{"token": before.Refresh}))
	for _, refused := range []sessionPayload{c.signIn(before.Email, goodPassword), c.signUp("two@example.com", c.invite("VIEWER")), c.signUp("two@example.com", nil)} {
		require.Len(t, refused.UserErrors, 1)
		assert.Contains(t, refused.UserErrors[0].Message, "Passwords are turned off")
	}
	assert.JSONEq(t, `{"data": {"installation": {"singleSignOn": true, "passwords": false, "openSignUp": false}}}`,
		c.graphql(`{ installation { singleSignOn passwords openSignUp } }`, nil).body)
	require.ErrorContains(t, c.in.run("reset-password", "admin@localhost"), "sign-in-link")

	link := func() string {
		out, err := c.in.command("sign-in-link", "admin@localhost")
		require.NoError(t, err)
		_, token, found := strings.Cut(strings.TrimSpace(out), "/app/finish-sign-in#")
		require.True(t, found, out)
		return token
	}
	token := link()
	assert.Equal(t, "UNAUTHENTICATED", c.as("").refusal(refresh, vars{"token": token}), "it is no refresh token")
	operator := c.signedIn(c.finishSignIn(token, nil))
	assert.True(t, operator.viewer().Admin)
	assert.Equal(t, "INVALID token", c.finishSignIn(token, nil).problems(), "it works once")
	assert.Equal(t, "INVALID token", c.finishSignIn(operator.Refresh, nil).problems(), "a refresh token is no link")
	late := link()
	c.clock.Advance(10 * time.Minute)
	assert.Equal(t, "INVALID token", c.finishSignIn(late, nil).problems())
	assert.Contains(t, c.actionsIn("installationAuditLog"), "user.sign_in_link_made")
}

func (c *client) finishSignIn(token, code any) sessionPayload {
	c.t.Helper()
	return ask[sessionPayload](c.as(""), `mutation($token: String, $code: String) { it: finishSignIn(token: $token, code: $code) { `+sessionFields+` } }`,
		vars{"token": token, "code": code})
}
