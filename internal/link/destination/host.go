package destination

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxNameBytes is the longest name that DNS can look up.
	maxNameBytes = 253
	// maxInputBytes bounds the input to punycode, whose cost is quadratic.
	maxInputBytes = 1024
)

// Each reason completes a sentence that begins with the host.
var (
	errEmpty      = errors.New("is empty")
	errTooLong    = errors.New("is longer than 253 characters")
	errSpace      = errors.New("contains a space")
	errCharacter  = errors.New("contains a character that no host name has")
	errEmptyLabel = errors.New("begins with a dot or has two in a row")
	errIPv6       = errors.New("is not a valid IPv6 address")
	errUnreadable = errors.New("is not a name or IP address that browsers accept")
)

// Host returns the canonical form of a bare host, as in [Destination.Host].
// An IPv6 address may come with or without its brackets.
func Host(raw string) (string, error) {
	text := strings.TrimFunc(raw, isPadding)
	if strings.Contains(text, ":") && isIPv6(text) {
		text = "[" + text + "]"
	}
	host, err := normalizeHost(text)
	if err != nil {
		return "", fmt.Errorf("the host %.80q %w", raw, err)
	}
	return plainHost(host), nil
}

// normalizeHost returns the host as a browser writes it, with any brackets or trailing dot.
func normalizeHost(text string) (string, error) {
	switch {
	case text == "":
		return "", errEmpty
	case len(text) > maxInputBytes:
		return "", errTooLong
	case text[0] == '[':
		return normalizeIPv6(text)
	case strings.Contains(text, " "):
		return "", errSpace
	case strings.ContainsFunc(text, isInvalidASCII):
		return "", errCharacter
	}

	name := strings.ToLower(text)
	if !isASCII(text) || needsParser(name) {
		var err error
		if name, err = parseName(text); err != nil {
			return "", err
		}
	}
	switch {
	case strings.HasPrefix(name, ".") || strings.Contains(name, ".."):
		return "", errEmptyLabel
	case len(strings.TrimSuffix(name, ".")) > maxNameBytes:
		return "", errTooLong
	}
	return name, nil
}

// needsParser reports whether a browser would do more to an ASCII name than lower its case:
// decode it, check its punycode, or read it as an IPv4 address. The full parser takes over 10 µs
// an address, so the ordinary name is spared it.
func needsParser(name string) bool {
	name = strings.TrimSuffix(name, ".")
	last := name[strings.LastIndexByte(name, '.')+1:]
	return last == "" || isDigit(rune(last[0])) || strings.Contains(name, "%") || strings.Contains(name, "xn--")
}

func parseName(text string) (string, error) {
	parsed, err := whatwg.Parse("http://" + text + "/")
	if err != nil {
		return "", errUnreadable
	}
	name := parsed.Hostname()
	if strings.ContainsFunc(name, func(r rune) bool { return !isNameCharacter(r) }) {
		return "", errCharacter
	}
	if parsed.IsIPv4() && hasSign(text) {
		return "", errUnreadable
	}
	return name, nil
}

// hasSign detects a host like 1.2.3.+4, which the parser takes for an IP address and browsers do not.
func hasSign(text string) bool {
	decoded, err := url.PathUnescape(text)
	return err != nil || strings.ContainsAny(norm.NFKC.String(decoded), "+-")
}

func normalizeIPv6(text string) (string, error) {
	if inner, closed := strings.CutSuffix(text[1:], "]"); !closed || !isIPv6(inner) {
		return "", errIPv6
	}
	parsed, err := whatwg.Parse("http://" + text + "/")
	if err != nil {
		return "", errIPv6
	}
	return parsed.Hostname(), nil
}

// looksLikeHost reports whether a host given with no scheme was plainly meant as one. A browser
// would also visit "hello", and "3.14" as 3.0.0.14.
func looksLikeHost(text, host string) bool {
	name := plainHost(host)
	if addr, err := netip.ParseAddr(name); err == nil {
		return addr.Is6() || text == name
	}
	return name == "localhost" || strings.Contains(name, ".")
}

func plainHost(host string) string { return strings.Trim(host, "[].") }

func isIPv6(text string) bool {
	addr, err := netip.ParseAddr(text)
	return err == nil && addr.Is6() && addr.Zone() == ""
}

// isInvalidASCII reports punctuation and control characters. The URL standard lets some through,
// but no site can be named with them and browsers disagree about them.
func isInvalidASCII(r rune) bool { return r < 0x80 && r != '%' && !isNameCharacter(r) }

func isNameCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || isDigit(r) || r == '.' || r == '-' || r == '_'
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// Unmap turns an IPv4-mapped IPv6 address into the IPv4 one, since both reach the same machine.
func Unmap(host string) string {
	if strings.HasPrefix(host, "::ffff:") {
		if addr, err := netip.ParseAddr(host); err == nil {
			return addr.Unmap().String()
		}
	}
	return host
}

// Bracket puts an IPv6 host in brackets, as a URL needs, and returns any other unchanged.
func Bracket(host string) string {
	if strings.Contains(host, ":") {
		return "[" + host + "]"
	}
	return host
}
