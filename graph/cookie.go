package graph

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"hopline/graph/engine"
	"hopline/internal/platform/fault"
)

const cookieName = "hopline_refresh"

var errOtherOrigin = fault.New(fault.Forbidden, "Only a page on Hopline's own origin may use the session cookie. Take the refresh token from the payload, and pass it as an argument.")

// sessionCookie keeps a refresh token where a page's scripts cannot read it. It authenticates
// nothing by itself: only refreshSession and signOut read it.
type sessionCookie struct {
	path   string
	secure bool
	origin string
	// origins refuses what SameSite allows: a request from a sibling subdomain, and a sign-in sent by
	// another site.
	origins *http.CrossOriginProtection
}

func newSessionCookie(baseURL string) (*sessionCookie, error) {
	base, err := url.Parse(baseURL)
	if err != nil {
		return nil, fmt.Errorf("read the base URL: %w", err)
	}
	// A proxy may change Host, with which Origin is otherwise compared.
	origin, origins := base.Scheme+"://"+base.Host, http.NewCrossOriginProtection()
	if err := origins.AddTrustedOrigin(origin); err != nil {
		return nil, fmt.Errorf("read the base URL: %w", err)
	}
	path := strings.TrimSuffix(base.EscapedPath(), "/") + "/graphql"
	return &sessionCookie{path: path, secure: base.Scheme == "https", origin: origin, origins: origins}, nil
}

// allow refuses the cookie to a page of another origin, and to a WebSocket, which cannot receive a
// Set-Cookie header.
func (c *sessionCookie) allow(ctx context.Context) error {
	if engine.RequestOf(ctx).Response == nil {
		return fault.New(fault.BadRequest, "The session cookie cannot be used over a WebSocket. Send this mutation by POST.")
	}
	if c.origins.Check(engine.RequestOf(ctx).HTTP) != nil {
		return errOtherOrigin
	}
	return nil
}

// token returns the given refresh token, or else the cookie's. It is empty if there is neither.
func (c *sessionCookie) token(ctx context.Context, given *string) (token string, fromCookie bool, err error) {
	cookies := engine.RequestOf(ctx).HTTP.CookiesNamed(cookieName)
	if given != nil || len(cookies) == 0 {
		return orZero(given), false, nil
	}
	if err := c.allow(ctx); err != nil {
		return "", false, err
	}
	return cookies[0].Value, true, nil
}

func (c *sessionCookie) set(ctx context.Context, token string, lifetime time.Duration) {
	http.SetCookie(engine.RequestOf(ctx).Response, &http.Cookie{
		Name: cookieName, Value: token, Path: c.path, MaxAge: int(lifetime / time.Second),
		HttpOnly: true, Secure: c.secure, SameSite: http.SameSiteStrictMode,
	})
}

func (c *sessionCookie) clear(ctx context.Context) { c.set(ctx, "", -time.Second) }
