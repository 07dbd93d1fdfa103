package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mail/mailtest"
)

// authenticator is a user's app, and the recovery codes that they wrote down.
type authenticator struct {
	secret   string
	recovery []string
	clock    *testenv.Clock
}

func (a authenticator) at(offset time.Duration) string {
	code, _ := totp.GenerateCode(a.secret, a.clock.Now().Add(offset))
	return code
}

// next waits for a code that has not been used.
func (a authenticator) next() string {
	a.clock.Advance(30 * time.Second)
	return a.at(0)
}

func (c *company) enrol(user member) authenticator {
	c.t.Helper()
	setup := ask[struct {
		Setup struct{ Secret, URL, QRCode string }
	}](user.client, `mutation { it: setUpSecondFactor { setup { secret url qrCode } } }`, nil).Setup
	assert.Contains(c.t, setup.URL, "secret="+setup.Secret)
	assert.True(c.t, strings.HasPrefix(setup.QRCode, "data:image/png;base64,iVBOR"))
	app := authenticator{secret: setup.Secret, clock: c.clock}
	app.recovery = ask[struct{ RecoveryCodes []string }](user.client, fmt.Sprintf(`mutation { it: confirmSecondFactor(code: %q) { recoveryCodes } }`, app.at(0)), nil).RecoveryCodes
	require.Len(c.t, app.recovery, 10)
	return app
}

func (c *client) signInWithCode(email, password, code string) sessionPayload {
	c.t.Helper()
	return ask[sessionPayload](c.as(""), signIn, vars{"input": vars{"email": email, "password": password, "code": code}})
}

func TestASecondFactorIsNeededAtSignInAndNoCodeWorksTwice(t *testing.T) {
	c := newCompany(t)
	user := c.join(c.client, "one@example.com", "VIEWER")
	earlier := c.signedIn(c.signIn(user.Email, goodPassword))
	user.must(`setUpSecondFactor`)
	assert.Equal(t, "INVALID code", user.attempt(`confirmSecondFactor(code: "wrong")`))
	assert.Empty(t, c.signIn(user.Email, goodPassword).UserErrors, "nothing changes until it is confirmed")
	app := c.enrol(user)
	earlier.awaitRefusal("UNAUTHENTICATED")
	assert.Equal(t, "INVALID ", user.attempt(`setUpSecondFactor`), "a session cannot swap it for another")
	try := func(code string) string { return c.signInWithCode(user.Email, goodPassword, code).problems() }

	assert.Equal(t, "CODE_REQUIRED input.code", try(""))
	assert.Equal(t, "INVALID input", c.signInWithCode(user.Email, "a wrong password", app.recovery[0]).problems())
	assert.Equal(t, "INVALID input.code", try(app.at(0)), "the code that confirmed it")
	code := app.next()
	assert.Equal(t, map[string]int{"": 1, "INVALID input.code": 3}, atOnce(4, func(int) string { return try(code[:3] + " " + code[3:]) }))
	assert.Equal(t, "INVALID input.code", try(app.at(-30*time.Second)), "an earlier code")
	assert.Equal(t, "INVALID input.code", try(app.at(time.Minute)))
	assert.Empty(t, try(app.at(30*time.Second)), "a clock that is a little fast")

	assert.Empty(t, try(strings.ToUpper(strings.ReplaceAll(app.recovery[0], "-", " "))))
	assert.Equal(t, "INVALID input.code", try(app.recovery[0]))
	assert.Contains(t, user.graphql(`{ viewer { user { recoveryCodesLeft } } }`, nil).body, `:9}`)
	replaced := ask[struct{ RecoveryCodes []string }](user.client, fmt.Sprintf(`mutation { it: replaceRecoveryCodes(code: %q) { recoveryCodes } }`, app.recovery[1]), nil)
	assert.Equal(t, "INVALID input.code", try(app.recovery[2]))

	assert.Equal(t, "CODE_REQUIRED code", user.attempt(`removeSecondFactor(code: " ")`))
	user.must(fmt.Sprintf(`removeSecondFactor(code: %q)`, replaced.RecoveryCodes[0]))
	assert.Empty(t, try(""))
	assert.Subset(t, c.actionsIn("installationAuditLog"), []string{"user.second_factor_added", "user.recovery_codes_replaced", "user.second_factor_removed"})
}

