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

// ShortURL returns the address of a code on a host, which is empty for the default domain.
func (s *Store) ShortURL(host, code string) string { return s.Home.ShortURL(host, code) }

// HostFor returns the host in the keys of the workspace's new links on a domain.
func (s *Store) HostFor(ctx context.Context, workspace auth.WorkspaceID, domain string) (string, error) {
	host, ok := s.Home.HostOf(domain)
	switch {
	case !ok:
		return "", link.Invalid("domain", "The domain is not a host name. Write it like go.example.com.")
	case host == "":
		return "", nil
	default:
		return host, s.CheckDomain(ctx, workspace, host)
	}
}

// CheckDomain refuses another workspace's domain in the same words as an unknown one.
func (s *Store) CheckDomain(ctx context.Context, workspace auth.WorkspaceID, host string) error {
	if s.Home.Domains != nil {
		owner, err := s.Home.Domains.Owner(ctx, host)
		if err != nil {
			return fmt.Errorf("find the owner of a domain: %w", err)
		}
		if owner == workspace {
			return nil
		}
	}
	return link.Invalid("domain", "The workspace has no verified domain %s. Add and verify it, or use the default domain.", host)
}

// Hosts returns [Store.hostFor] for one call, in which it looks each domain up once.
func (s *Store) Hosts(workspace auth.WorkspaceID) func(ctx context.Context, domain string) (string, error) {
	type answer struct {
		host string
		err  error
	}
	known := map[string]answer{"": {}}
	return func(ctx context.Context, domain string) (string, error) {
		found, ok := known[domain]
		if !ok {
			ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
			defer cancel()
			found.host, found.err = s.HostFor(ctx, workspace, domain)
			known[domain] = found
		}
		return found.host, found.err
	}
}
