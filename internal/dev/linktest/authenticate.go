package linktest

import (
	"context"
	"net/netip"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/sliceutil"
)

// Authenticate stands in for the accounts in a test of an API. The key "owner" has every scope in the workspace "acme",
// and "stranger" in another. "admin" is an installation admin too, and "thrifty" has the given quota.
// Names of scopes, joined by +, are a key with those alone.
func Authenticate(thrifty auth.Quota) func(context.Context, string, auth.WorkspaceID, netip.Addr) (auth.Caller, error) {
	return func(_ context.Context, key string, _ auth.WorkspaceID, _ netip.Addr) (auth.Caller, error) {
		caller := auth.Caller{ID: key, Workspace: "acme", Scopes: auth.AllScopes()}
		switch {
		case key == "stranger":
			caller.Workspace = "other"
		case key == "admin":
			caller.Scopes = append(caller.Scopes, auth.Admin)
		case key == "thrifty":
			caller.Quota = thrifty
			caller.Quota.Account = key
		case strings.Contains(key, ":") || caller.Has(auth.Scope(key)):
			caller.Scopes = sliceutil.Map(strings.Split(key, "+"), func(name string) auth.Scope { return auth.Scope(name) })
		case key != "owner":
			return auth.Caller{}, fault.New(fault.Unauthenticated, "The key is wrong.")
		}
		return caller, nil
	}
}
