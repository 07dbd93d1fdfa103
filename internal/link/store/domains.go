package store

import (
	"context"
	"fmt"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// Domains is what links need to know of branded domains. Hosts are in lower-case punycode.
type Domains interface {
	// Owner returns the workspace that has the host verified, or "" if none has.
	Owner(ctx context.Context, host string) (auth.WorkspaceID, error)
	// Serves reports, from memory, whether a visit to the host comes to this installation.
	Serves(host string) bool
	// Lost reports, from memory, whether the workspace no longer has the host of one of its links.
	Lost(workspace auth.WorkspaceID, host string) bool
	// LostHosts returns the hosts that the workspace has had verified, and no longer has.
	LostHosts(ctx context.Context, workspace auth.WorkspaceID) ([]string, error)
}

// CheckDomain refuses another workspace's domain in the same words as an unknown one.
func (s *Store) CheckDomain(ctx context.Context, workspace auth.WorkspaceID, host string) error {
	if s.Domains != nil {
		owner, err := s.Domains.Owner(ctx, host)
		if err != nil {
			return fmt.Errorf("find the owner of a domain: %w", err)
		}
		if owner == workspace {
			return nil
		}
	}
	return link.Invalid("domain", "The workspace has no verified domain %s. Add and verify it, or use the default domain.", host)
}

// Hosts returns a function that gives the host in the keys of the workspace's new links on a domain, and
// refuses a domain that the workspace has not verified. It serves one call, and looks each domain up once.
func (s *Store) Hosts(workspace auth.WorkspaceID) func(ctx context.Context, domain string) (string, error) {
	checked := map[string]error{"": nil}
	return func(ctx context.Context, domain string) (string, error) {
		host, ok := s.Home.HostOf(domain)
		if !ok {
			return "", link.Invalid("domain", "The domain is not a host name. Write it like go.example.com.")
		}
		if _, known := checked[host]; !known {
			ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
			defer cancel()
			checked[host] = s.CheckDomain(ctx, workspace, host)
		}
		return host, checked[host]
	}
}