func TestWrongCodesAreLimitedFromAllAddressesTogetherUntilACommandResetsTheFactor(t *testing.T) {
	c := newCompany(t, behindProxy)
	user := c.join(c.client, "one@example.com", "VIEWER")
	app := c.enrol(user)
	for i := range 5 {
		assert.Equal(t, "INVALID input.code", c.from(fmt.Sprint("192.0.2.", i)).signInWithCode(user.Email, goodPassword, "wrong").problems())
	}
	right := vars{"input": vars{"email": user.Email, "password": goodPassword, "code": app.next()}}
	assert.Equal(t, "RATE_LIMITED", c.as("").refusal(signIn, right))
	assert.Equal(t, "RATE_LIMITED", user.refusal(fmt.Sprintf(`mutation { removeSecondFactor(code: %q) { user { id } } }`, app.recovery[0]), nil))

	require.ErrorContains(t, c.in.run("reset-second-factor", "admin@localhost"), "has no second factor")
	require.NoError(t, c.in.run("reset-second-factor", user.Email))
	user.awaitRefusal("UNAUTHENTICATED")
	app = c.enrol(c.signedIn(c.signIn(user.Email, goodPassword)))
	c.signedIn(c.signInWithCode(user.Email, goodPassword, app.next()))
	assert.Contains(t, c.actionsIn("installationAuditLog"), "user.second_factor_reset")
}

func TestNoWayInBypassesASecondFactor(t *testing.T) {
	box := mailtest.Start(t, mailtest.Options{})
	c := newCompany(t, append(mailTo(box), admitting...)...)
	user := c.join(c.client, "one@example.com", "VIEWER")
	app := c.enrol(user)

	c.as("").must(`requestPasswordReset(email: "one@example.com")`)
	c.as("").must(fmt.Sprintf(`resetPassword(token: %q, newPassword: "so sweet and so cold")`, awaitLink(t, box, user.Email)))
	assert.Equal(t, "CODE_REQUIRED input.code", c.signIn(user.Email, "so sweet and so cold").problems())
	generated, err := c.in.command("reset-password", user.Email)
	require.NoError(t, err)
	assert.Equal(t, "CODE_REQUIRED input.code", c.signIn(user.Email, strings.TrimSpace(generated)).problems())

	link, err := c.in.command("sign-in-link", user.Email)
	require.NoError(t, err)
	_, token, _ := strings.Cut(strings.TrimSpace(link), "#")
	assert.Equal(t, "CODE_REQUIRED code", c.finishSignIn(token, nil).problems())
	c.signedIn(c.finishSignIn(token, app.next()))

	answer, b := employee("two", "two@example.com"), c.browser()
	app = c.enrol(c.signedOn(answer))
	got := b.comeBack(c.provider.SignIn(b.start("?next=/tags"), answer))
	assert.Equal(t, "/app/finish-sign-in?next=%2Ftags", got.header.Get("Location"))
	assert.NotContains(t, b.cookies, "hopline_refresh")
	pending := b.cookies["hopline_pending"]
	assert.Equal(t, "UNAUTHENTICATED", c.as("").refusal(refresh, vars{"token": pending}))
	assert.Equal(t, "INVALID token", c.finishSignIn(pending, app.recovery[0]).problems(), "in a link it would sign somebody else in")
	assert.Equal(t, "INVALID code", b.withCookies("").finishSignIn(nil, "wrong").problems())
	b.keep(b.withCookies("").graphql(fmt.Sprintf(`mutation { finishSignIn(code: %q) { session { accessToken } } }`, app.next()), nil))
	assert.NotContains(t, b.cookies, "hopline_pending")
	assert.Equal(t, "two@example.com", b.user(got).Email)
}

