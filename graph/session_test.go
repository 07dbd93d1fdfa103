package graph_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth/workspace"
)

func TestSessions(t *testing.T) {
	t.Parallel()
	shared := newAPI(t, func(o *workspace.Options) { o.BaseURL += "/shorts" }).as("")
	shared.signUp("owner@example.com", "")
	const (
		signIn = `mutation($password: String!, $cookie: Boolean! = false) {
			signIn(input: {email: "owner@example.com", password: $password, useCookie: $cookie}) { session { refreshToken } } }`
		refresh = `mutation($token: String) { refreshSession(refreshToken: $token) { session { refreshToken } } }`
		signOut = `mutation($token: String) { signOut(refreshToken: $token) { done } }`
	)
	withCookie := vars{"password": goodPassword, "cookie": true}
	cookieOf := func(t *testing.T, got answer) *http.Cookie {
		t.Helper()
		cookie, err := http.ParseSetCookie(got.Header().Get("Set-Cookie"))
		require.NoError(t, err, got.Body.String())
		return cookie
	}
	header := func(cookie *http.Cookie) string { return cookie.Name + "=" + cookie.Value }

	t.Run("a session says who it is for and when it ends", func(t *testing.T) {
		got := shared.in(t).ask(`mutation($password: String!) { signUp(input: {email: "New@example.com", name: "New", password: $password}) {
			session { accessTokenExpiresAt refreshTokenExpiresAt user { email name plan admin suspended } } } }`, vars{"password": goodPassword})
		assert.JSONEq(t, `{"signUp": {"session": {"accessTokenExpiresAt": "2030-01-31T12:15:00Z", "refreshTokenExpiresAt": "2030-03-02T12:00:00Z",
			"user": {"email": "new@example.com", "name": "New", "plan": "REGISTERED", "admin": false, "suspended": false}}}}`, string(got.Data))
		assert.Empty(t, got.Header().Get("Set-Cookie"))
	})

	t.Run("a refresh token is traded for another until sign-out", func(t *testing.T) {
		a := shared.in(t)
		first := a.text(signIn, vars{"password": goodPassword})
		second := a.text(refresh, vars{"token": first})
		assert.NotEqual(t, first, second)
		assert.JSONEq(t, `{"signOut": {"done": true}}`, a.data(signOut, vars{"token": second}))
		a.ask(refresh, vars{"token": second}).fails(t, "UNAUTHENTICATED", "Sign in")
		a.ask(refresh, nil).fails(t, "UNAUTHENTICATED", "Sign in")
	})

	t.Run("the cookie takes the place of the payload", func(t *testing.T) {
		a := shared.in(t)
		got := a.ask(signIn, withCookie, "Origin", baseURL)
		assert.Contains(t, string(got.Data), `"refreshToken":null`)
		first := cookieOf(t, got)
		assert.Equal(t, "hopline_refresh="+first.Value+"; Path=/shorts/graphql; Max-Age=2592000; HttpOnly; Secure; SameSite=Strict", first.Raw)
		a.ask(`{ viewer { admin } }`, nil, "Cookie", header(first)).fails(t, "UNAUTHENTICATED", "")

		got = a.ask(refresh, nil, "Cookie", header(first), "Sec-Fetch-Site", "same-origin")
		assert.Contains(t, string(got.Data), `"refreshToken":null`)
		second := cookieOf(t, got)
		assert.NotEqual(t, first.Value, second.Value)

		assert.Negative(t, cookieOf(t, a.ask(signOut, nil, "Cookie", header(second))).MaxAge)
		got = a.ask(refresh, nil, "Cookie", header(second))
		got.fails(t, "UNAUTHENTICATED", "ended")
		assert.Negative(t, cookieOf(t, got).MaxAge)
	})

	t.Run("another origin can neither set nor use the cookie", func(t *testing.T) {
		a := shared.in(t)
		cookie := header(cookieOf(t, a.ask(signIn, withCookie)))
		for name, value := range map[string]string{"Origin": "https://other.example", "Sec-Fetch-Site": "same-site"} {
			for _, query := range []string{signIn, refresh, signOut} {
				got := a.ask(query, withCookie, "Cookie", cookie, name, value)
				got.fails(t, "FORBIDDEN", "own origin")
				assert.Empty(t, got.Header().Get("Set-Cookie"))
			}
			assert.Empty(t, a.ask(signIn, vars{"password": goodPassword}, name, value).Errors)
		}
		assert.Empty(t, a.ask(refresh, nil, "Cookie", cookie).Errors)
	})

	t.Run("a user changes their name and password", func(t *testing.T) {
		a := shared.in(t).signUp("changer@example.com", "")
		assert.Equal(t, "Changer", a.text(`mutation { renameUser(name: "Changer") { user { name } } }`, nil))
		assert.JSONEq(t, `{"changePassword": {"done": true}}`, a.data(
			`mutation($old: String!) { changePassword(currentPassword: $old, newPassword: "another password") { done } }`, vars{"old": goodPassword}))
		assert.Equal(t, "Changer", a.text(
			`mutation { signIn(input: {email: "changer@example.com", password: "another password"}) { session { user { name } } } }`, nil))
	})

	t.Run("aliases do not multiply attempts", func(t *testing.T) {
		got := shared.in(t).ask("mutation {"+numbered(`a%d: signIn(input: {email: "guessed@example.com", password: "a wrong guess"}) { __typename }`, 12)+"}", nil)
		got.fails(t, "RATE_LIMITED", "")
		assert.Len(t, got.Errors, 2)
		assert.Equal(t, 900, got.Errors[0].Extensions.RetryAfter)
		assert.Equal(t, "900", got.Header().Get("Retry-After"))
		assert.NotContains(t, got.Body.String()+shared.log.String(), "a wrong guess")
	})
}
