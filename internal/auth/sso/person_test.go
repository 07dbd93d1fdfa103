package sso

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGoogleVouchesOnlyForTheAddressesThatItHosts(t *testing.T) {
	t.Parallel()
	private := claims{Email: "name@example.com", EmailVerified: true}
	assert.False(t, private.person(google, "1").Verified)
	assert.True(t, private.person("https://id.example.com", "1").Verified)
	assert.True(t, claims{Email: "name@example.com", EmailVerified: true, HostedDomain: "example.com"}.person(google, "1").Verified)
	assert.True(t, claims{Email: "name@gmail.com", EmailVerified: true}.person(google, "1").Verified)
	assert.False(t, claims{Email: "name@example.com", HostedDomain: "example.com"}.person(google, "1").Verified)
}
