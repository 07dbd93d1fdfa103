package middleware

import (
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Cookie is a cookie of signing in. No script can read it, and it goes to one path under the base URL.
type Cookie struct {
	Name, Path string
	SameSite   http.SameSite
}

var (
	// RefreshCookie holds the refresh token of the dashboard's session.
	RefreshCookie = Cookie{Name: "hopline_refresh", Path: "/graphql", SameSite: http.SameSiteStrictMode}
	// PendingCookie holds the token of a single sign-on that waits for a code.
	PendingCookie = Cookie{Name: "hopline_pending", Path: "/graphql", SameSite: http.SameSiteStrictMode}
)

// Set gives the browser the cookie.
func (c Cookie) Set(w http.ResponseWriter, base *url.URL, value string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: c.Name, Value: value, Path: strings.TrimSuffix(base.EscapedPath(), "/") + c.Path, MaxAge: int(lifetime / time.Second),
		HttpOnly: true, Secure: base.Scheme == "https", SameSite: c.SameSite,
	})
}

// Clear takes the cookie from the browser.
func (c Cookie) Clear(w http.ResponseWriter, base *url.URL) { c.Set(w, base, "", -time.Second) }

// Value returns the cookie of a request, or "".
func (c Cookie) Value(r *http.Request) string {
	if found, err := r.Cookie(c.Name); err == nil {
		return found.Value
	}
	return ""
}
