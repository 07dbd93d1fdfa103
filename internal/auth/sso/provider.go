package sso

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"hopline/internal/platform/egress"
	"hopline/internal/platform/fault"
)

// discoveryTTL is how long the provider's description of itself is kept.
const discoveryTTL = time.Hour

// provider is what discovery has found out.
type provider struct {
	*oidc.Provider

	oauth    oauth2.Config
	verifier *oidc.IDTokenVerifier
}

// newHTTPClient admits private addresses, since the operator chose the provider and it is often on their own network.
func newHTTPClient() *http.Client {
	return &http.Client{Transport: roundTripper(egress.New(egress.Options{AllowPrivate: true, NoRedirects: true}).Do)}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (do roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return do(r) }

// Check asks a provider to describe itself, and returns why Hopline could not use it, if it could not.
func Check(ctx context.Context, issuer string) error {
	_, err := oidc.NewProvider(oidc.ClientContext(ctx, newHTTPClient()), issuer)
	return err
}

// provider asks the provider to describe itself, once for all who wait for that.
func (c *Client) provider(ctx context.Context) (*provider, error) {
	p, err := c.discovered.Load(ctx, "", func(ctx context.Context) (*provider, error) {
		found, err := oidc.NewProvider(oidc.ClientContext(context.WithoutCancel(ctx), c.http), c.opts.Issuer)
		if err != nil {
			return nil, err
		}
		var offers struct {
			Scopes []string `json:"scopes_supported"`
		}
		scopes := []string{oidc.ScopeOpenID, "email", "profile"}
		if c.opts.Groups && found.Claims(&offers) == nil && slices.Contains(offers.Scopes, "groups") {
			scopes = append(scopes, "groups")
		}
		return &provider{
			Provider: found,
			verifier: found.Verifier(&oidc.Config{ClientID: c.opts.ClientID, Now: c.opts.Now}),
			oauth: oauth2.Config{
				ClientID: c.opts.ClientID, ClientSecret: c.opts.ClientSecret, Endpoint: found.Endpoint(), RedirectURL: c.opts.CallbackURL, Scopes: scopes,
			},
		}, nil
	})
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	return p, nil
}

func (c *Client) unreachable(ctx context.Context, cause error) error {
	c.opts.Logger.WarnContext(ctx, "the provider of single sign-on cannot be used", "error", cause)
	return fault.New(fault.Unavailable, "The provider of single sign-on does not answer as it should. Try again later.")
}
