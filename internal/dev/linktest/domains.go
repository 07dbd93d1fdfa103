package linktest

import (
	"context"

	"hopline/internal/auth"
)

// Branded is a [store.Domains] in which each host is verified for a workspace, for good.
type Branded map[string]auth.WorkspaceID

// Owner returns the host's workspace.
func (b Branded) Owner(_ context.Context, host string) (auth.WorkspaceID, error) { return b[host], nil }

// Serves reports whether the host is listed.
func (b Branded) Serves(host string) bool { return b[host] != "" }

// Lost is always false.
func (Branded) Lost(auth.WorkspaceID, string) bool { return false }

// LostHosts returns none.
func (Branded) LostHosts(context.Context, auth.WorkspaceID) ([]string, error) { return nil, nil }
