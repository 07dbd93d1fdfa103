// Package ssotest runs an OpenID Connect provider for tests, whose answers a test can make wrong.
package ssotest

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

// The credentials of the provider's one client.
const (
	ClientID     = "hopline"
	ClientSecret = "the-client-secret"
)

// Answer is what the provider says about one sign-in.
type Answer struct {
	// Claims are added to those of a valid ID token, or replace them.
	Claims map[string]any
	// UserInfo is added to the subject at the endpoint of that name.
	UserInfo map[string]any
	// WrongKey signs the ID token with a key that is not the provider's.
	WrongKey bool
	// Reusable accepts the code any number of times, as no provider should.
	Reusable bool
}

type grant struct {
	Answer

	request url.Values
}

// Provider is a provider on loopback that stops with its test.
type Provider struct {
	Issuer string
	// Down makes it answer everything with 503.
	Down atomic.Bool

	t      testing.TB
	now    func() time.Time
	key    ed25519.PrivateKey
	grants sync.Map
}

// Start starts a provider that has that clock.
func Start(t testing.TB, now func() time.Time) *Provider {
	public, private, _ := ed25519.GenerateKey(nil)
	p := &Provider{t: t, now: now, key: private}
	endpoints := map[string]func(*http.Request) any{
		"/.well-known/openid-configuration": func(*http.Request) any {
			return map[string]any{
				"issuer": p.Issuer, "authorization_endpoint": p.Issuer + "/authorize", "token_endpoint": p.Issuer + "/token",
				"userinfo_endpoint": p.Issuer + "/userinfo", "jwks_uri": p.Issuer + "/keys", "id_token_signing_alg_values_supported": []string{"EdDSA"},
			}
		},
		"/keys": func(*http.Request) any {
			return map[string]any{"keys": []any{map[string]string{"kty": "OKP", "crv": "Ed25519", "x": base64.RawURLEncoding.EncodeToString(public)}}}
		},
		"/token":    p.token,
		"/userinfo": p.userInfo,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		w.Header().Set("Content-Type", "application/json")
		if endpoint := endpoints[r.URL.Path]; endpoint == nil || p.Down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if answer := endpoint(r); answer == nil {
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		} else {
			_ = json.NewEncoder(w).Encode(answer)
		}
	}))
	t.Cleanup(server.Close)
	p.Issuer = server.URL
	return p
}

// SignIn stands for a person who signs in on the provider's page. It returns the query that they come back with.
func (p *Provider) SignIn(page string, answer Answer) url.Values {
	p.t.Helper()
	query, found := strings.CutPrefix(page, p.Issuer+"/authorize?")
	require.True(p.t, found, page)
	request, err := url.ParseQuery(query)
	require.NoError(p.t, err)
	require.Equal(p.t, "S256", request.Get("code_challenge_method"))
	code := rand.Text()
	p.grants.Store(code, grant{answer, request})
	return url.Values{"code": {code}, "state": {request.Get("state")}}
}

func (p *Provider) token(r *http.Request) any {
	found, _ := p.grants.Load(r.FormValue("code"))
	g, known := found.(grant)
	if id, secret, _ := r.BasicAuth(); !known || id != ClientID || secret != ClientSecret ||
		oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != g.request.Get("code_challenge") ||
		r.FormValue("redirect_uri") != g.request.Get("redirect_uri") {
		return nil
	}
	if !g.Reusable {
		p.grants.Delete(r.FormValue("code"))
	}
	claims := jwt.MapClaims{"iss": p.Issuer, "aud": ClientID, "nonce": g.request.Get("nonce"), "iat": p.now().Unix(), "exp": p.now().Add(time.Hour).Unix()}
	maps.Copy(claims, g.Claims)
	key := p.key
	if g.WrongKey {
		_, key, _ = ed25519.GenerateKey(nil)
	}
	signed, _ := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(key)
	access := rand.Text()
	p.grants.Store("Bearer "+access, g)
	return map[string]string{"access_token": access, "token_type": "Bearer", "id_token": signed}
}

func (p *Provider) userInfo(r *http.Request) any {
	found, known := p.grants.Load(r.Header.Get("Authorization"))
	if !known {
		return nil
	}
	info := map[string]any{"sub": found.(grant).Claims["sub"]}
	maps.Copy(info, found.(grant).UserInfo)
	return info
}
