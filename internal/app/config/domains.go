package config

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"hopline/internal/auth/user"
)

func domainSettings(c *Config) []setting {
	return []setting{
		{
			name: "HTTPS_ADDR", ifUnset: "none", serverOnly: true, read: into(&c.HTTPSAddr, address),
			help: "A listener for HTTPS, such as `:443`, with certificates that Hopline obtains itself. Setting it accepts the certificate authority's terms. " +
				"It needs an `https` base URL, and `HOPLINE_ADDR`, which should be `:80`, then redirects to it.",
		},
		{
			name: "ACME_EMAIL", ifUnset: "none", serverOnly: true, read: into(&c.ACME.Email, user.NormalizeEmail),
			help: "The contact address of the account with the certificate authority.",
		},
		{
			name: "ACME_DIRECTORY", defaultValue: "https://acme-v02.api.letsencrypt.org/directory", serverOnly: true, read: into(&c.ACME.Directory, directory),
			help: "The ACME directory of the certificate authority.",
		},
		{
			name: "ACME_ROOTS", ifUnset: "the system's", serverOnly: true, read: into(&c.ACME.Roots, file),
			help: "The path of a PEM file with the roots that a private authority's directory is trusted by.",
		},
		{
			name: "DNS_RESOLVER", ifUnset: "the system's", read: into(&c.DNSResolver, resolver),
			help: "The DNS server that is asked for a domain's TXT record, such as `9.9.9.9` or `10.0.0.2:5353`.",
		},
	}
}

// checkHTTPS refuses an HTTPS listener that no short URL would lead to.
func (c *Config) checkHTTPS() error {
	if c.HTTPSAddr != "" && (c.BaseURL == nil || c.BaseURL.Scheme != "https") {
		return errors.New("HOPLINE_BASE_URL: set it to an https URL, such as https://go.example.com, since HOPLINE_HTTPS_ADDR is set")
	}
	return nil
}

// directory keeps the URL as it was written, because a certificate authority may treat /dir and /dir/ differently.
func directory(text string) (string, error) {
	if u, err := url.Parse(text); err != nil || u.Scheme != "https" || u.Hostname() == "" {
		return "", errors.New("write the https URL of an ACME directory")
	}
	return text, nil
}

func resolver(text string) (string, error) {
	if addr, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return net.JoinHostPort(addr.String(), "53"), nil
	}
	if host, _, _ := net.SplitHostPort(text); host != "" {
		if _, err := address(text); err == nil {
			return text, nil
		}
	}
	return "", errors.New("write an IP address, or a host and a port, such as 9.9.9.9 or dns.internal:53")
}
