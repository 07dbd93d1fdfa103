package visitor

import (
	"net/netip"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// Direct is the referrer of a visit that had no Referer header.
const Direct = "(direct)"

const (
	maxHeaderBytes = 512
	maxHostBytes   = 253
)

// Referrer returns where a Referer header says a visit came from: a lower-case host without www.,
// an IP address, or an app's id. It is [Direct] for no header and empty for one that is not a URL.
// A host never has parentheses, so it cannot pass for a label such as [Direct].
func Referrer(header string) string {
	header = strings.TrimSpace(header)
	if header == "" {
		return Direct
	}
	scheme, rest, found := strings.Cut(header[:min(len(header), maxHeaderBytes)], "://")
	if !found {
		return ""
	}
	// Only the origin is parsed: the header may have been cut in the middle of an escape.
	if end := strings.IndexAny(rest, `/?#\`); end >= 0 {
		rest = rest[:end]
	}
	origin, err := url.Parse(scheme + "://" + rest)
	if err != nil || !strings.EqualFold(origin.Scheme, scheme) {
		return ""
	}
	host := origin.Hostname()
	if strings.HasPrefix(origin.Host, "[") {
		addr, err := netip.ParseAddr(host)
		if err != nil {
			return ""
		}
		return addr.WithZone("").String()
	}

	name := hostName(host)
	isWeb := origin.Scheme == "http" || origin.Scheme == "https"
	if site, cut := strings.CutPrefix(name, "www."); cut && isWeb && strings.Contains(site, ".") {
		return site
	}
	return name
}

// hostName returns a host in lower-case ASCII, or "" if it is no name.
func hostName(host string) string {
	if strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		ascii, err := idna.Lookup.ToASCII(host)
		if err != nil || !utf8.ValidString(host) {
			return ""
		}
		host = ascii
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if len(host) > maxHostBytes {
		return ""
	}
	for label := range strings.SplitSeq(host, ".") {
		if label == "" || strings.ContainsFunc(label, isInvalidInHost) {
			return ""
		}
	}
	return host
}

func isInvalidInHost(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '_'
}
