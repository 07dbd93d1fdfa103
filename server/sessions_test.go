package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func (c *client) refreshed(token string) member {
	c.t.Helper()
	return c.signedIn(ask[sessionPayload](c.as(""), refresh, vars{"token": token}))
}

func TestExpiredUnsignedAndWronglySignedTokensAreRefused(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	clock := testenv.NewClock(time.Now())
	in.now = clock.Now
	s := in.server(noWorker)
	user := s.join(s.client, "viewer@example.com", "VIEWER")
	refused := func(token, what string) {
		assert.Equal(t, "UNAUTHENTICATED", s.as(token).refusal(countLinks, nil), what)
		assert.Equal(t, http.StatusUnauthorized, s.as(token).rest(http.MethodGet, "/api/v1/links", nil).status, what)
	}

	claims := jwt.MapClaims{}
	_, _, err := jwt.NewParser().ParseUnverified(user.key, claims)
	require.NoError(t, err)
	signed := func(method jwt.SigningMethod, key any) string {
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		require.NoError(t, err)
		return token
	}
	parts := strings.Split(user.key, ".")
	refused(signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType), "unsigned")
	refused(parts[0]+"."+parts[1]+".", "signature left off")
	refused(signed(jwt.SigningMethodHS256, []byte(adminAPIKey)), "signed with another key")
	refused(user.Refresh, "a refresh token")
	claims["exp"] = clock.Now().Add(24 * time.Hour).Unix()
	parts[1] = strings.Split(signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType), ".")[1]
	refused(strings.Join(parts, "."), "claims changed")

	clock.Advance(14 * time.Minute)
	assert.Zero(t, user.linkCount())
	clock.Advance(time.Minute + time.Second)
	refused(user.key, "expired")
	assert.Zero(t, s.refreshed(user.Refresh).linkCount())
}

func TestASessionEndsOnEveryServer(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s, other := in.server(noWorker), in.server(noWorker)
	user := s.join(s.client, "viewer@example.com", "VIEWER")
	another := func() member { return other.signedIn(other.signIn(user.Email, goodPassword)) }
	ended := func(m member) {
		t.Helper()
		m.awaitRefusal("UNAUTHENTICATED")
		assert.Equal(t, "UNAUTHENTICATED", s.as("").refusal(refresh, vars{"token": m.Refresh}))
	}

	copied := another()
	rotated := other.refreshed(copied.Refresh)
	assert.NotEqual(t, copied.Refresh, rotated.Refresh)
	assert.Equal(t, "UNAUTHENTICATED", s.as("").refusal(refresh, vars{"token": copied.Refresh}))
	ended(rotated)

	leaving := another()
	leaving.on(s).must(`signOut`)
	ended(leaving)

	forgotten := another()
	user.must(fmt.Sprintf(`changePassword(currentPassword: %q, newPassword: "so sweet and so cold")`, goodPassword))
	ended(forgotten)
	assert.NotEmpty(t, s.signIn(user.Email, goodPassword).UserErrors)
	assert.Equal(t, user.ID, other.refreshed(user.Refresh).ID, "the first session outlived all three")
}

// aliased returns a mutation that has the field n times.
func aliased(n int, field string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "a%d: %s ", i, field)
	}
	return "mutation { " + b.String() + "}"
}

func TestAliasesBuyNoMoreSignInAttempts(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker, behindProxy)
	user := s.join(s.client, "viewer@example.com", "VIEWER")
	forgetful := s.as("").from("192.0.2.1")
	guess := fmt.Sprintf(`signIn(input: {email: %q, password: "not the password"}) { userErrors { code } }`, user.Email)

	for range 2 {
		require.Empty(t, forgetful.refusal(aliased(5, guess), nil))
	}
	eleventh := forgetful.graphql(signIn, vars{"input": vars{"email": user.Email, "password": goodPassword}})
	assert.Contains(t, eleventh.body, "RATE_LIMITED", "two requests used up ten attempts")
	assert.NotEmpty(t, eleventh.header.Get("Retry-After"))

	assert.Empty(t, s.from("192.0.2.2").signIn(user.Email, goodPassword).UserErrors, "one address cannot lock the account")
}
