package middleware

import (
	"context"
	"net/http"
	"net/netip"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

var errScheme = fault.New(fault.Unauthenticated, "Send the API key or access token as `Authorization: Bearer <key>`.")

// authenticate returns the zero caller for a request with no credential, which may be a sign-in.
func (g *Guard) authenticate(r *http.Request, from netip.Addr) (auth.Caller, error) {
	token := r.Header.Get("X-API-Key")
	// If X-API-Key is present, an Authorization header of another scheme is taken to be for a proxy.
	if authorization := r.Header.Get("Authorization"); authorization != "" {
		if scheme, bearer, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
			token = strings.TrimSpace(bearer)
		}
		if token == "" {
			return auth.Caller{}, errScheme
		}
	}
	if token == "" {
		return auth.Caller{}, nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), mongodb.Timeout)
	defer cancel()
	return g.opts.Authenticate(ctx, token, auth.WorkspaceID(r.Header.Get("Hopline-Workspace")), from)
}

// WithKey returns a copy of the request whose only credential is that API key, or none if it is empty.
// It is for an API that takes the key as a parameter. The copy has no query, so nothing that it is passed to can record the key.
func WithKey(r *http.Request, key string) *http.Request {
	r = r.Clone(r.Context())
	r.URL.RawQuery, r.RequestURI = "", r.URL.EscapedPath()
	r.Header.Del("Authorization")
	r.Header.Set("X-API-Key", key)
	return r
}