func TestAWorkspaceCanRequireASecondFactor(t *testing.T) {
	c := newCompany(t)
	owner := c.owner("owner@example.com")
	other := c.join(owner.client, "other@example.com", "OWNER")
	key, manager, invitation := other.newKey("READ_LINKS", "MANAGE"), owner.newKey("MANAGE"), other.invite("OWNER")
	assert.Equal(t, "INVALID required", owner.attempt(`setSecondFactorRequired(required: true)`))
	app := c.enrol(owner)
	owner.must(`setSecondFactorRequired(required: true)`)

	code, message := other.try(countLinks, nil, nil)
	assert.Equal(t, "FORBIDDEN", code)
	assert.Contains(t, message, "requires a second factor")
	assert.Equal(t, http.StatusForbidden, other.rest(http.MethodGet, "/api/v1/links", nil).status)
	assert.JSONEq(t, `{"data": {"viewer": {"needsSecondFactor": true, "scopes": []}}}`, other.graphql(`{ viewer { needsSecondFactor scopes } }`, nil).body)
	for _, c := range []*client{other.client, manager.client} {
		assert.Equal(t, "FORBIDDEN", c.refusal(`mutation { setSecondFactorRequired(required: false) { workspace { id } } }`, nil))
	}
	assert.Equal(t, "FORBIDDEN", other.refusal(fmt.Sprintf(`mutation { deleteWorkspace(id: %q) { deletedId } }`, owner.Workspace), nil))
	assert.Equal(t, []string{"READ_LINKS"}, key.viewer().Scopes)
	assert.Equal(t, "INVALID input.invitation", c.signUp("third@example.com", invitation).problems())
	assert.ElementsMatch(t, []vars{{"email": owner.Email, "secondFactor": true}, {"email": other.Email, "secondFactor": false}},
		ask[struct{ Nodes []vars }](owner.client, `{ it: members { nodes { email secondFactor } } }`, nil).Nodes)

	c.enrol(other)
	assert.Zero(t, other.linkCount())
	c.signedIn(c.signUp("third@example.com", invitation))
	owner.must(fmt.Sprintf(`removeSecondFactor(code: %q)`, app.next()))
	assert.Equal(t, "FORBIDDEN", owner.refusal(countLinks, nil))
}

func TestUsersSeeAndEndTheirSessions(t *testing.T) {
	c := newCompany(t)
	first, stranger := c.join(c.client, "one@example.com", "VIEWER"), c.join(c.client, "two@example.com", "VIEWER")
	another := func() member {
		c.clock.Advance(time.Second)
		return c.signedIn(c.signIn(first.Email, goodPassword))
	}
	second, third := another(), another()
	type session struct {
		ID, Method, Browser, OperatingSystem string
		Current                              bool
	}
	list := func() []session {
		return ask[struct{ Nodes []session }](first.client, `{ it: sessions { nodes { id current method browser operatingSystem } } }`, nil).Nodes
	}
	listed := list()
	require.Len(t, listed, 3)
	assert.Equal(t, session{listed[2].ID, "PASSWORD", "Firefox", "Linux", true}, listed[2])

	end := fmt.Sprintf(`endSession(id: %q)`, listed[0].ID)
	assert.Equal(t, "NOT_FOUND id", stranger.attempt(end))
	first.must(end)
	third.awaitRefusal("UNAUTHENTICATED")
	assert.Zero(t, second.linkCount())
	first.must(`endOtherSessions`)
	second.awaitRefusal("UNAUTHENTICATED")
	assert.Equal(t, listed[2:], list())
	assert.Zero(t, stranger.linkCount())
}
