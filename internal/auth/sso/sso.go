// Package sso asks an OpenID Connect provider who somebody is, by the authorization code flow.
//
// A sign-on is bound to the browser that began it by its state, to its code by PKCE, and to its ID
// token by a nonce. The browser keeps those three in a signed cookie, so beginning one stores nothing.
// The provider is first called when somebody signs on, so nothing else depends on it.
package sso

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/golang-jwt/jwt/v5"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/oauth2"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/memo"
	"hopline/internal/platform/mongodb"
)

// FlowTTL is how long somebody may stay at the provider.
const FlowTTL = 15 * time.Minute

var errOtherBrowser = fault.New(fault.Invalid, "This sign-in did not begin in this browser, or took too long, or a newer one has begun. Allow cookies for this site, and begin again.")

// Settings say which provider Hopline is a client of.
type Settings struct {
	// Issuer is empty while single sign-on is off.
	Issuer, ClientID, ClientSecret string
}

// Options is what [Open] needs.
type Options struct {
	Settings

	DB *mongo.Database
	// CallbackURL is where the provider sends the browser back to.
	CallbackURL string
	// Groups asks for the scope "groups", if the provider has one.
	Groups bool
	Now    func() time.Time
	Logger *slog.Logger
}

// Client is Hopline as the provider's client. It is safe for concurrent use.
type Client struct {
	opts       Options
	key        []byte
	http       *http.Client
	discovered *memo.Cache[*provider]
}

// Open reads the key that signs the cookie, making it if no process has yet.
func Open(ctx context.Context, opts Options) (*Client, error) {
	key, err := mongodb.Secret(ctx, opts.DB, "signOnFlows")
	return &Client{opts: opts, key: key, http: newHTTPClient(), discovered: memo.New(memo.Options[*provider]{Size: 1, TTL: discoveryTTL})}, err
}

// Intent is what a sign-on is for. With neither an invitation nor a session, it only signs in.
type Intent struct {
	// Invitation is the token of an invitation to accept.
	Invitation string `json:"invitation,omitempty"`
	// Session is the id of a session whose account is to be connected.
	Session string `json:"session,omitempty"`
	// Next is the page to return to.
	Next string `json:"next,omitempty"`
}

// flow is a sign-on under way, as its cookie holds it.
type flow struct {
	jwt.RegisteredClaims
	Intent

	State    string `json:"state"`
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
}

// Begin returns the provider's page to send the browser to, and the value of the cookie that
// [Client.Finish] needs. While the provider is down, the fault is UNAVAILABLE.
func (c *Client) Begin(ctx context.Context, intent Intent) (page, cookie string, err error) {
	p, err := c.provider(ctx)
	if err != nil {
		return "", "", err
	}
	f := flow{Intent: intent, State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	f.ExpiresAt = jwt.NewNumericDate(c.opts.Now().Add(FlowTTL))
	if cookie, err = jwt.NewWithClaims(jwt.SigningMethodHS256, f).SignedString(c.key); err != nil {
		return "", "", fmt.Errorf("sign the cookie of a sign-on: %w", err)
	}
	return p.oauth.AuthCodeURL(f.State, oidc.Nonce(f.Nonce), oauth2.S256ChallengeOption(f.Verifier)), cookie, nil
}

// Result is a sign-on that the provider has vouched for.
type Result struct {
	Person Person
	Intent Intent
	// State is unique to the sign-on. The caller must refuse one that it has seen, whatever the provider does.
	State string
}

// Finish checks the query with which the provider has sent the browser back.
func (c *Client) Finish(ctx context.Context, cookie string, query url.Values) (Result, error) {
	var f flow
	_, err := jwt.ParseWithClaims(cookie, &f, func(*jwt.Token) (any, error) { return c.key, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithExpirationRequired(), jwt.WithTimeFunc(c.opts.Now))
	if err != nil || subtle.ConstantTimeCompare([]byte(f.State), []byte(query.Get("state"))) != 1 {
		return Result{}, errOtherBrowser
	}
	if query.Has("error") {
		return Result{}, c.refuse(ctx, "The provider did not sign you in.", fmt.Errorf("%.100q: %.300q", query.Get("error"), query.Get("error_description")))
	}
	p, err := c.provider(ctx)
	if err != nil {
		return Result{}, err
	}
	person, err := c.identify(oidc.ClientContext(ctx, c.http), p, f, query.Get("code"))
	return Result{Person: person, Intent: f.Intent, State: f.State}, err
}

// refuse logs a cause that only the operator can act on, and returns the fault for the person who is signing in.
func (c *Client) refuse(ctx context.Context, message string, cause error) error {
	c.opts.Logger.WarnContext(ctx, "single sign-on refused", "error", cause)
	return fault.New(fault.Invalid, "%s If it happens again, the installation's admin finds the cause in the log.", message)
}
