package destination

import (
	"encoding/hex"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxDecodings is more than any chain of proxies and servers applies to one path.
const maxDecodings = 4

// CanForward reports whether a visitor's percent-encoded path, which begins with a slash, stays inside the
// folder that it is added to. It judges the path as the most lenient server would read it.
func CanForward(rest string) bool {
	if len(rest) > MaxBytes || !strings.HasPrefix(rest, "/") {
		return false
	}
	// Some servers take what follows two leading slashes for a host, and redirect there.
	read, settled := lenientPath(rest)
	if !settled || strings.HasPrefix(resolveDots(read), "//") {
		return false
	}
	for segment := range strings.SplitSeq(read, "/") {
		if end := strings.IndexAny(segment, ";?#\x00"); end >= 0 {
			segment = segment[:end]
		}
		segment = strings.Join(strings.FieldsFunc(segment, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), "")
		if len(segment) > 1 && strings.Trim(segment, ".") == "" {
			return false
		}
	}
	return true
}

// lookAlikes are what some servers take for a slash or a dot: the backslash, and overlong UTF-8.
var lookAlikes = strings.NewReplacer(`\`, "/", "\xc0\xaf", "/", "\xc1\x9c", "/", "\xc0\xae", ".")

// lenientPath decodes a path until that changes nothing, and reports false if it gives up first.
func lenientPath(text string) (_ string, settled bool) {
	for range maxDecodings {
		decoded := plainForms(lookAlikes.Replace(decodeEscapes(text)))
		if decoded == text {
			return text, true
		}
		text = decoded
	}
	return text, false
}

// plainForms replaces the characters that NFKC turns into ASCII, like the full-width dot. All of NFKC
// would cost milliseconds for a long path, which it can make eleven times as long.
func plainForms(text string) string {
	out := make([]byte, 0, len(text))
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		plain := norm.NFKC.PropertiesString(text[:size]).Decomposition()
		if len(plain) > 0 && slices.Max(plain) < utf8.RuneSelf {
			out = append(out, plain...)
		} else {
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	return string(out)
}

// decodeEscapes decodes the valid escapes, and leaves any other percent sign alone.
func decodeEscapes(text string) string {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if decoded, err := hex.AppendDecode(out, []byte(text[i+1:i+3])); err == nil {
				out, i = decoded, i+2
				continue
			}
		}
		out = append(out, text[i])
	}
	return string(out)
}

// AddPath adds a path that [CanForward] to that of an accepted destination, before its query and fragment.
// Only bytes that would not arrive as they are get escaped. An address with no host, like tel:123, stays as it is.
func AddPath(location, rest string) string {
	head := location
	if end := strings.IndexAny(location, "?#"); end >= 0 {
		head = location[:end]
	}
	_, afterScheme, _ := strings.Cut(head, ":")
	if rest == "" || IsContact(location) || !strings.HasPrefix(afterScheme, "//") || strings.Trim(afterScheme, "/") == "" {
		return location
	}
	rest = escape(rest, func(b byte) bool { return breaksQuery(b) || strings.IndexByte(`?\"<>`, b) >= 0 })
	return strings.TrimSuffix(head, "/") + rest + location[len(head):]
}

// reparse is [Parse] for an accepted web address, which a path and parameters may have made too long for that.
// It returns the zero value for any other address.
func reparse(location string) Destination {
	if !IsWeb(location) {
		return Destination{}
	}
	address, _ := split(location)
	d, _ := Parse(address.scheme + address.host + address.port)
	d.URL, d.Path = location, requestPath(address.tail)
	return d
}

// HostOf returns the host that a visitor is sent to, or "" if the address is not a web one.
func HostOf(location string) string { return reparse(location).Host }

// SamePages returns a web address of any length, and those that most servers answer with the same page: without the query,
// and with the path's escapes, parameters, doubled slashes and final slash read leniently.
func SamePages(location string) []Destination {
	d := reparse(location)
	if d.Host == "" {
		return nil
	}
	read, _ := lenientPath(d.Path)
	segments := strings.Split(read, "/")
	for i, segment := range segments {
		segments[i], _, _ = strings.Cut(segment, ";")
	}
	clean := escape(path.Clean(strings.Join(segments, "/")), func(b byte) bool { return breaksQuery(b) || escapedByBrowsers(b) || b == '?' || b == '%' })
	var pages []Destination
	for _, path := range slices.Compact([]string{d.Path, clean, strings.TrimSuffix(clean, "/") + "/"}) {
		for _, query := range slices.Compact([]string{Query(d.URL), ""}) {
			page := d
			page.Path, page.URL = path, "https://"+Bracket(d.Host)+path+"?"+query
			pages = append(pages, page)
		}
	}
	return pages
}
