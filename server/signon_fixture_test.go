package main

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth/sso/ssotest"
	"hopline/internal/dev/testenv"
)

// company is an installation with single sign-on.
type company struct {
	*server
	in       *installation
	provider *ssotest.Provider
	clock    *testenv.Clock
}

func newCompany(t *testing.T, flags ...string) *company {
	t.Helper()
	t.Parallel()
	in, clock := migrated(t), testenv.NewClock(time.Now())
	provider := ssotest.Start(t, clock.Now)
	in.now = clock.Now
	in.environ = signOnAt(provider)
	return &company{in.server(append(flags, noWorker)...), in, provider, clock}
}

func signOnAt(provider *ssotest.Provider) []string {
	return []string{
		"HOPLINE_OIDC_ISSUER=" + provider.Issuer, "HOPLINE_OIDC_CLIENT_ID=" + ssotest.ClientID, "HOPLINE_OIDC_CLIENT_SECRET=" + ssotest.ClientSecret,
	}
}

// admitting lets people of example.com in as editors.
var admitting = []string{"--oidc-domains=@Example.com", "--oidc-workspace=default", "--oidc-role=editor"}

// employee returns the provider's answer for someone whose address it has verified.
func employee(subject, email string, more ...vars) ssotest.Answer {
	claims := vars{"sub": subject, "email": email, "email_verified": true}
	for _, further := range more {
		maps.Copy(claims, further)
	}
	return ssotest.Answer{Claims: claims}
}

// browser keeps the cookies that a server sets.
type browser struct {
	*company
	cookies map[string]string
}

func (c *company) browser() *browser { return &browser{c, map[string]string{}} }

// withCookies returns a client that sends the browser's cookies, and that token if it is not empty.
func (b *browser) withCookies(token string) *client {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(b.cookies)) {
		pairs = append(pairs, name+"="+b.cookies[name])
	}
	return b.as(token).with("Cookie", strings.Join(pairs, "; "))
}

func (b *browser) keep(got page) page {
	for _, cookie := range (&http.Response{Header: got.header}).Cookies() {
		assert.True(b.t, cookie.HttpOnly, cookie.Name)
		if b.cookies[cookie.Name] = cookie.Value; cookie.MaxAge < 0 {
			delete(b.cookies, cookie.Name)
		}
	}
	return got
}

// start begins a plain sign-on, and returns the provider's page.
func (b *browser) start(query string) string {
	b.t.Helper()
	got := b.keep(b.withCookies("").get("/-/sso/start" + query))
	require.Equal(b.t, http.StatusFound, got.status, got.body)
	return got.header.Get("Location")
}

// startWith begins one through the API, as the holder of that token.
func (b *browser) startWith(token, arguments string) string {
	b.t.Helper()
	var answer struct {
		Data struct{ StartSignOn struct{ URL string } }
	}
	got := b.keep(b.withCookies(token).graphql(`mutation { startSignOn(`+arguments+`) { url userErrors { message } } }`, nil))
	require.NoError(b.t, json.Unmarshal([]byte(got.body), &answer))
	require.NotEmpty(b.t, answer.Data.StartSignOn.URL, got.body)
	return answer.Data.StartSignOn.URL
}

func (b *browser) comeBack(query url.Values) page {
	return b.keep(b.withCookies("").get("/-/sso/callback?" + query.Encode()))
}

func (b *browser) signOn(answer ssotest.Answer) page {
	b.t.Helper()
	return b.comeBack(b.provider.SignIn(b.start(""), answer))
}

func (b *browser) accept(invitation string, answer ssotest.Answer) page {
	b.t.Helper()
	return b.comeBack(b.provider.SignIn(b.startWith("", fmt.Sprintf("invitation: %q", invitation)), answer))
}

// user returns who the sign-on that ended with that page has signed in.
func (b *browser) user(got page) member {
	b.t.Helper()
	require.Equal(b.t, http.StatusFound, got.status, got.body)
	require.NotEmpty(b.t, b.cookies["hopline_refresh"])
	return b.refreshed(b.cookies["hopline_refresh"])
}

func (c *company) signedOn(answer ssotest.Answer) member {
	c.t.Helper()
	b := c.browser()
	return b.user(b.signOn(answer))
}

func assertRefused(t *testing.T, got page, status int, words string) {
	t.Helper()
	assert.Equal(t, status, got.status, got.body)
	assert.Contains(t, html.UnescapeString(got.body), words)
	assert.NotContains(t, strings.Join(got.header.Values("Set-Cookie"), " "), "hopline_refresh")
}

// inviteAddress returns the token of a viewer's invitation that is bound to an address, where no mail is sent.
func (c *client) inviteAddress(email string) string {
	c.t.Helper()
	got := ask[struct{ URL string }](c, fmt.Sprintf(`mutation { it: createInvitation(role: VIEWER, email: %q) { url } }`, email), nil)
	_, token, found := strings.Cut(got.URL, "#")
	require.True(c.t, found, got.URL)
	return token
}

func (c *client) userCount() int {
	return len(ask[struct{ Nodes []struct{} }](c, `{ it: allUsers(first: 100) { nodes { id } } }`, nil).Nodes)
}

// actionsIn returns the actions in an audit log, such as "auditLog", newest first.
func (c *client) actionsIn(log string) (actions []string) {
	for _, entry := range ask[struct{ Nodes []struct{ Action string } }](c, `{ it: `+log+`(first: 100) { nodes { action } } }`, nil).Nodes {
		actions = append(actions, entry.Action)
	}
	return actions
}
