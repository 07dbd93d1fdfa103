package graph

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"hopline/graph/engine"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ptr"
	"hopline/internal/web/middleware"
)

var errOtherOrigin = fault.New(fault.Forbidden, "Only a page on Hopline's own origin may use the session cookie. Take the refresh token from the payload, and pass it as an argument.")

// sessionCookies keep the tokens of signing in where a page's scripts cannot read them. They
// authenticate nothing by themselves: only refreshSession, finishSignIn and signOut read them.
type sessionCookies struct {
	base   *url.URL
	origin string
	// origins refuses what SameSite allows: a request from a sibling subdomain, and a sign-in sent by
	// another site.
	origins *http.CrossOriginProtection
}

func newSessionCookies(baseURL string) (*sessionCookies, error) {
	base, err := url.Parse(baseURL)
	if err != nil {
		return nil, fmt.Errorf("read the base URL: %w", err)
	}
	// A proxy may change Host, with which Origin is otherwise compared.
	origin, origins := base.Scheme+"://"+base.Host, http.NewCrossOriginProtection()
	if err := origins.AddTrustedOrigin(origin); err != nil {
		return nil, fmt.Errorf("read the base URL: %w", err)
	}
	return &sessionCookies{base: base, origin: origin, origins: origins}, nil
}

// allow refuses the cookies to a page of another origin, and to a WebSocket, which cannot receive a
// Set-Cookie header.
func (c *sessionCookies) allow(ctx context.Context) error {
	if engine.RequestOf(ctx).Response == nil {
		return fault.New(fault.BadRequest, "The session cookie cannot be used over a WebSocket. Send this mutation by POST.")
	}
	if c.origins.Check(engine.RequestOf(ctx).HTTP) != nil {
		return errOtherOrigin
	}
	return nil
}

// token returns the given token, or else the cookie's. It is empty if there is neither.
func (c *sessionCookies) token(ctx context.Context, cookie middleware.Cookie, given *string) (token string, fromCookie bool, err error) {
	held := cookie.Value(engine.RequestOf(ctx).HTTP)
	if given != nil || held == "" {
		return ptr.OrZero(given), false, nil
	}
	if err := c.allow(ctx); err != nil {
		return "", false, err
	}
	return held, true, nil
}

func (c *sessionCookies) set(ctx context.Context, cookie middleware.Cookie, token string, lifetime time.Duration) {
	cookie.Set(engine.RequestOf(ctx).Response, c.base, token, lifetime)
}

func (c *sessionCookies) clear(ctx context.Context, cookie middleware.Cookie) {
	cookie.Clear(engine.RequestOf(ctx).Response, c.base)
}
