package destination

import (
	"regexp"
	"strconv"
	"strings"

	"hopline/internal/platform/fault"
)

// address is a submitted text split into parts, which concatenate to the same bytes.
type address struct {
	scheme string // with its "://"
	host   string
	port   string // with its ":", if there is one
	tail   string // path, query and fragment
	bare   bool   // the scheme was not in the text
}

func (a address) String() string { return a.scheme + a.host + a.port + a.tail }

var (
	leadingScheme = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]{0,39}):`)
	// A name and a port have the syntax of a scheme too. The dot tells example.com:8080 from tel:8080.
	leadingHostPort = regexp.MustCompile(`^(?i:localhost|[^:.]+\.[^:]+):\d+(?:[/?#\\]|$)`)
)

// split accepts only the form scheme://host, which every client reads alike. Browsers tolerate
// other forms, but resolve some (https:example.com) against the short link's own origin.
func split(text string) (address, *fault.Error) {
	scheme, rest := cutWebScheme(text)
	a := address{scheme: scheme}
	if scheme == "" {
		if refusal := checkBare(text); refusal != nil {
			return address{}, refusal
		}
		a = address{scheme: "https://", bare: true}
	}
	if again, _ := cutWebScheme(rest); again != "" {
		return address{}, invalid("The destination begins with http:// or https:// twice. Remove one.")
	}

	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority, a.tail = rest[:end], rest[end:]
	}
	a.host = authority
	if colon := strings.LastIndexByte(authority, ':'); colon > strings.LastIndexByte(authority, ']') {
		a.host, a.port = authority[:colon], authority[colon:]
	}

	switch {
	case strings.Contains(authority, `\`):
		return address{}, invalid("The destination has a backslash before its path, which hides where it leads. Use / instead.")
	case strings.Contains(authority, "@") && a.bare:
		return address{}, invalid("The destination looks like an email address or a login. Give a web address, like https://example.com/page.")
	case strings.Contains(authority, "@"):
		return address{}, invalid("The destination has a user name or password before its host. Remove the @ and what is between it and ://.")
	case a.host == "":
		return address{}, invalid("The destination has no host. Put one straight after two slashes, like https://example.com/page.")
	}
	return a, nil
}

func cutWebScheme(text string) (scheme, rest string) {
	for _, web := range [...]string{"https://", "http://"} {
		if len(text) >= len(web) && strings.EqualFold(text[:len(web)], web) {
			return text[:len(web)], text[len(web):]
		}
	}
	return "", text
}

// checkBare refuses a text that lacks http:// and https:// and does not begin with a host either.
func checkBare(text string) *fault.Error {
	if strings.HasPrefix(text, "//") {
		return invalid("The destination begins with // and no scheme. Put https: in front.")
	}
	match := leadingScheme.FindStringSubmatch(text)
	if match == nil || leadingHostPort.MatchString(text) {
		return nil
	}
	scheme := strings.ToLower(match[1])
	if scheme == "http" || scheme == "https" {
		return invalid("The destination needs two slashes after %[1]s:, like %[1]s://example.com/page.", scheme)
	}
	return invalid("The destination begins with %q, and only web addresses can be shortened. Begin it with https:// or http://.", match[0])
}

// effectivePort returns the port in decimal, or "" for the scheme's default.
func (a address) effectivePort() (string, *fault.Error) {
	digits := strings.TrimPrefix(a.port, ":")
	if digits == "" {
		return "", nil
	}
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return "", invalid("The destination's port is not a number up to 65535. Correct or remove what follows the host's colon.")
	}
	if secure := strings.EqualFold(a.scheme, "https://"); secure && port == 443 || !secure && port == 80 {
		return "", nil
	}
	return strconv.FormatUint(port, 10), nil
}
