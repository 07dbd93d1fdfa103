package provider

import (
	"encoding/hex"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/publicsuffix"
)

// Safe Browsing tries this many suffixes of a host, and this many directories of a path.
const maxSuffixes, maxDirectories = 4, 4

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// expressions returns the strings, at most 30, under which Safe Browsing may list a URL. The host is parsed as a
// browser does before anything is unescaped, so that an escaped slash in the user name cannot disguise the host.
func expressions(rawURL string) []string {
	parsed, err := whatwg.Parse(rawURL)
	if err != nil || parsed.Hostname() == "" {
		return nil
	}
	// The query is cut from the text, because a parser escapes characters and drops a lone "?".
	beforeFragment, _, _ := strings.Cut(rawURL, "#")
	rest := parsed.Pathname()
	if _, query, ok := strings.Cut(beforeFragment, "?"); ok {
		rest += "?" + query
	}
	paths := pathPrefixes(unescape(rest))
	var all []string
	for _, host := range hostSuffixes(parsed.Hostname()) {
		for _, p := range paths {
			all = append(all, host+p)
		}
	}
	return all
}

// hostSuffixes returns the host, and its parents from the registrable domain down.
func hostSuffixes(host string) []string {
	host = strings.Join(strings.FieldsFunc(host, func(r rune) bool { return r == '.' }), ".")
	if ip, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		if ip.Is4In6() || nat64.Contains(ip) {
			host = netip.AddrFrom4([4]byte(ip.AsSlice()[12:])).String()
		}
		return []string{host}
	}
	hosts := []string{host}
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil {
		return hosts
	}
	labels := strings.Split(host, ".")
	first := len(labels) - strings.Count(domain, ".") - 1
	for i := first; i > 0 && i > first-maxSuffixes; i-- {
		hosts = append(hosts, strings.Join(labels[i:], "."))
	}
	return hosts
}

// pathPrefixes returns the path with and without its query, and its first directories.
func pathPrefixes(rest string) []string {
	raw, query, hasQuery := strings.Cut(rest, "?")
	clean := path.Clean("/" + raw)
	if clean != "/" && (strings.HasSuffix(raw, "/") || strings.HasSuffix(raw, "/.") || strings.HasSuffix(raw, "/..")) {
		clean += "/"
	}
	clean = escape(clean)
	paths := []string{clean}
	if hasQuery {
		paths = append(paths, clean+"?"+escape(query))
	}
	for i, directories := 0, 0; i < len(clean) && directories < maxDirectories; i++ {
		if clean[i] != '/' {
			continue
		}
		directories++
		if !slices.Contains(paths, clean[:i+1]) {
			paths = append(paths, clean[:i+1])
		}
	}
	return paths
}

// unescape decodes until no escape is left, in one pass: each new byte may complete another.
func unescape(s string) string {
	out := make([]byte, 0, len(s))
	for i := range len(s) {
		out = append(out, s[i])
		for n := len(out); n >= 3 && out[n-3] == '%'; n = len(out) {
			var decoded [1]byte
			if _, err := hex.Decode(decoded[:], out[n-2:]); err != nil {
				break
			}
			out = append(out[:n-3], decoded[0])
		}
	}
	return string(out)
}

func escape(s string) string {
	var out []byte
	for _, c := range []byte(s) {
		if c <= ' ' || c >= 0x7f || c == '#' || c == '%' {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
