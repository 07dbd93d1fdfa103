package store

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/platform/mongodb"
)

// Home knows the addresses of the installation's own short links: it writes and parses them, and detects loops.
type Home struct {
	Base *url.URL
	// Root is the base URL without a trailing slash, and path its decoded path.
	Root, path string
	endpoints  []endpoint
	domains    Domains
}

// endpoint is a host and port, equal for every spelling of them.
type endpoint struct{ host, port string }

func newHome(baseURL, listenAddr string, domains Domains) (Home, error) {
	parsed, problem := destination.Parse(baseURL)
	if problem != nil {
		return Home{}, fmt.Errorf("read the base URL: %w", problem)
	}
	root := strings.TrimRight(parsed.URL, "/")
	base, err := url.Parse(root)
	if err != nil {
		return Home{}, fmt.Errorf("read the base URL: %w", err)
	}
	h := Home{Base: base, Root: root, path: base.Path, domains: domains, endpoints: []endpoint{endpointOf(parsed.Host, parsed.Port)}}
	if listenAddr != "" {
		host, port, err := net.SplitHostPort(listenAddr)
		if err != nil {
			return Home{}, fmt.Errorf("read the listening address: %w", err)
		}
		h.endpoints = append(h.endpoints, endpointOf(strings.ToLower(host), port))
	}
	return h, nil
}

func endpointOf(host, port string) endpoint {
	addr, err := netip.ParseAddr(host)
	local := err == nil && (addr.Unmap().IsLoopback() || addr.Unmap().IsUnspecified())
	if local || host == "" || strings.HasSuffix(host, ".localhost") {
		host = "localhost"
	}
	// A site's http address leads to its https one.
	if port == "80" || port == "443" {
		port = ""
	}
	return endpoint{host, port}
}

// serves reports whether a visit to the destination would come back to this installation.
func (h Home) serves(to destination.Destination) bool {
	if h.domains != nil && h.domains.Serves(to.Host) {
		return true
	}
	return slices.Contains(h.endpoints, endpointOf(to.Host, to.Port)) && strings.HasPrefix(unescape(to.Path)+"/", h.path+"/")
}

// hasLost reports whether the workspace no longer has the host of one of its links.
func (h Home) hasLost(workspace auth.WorkspaceID, host string) bool {
	return host != "" && h.domains != nil && h.domains.Lost(workspace, host)
}

// isDefault reports whether a caller's domain argument means the default domain.
func (h Home) isDefault(domain string) bool {
	domain = strings.TrimSpace(domain)
	return domain == "" || strings.EqualFold(domain, h.Base.Host) || strings.EqualFold(domain, h.Base.Hostname())
}

// HostOf returns the host in the keys of a caller's domain argument, or false if that names no host.
func (h Home) HostOf(domain string) (string, bool) {
	if h.isDefault(domain) {
		return "", true
	}
	host, err := destination.Host(strings.TrimSpace(domain))
	if err == nil && host == h.endpoints[0].host {
		return "", true
	}
	return host, err == nil
}

// ShortURL returns the address of a code on a host, which is empty for the default domain.
// The base URL's path applies only there: on a branded domain, codes lie at the root.
func (h Home) ShortURL(host, code string) string {
	root := h.Root
	if host != "" {
		root = "https://" + host
	}
	return root + (&url.URL{Path: "/" + code}).EscapedPath()
}

// unescape decodes percent-escapes, unless one of them is malformed.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// ParseShortURL returns the host and code in a short URL. Text that is none is taken for a code on the default domain.
func (h Home) ParseShortURL(text string) (host, code string) {
	text = strings.TrimSpace(text)
	for _, address := range []string{text, "//" + text} {
		u, err := url.Parse(address)
		if err != nil || u.Host == "" || u.Path == "" {
			continue
		}
		if h.isDefault(u.Host) {
			return "", strings.Trim(strings.TrimPrefix(u.Path, h.path+"/"), "/")
		}
		if host, ok := h.HostOf(u.Hostname()); ok && h.domains != nil && h.domains.Serves(host) {
			return host, strings.Trim(u.Path, "/")
		}
	}
	return "", strings.Trim(text, "/")
}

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

// CheckDomain refuses a host that the workspace has not verified. Another workspace's gets the same message as an unknown one.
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
