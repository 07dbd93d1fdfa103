package main

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

const (
	goodPassword = "plums in the icebox"
	// behindProxy lets a test name each client's address with [client.from].
	behindProxy = "--trusted-proxies=127.0.0.1"

	sessionFields = `session { accessToken refreshToken user { id email } } ` + userErrors
	signIn        = `mutation($input: SignInInput!) { it: signIn(input: $input) { ` + sessionFields + ` } }`
	signUp        = `mutation($input: SignUpInput!) { it: signUp(input: $input) { ` + sessionFields + ` } }`
	refresh       = `mutation($token: String) { it: refreshSession(refreshToken: $token) { ` + sessionFields + ` } }`
	whoAmI        = `{ it: viewer { user { id email } workspace { id name } scopes admin } }`
	countLinks    = `{ links { totalCount } }`
)

// as returns a client that sends another API key or access token. With none, it is nobody.
func (c *client) as(token string) *client {
	other := *c
	other.key = token
	return &other
}

// on returns the same caller as a client of another server.
func (c *client) on(s *server) *client {
	other := *c
	other.base = s.base
	return &other
}

func (c *client) with(header, value string) *client {
	other := *c
	other.headers = slices.Concat(c.headers, []string{header, value})
	return &other
}

func (c *client) in(workspace string) *client { return c.with("Hopline-Workspace", workspace) }

func (c *client) from(address string) *client { return c.with("X-Forwarded-For", address) }

// refusal returns the code of an operation's first top-level error, if it has one.
func (c *client) refusal(query string, variables vars) string {
	c.t.Helper()
	code, _ := c.try(query, variables, nil)
	return code
}

// awaitRefusal waits until reading links gives that code, or works if it is empty.
func (c *client) awaitRefusal(code string) {
	c.t.Helper()
	testenv.Eventually(c.t, "reading links gives "+code, func() bool { return c.refusal(countLinks, nil) == code })
}

// must runs one mutation field, such as `leaveWorkspace`, that has to work.
func (c *client) must(field string) {
	c.t.Helper()
	require.Empty(c.t, c.attempt(field), field)
}

// attempt runs one mutation field, and returns its problems.
func (c *client) attempt(field string) string {
	c.t.Helper()
	return ask[outcome](c, `mutation { it: `+field+` { `+userErrors+` } }`, nil).problems()
}

type viewer struct {
	User      struct{ ID, Email string }
	Workspace struct{ ID, Name string }
	Scopes    []string
	Admin     bool
}

func (c *client) viewer() viewer {
	c.t.Helper()
	return ask[viewer](c, whoAmI, nil)
}

type sessionPayload struct {
	Session *struct {
		AccessToken, RefreshToken string
		User                      struct{ ID, Email string }
	}
	outcome
}

// member is a signed-in user, and a client that acts as them.
type member struct {
	*client
	ID, Email, Workspace, Refresh string
}

// signedIn returns the user of a session that must have started.
func (c *client) signedIn(got sessionPayload) member {
	c.t.Helper()
	require.Empty(c.t, got.UserErrors)
	user := c.as(got.Session.AccessToken)
	return member{user, got.Session.User.ID, got.Session.User.Email, user.viewer().Workspace.ID, got.Session.RefreshToken}
}

func (c *client) signIn(email, password string) sessionPayload {
	c.t.Helper()
	return ask[sessionPayload](c.as(""), signIn, vars{"input": vars{"email": email, "password": password}})
}

// signUp takes an invitation's token, or nil.
func (c *client) signUp(email string, invitation any) sessionPayload {
	c.t.Helper()
	return ask[sessionPayload](c.as(""), signUp, vars{"input": vars{"email": email, "password": goodPassword, "invitation": invitation}})
}

// invite returns the token of a new invitation to the client's workspace.
func (c *client) invite(role string) string {
	c.t.Helper()
	got := ask[struct{ URL string }](c, `mutation($role: Role!) { it: createInvitation(role: $role) { url } }`, vars{"role": role})
	_, token, found := strings.Cut(got.URL, "/app/invite#")
	require.True(c.t, found, got.URL)
	return token
}

// join makes a user who has that role, such as "VIEWER", in the inviter's workspace.
func (s *server) join(by *client, email, role string) member {
	s.t.Helper()
	return s.signedIn(s.signUp(email, by.invite(role)))
}

// owner makes a user whose only workspace is one of their own.
func (s *server) owner(email string) member {
	s.t.Helper()
	m := s.join(s.client, email, "VIEWER")
	own := ask[struct{ Workspace struct{ ID string } }](m.client,
		`mutation($name: String!) { it: createWorkspace(name: $name) { workspace { id } } }`, vars{"name": email}).Workspace.ID
	m.in(m.Workspace).must(`leaveWorkspace`)
	m.client, m.Workspace = m.in(own), own
	return m
}

// apiKey is a client that acts with a key.
type apiKey struct {
	*client
	ID string
}

// newKey makes a key in the client's workspace, with scopes such as "READ_LINKS".
func (c *client) newKey(scopes ...string) apiKey {
	c.t.Helper()
	return c.newKeyFrom(vars{"name": "partner", "scopes": scopes})
}

func (c *client) newKeyFrom(input vars) apiKey {
	c.t.Helper()
	got := ask[struct {
		APIKey struct{ ID string }
		Secret string
		outcome
	}](c, `mutation($input: CreateApiKeyInput!) { it: createApiKey(input: $input) { apiKey { id } secret `+userErrors+` } }`, vars{"input": input})
	require.Empty(c.t, got.UserErrors)
	return apiKey{newClient(c.t, c.base, got.Secret), got.APIKey.ID}
}
