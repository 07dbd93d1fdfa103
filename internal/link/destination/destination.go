// Package destination decides where a link may lead, and with which bytes.
//
// An accepted destination is the submitted text but for four repairs: surrounding white space is
// dropped, https:// is added to a bare host, a non-ASCII host becomes punycode, and spaces and
// non-ASCII characters elsewhere are percent-encoded. The result is printable ASCII, is always an
// absolute address, and takes a browser to the host that this package reports.
// The package uses no store and no network.
package destination

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"hopline/internal/platform/fault"
)

// MaxBytes is the longest destination, both as submitted and after repair.
const MaxBytes = 8192

// Destination is an address that a link may redirect to.
type Destination struct {
	// URL is the value of the Location header.
	URL string
	// Host is the host as a browser normalises it: lower-case punycode or a canonical IP address, with
	// no trailing dot and no brackets.
	Host string
	// Port is empty when it is the scheme's default.
	Port string
	// Path is the path as a browser would request it, without the query.
	Path string
}

// Secure reports whether the scheme is https.
func (d Destination) Secure() bool {
	scheme, _ := cutWebScheme(d.URL)
	return strings.EqualFold(scheme, "https://")
}

// Parse checks and repairs a submitted address. Parsing the resulting URL again changes nothing.
// A refusal has the code [fault.InvalidURL], or [fault.LimitExceeded] for the length, and no field.
func Parse(raw string) (Destination, *fault.Error) {
	text := strings.TrimFunc(raw, isPadding)
	if refusal := checkText(text); refusal != nil {
		return Destination{}, refusal
	}
	address, refusal := split(text)
	if refusal != nil {
		return Destination{}, refusal
	}
	host, err := normalizeHost(address.host)
	if address.bare && (err != nil || !looksLikeHost(address.host, host)) {
		return Destination{}, invalid("The destination is not a web address. Write it in full, like https://example.com/page.")
	}
	if err != nil {
		return Destination{}, invalid("The destination's host %v. Check the part after ://.", err)
	}
	port, refusal := address.effectivePort()
	if refusal != nil {
		return Destination{}, refusal
	}

	if !isASCII(address.host) {
		address.host = host
	}
	address.tail = escape(address.tail, needsRepair)
	location := address.String()
	if refusal := checkEncoded(location); refusal != nil {
		return Destination{}, refusal
	}
	return Destination{URL: location, Host: plainHost(host), Port: port, Path: requestPath(address.tail)}, nil
}

func checkText(text string) *fault.Error {
	switch {
	case text == "":
		return invalid("The destination is empty. Give an address like https://example.com/page.")
	case len(text) > MaxBytes:
		return fault.New(fault.LimitExceeded,
			"The destination is %d bytes long, and the limit is %d. Use a shorter address.", len(text), MaxBytes)
	case !utf8.ValidString(text):
		return invalid("The destination is not valid UTF-8. Send it as UTF-8, or percent-encode its other bytes.")
	}
	for _, r := range text {
		if unicode.IsControl(r) {
			return invalid("The destination contains a line break, tab or other control character (%U). Remove it.", r)
		}
	}
	return nil
}

func checkEncoded(location string) *fault.Error {
	if len(location) > MaxBytes {
		return fault.New(fault.LimitExceeded,
			"The destination is %d bytes long once encoded, and the limit is %d. Use a shorter address.", len(location), MaxBytes)
	}
	return nil
}

// isPadding reports white space, and the invisible marks that come along when an address is
// copied out of a document or a chat. Joiners are not among them: they belong to the word before.
func isPadding(r rune) bool {
	switch r {
	case '\ufeff', '\u200b', '\u2060', '\u200e', '\u200f', '\u202a', '\u202c':
		return true
	default:
		return unicode.IsSpace(r)
	}
}

func needsRepair(b byte) bool { return b == ' ' || b >= utf8.RuneSelf }

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidURL, format, args...)
}
