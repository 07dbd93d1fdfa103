package domain

import (
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"

	"hopline/internal/link/destination"
	"hopline/internal/platform/fault"
)

const (
	// maxHostBytes leaves room in a DNS name for the record's prefix.
	maxHostBytes  = 253 - len(recordPrefix)
	maxLabelBytes = 63
)

// claimable returns the canonical form of a host that a workspace may claim.
func (s *Store) claimable(raw string) (string, error) {
	host, err := destination.Host(raw)
	if err != nil {
		return "", invalid("host", "Give a host name like go.example.com, with no scheme, port or path: %v.", err)
	}
	if _, err := netip.ParseAddr(host); err == nil {
		return "", invalid("host", "An IP address cannot be a domain. Give a name like go.example.com.")
	}
	if host == s.base.Host {
		return "", invalid("host", "%s is the default domain, which every workspace can use already.", host)
	}
	if suffix, _ := publicsuffix.PublicSuffix(host); suffix == host {
		return "", invalid("host", "%s is a single word or a public suffix. Give a name like go.example.com.", host)
	}
	if len(host) > maxHostBytes {
		return "", invalid("host", "The host is %d characters long, and the limit is %d.", len(host), maxHostBytes)
	}
	for label := range strings.SplitSeq(host, ".") {
		if len(label) > maxLabelBytes || strings.Contains(label, "_") || strings.Trim(label, "-") != label {
			return "", invalid("host", "No certificate can name %q. Each part of a host has up to %d letters, digits and inner hyphens.", label, maxLabelBytes)
		}
	}
	return host, nil
}

// requestHost drops the port, the trailing dot and the capitals of a Host header or TLS server
// name. It allocates only for capitals. An IPv6 address is mangled, but is never a domain.
func requestHost(header string) string {
	host, _, _ := strings.Cut(header, ":")
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

func invalid(field, format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).On(field)
}
