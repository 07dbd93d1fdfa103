package destination

import (
	"net/url"
	"strings"
)

// maxLocationBytes lets added parameters take as much again as the longest destination.
const maxLocationBytes = 2 * MaxBytes

// AddQuery adds the parameters of a raw query to an accepted destination, before its fragment. The
// destination's bytes do not change, and a key that it already has is not added again. Only bytes that
// are illegal in a query are escaped. A parameter that would take the result past 16 KB is left out. An
// address like tel:123, with no slash after its scheme, has no query and stays as it is.
func AddQuery(location, query string) string {
	if query == "" {
		return location
	}
	head, separator, ok := endOfQuery(location)
	if !ok {
		return location
	}
	taken := map[string]bool{}
	for pair := range strings.SplitSeq(Query(head), "&") {
		taken[KeyOf(pair)] = true
	}
	var added strings.Builder
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" || taken[KeyOf(pair)] {
			continue
		}
		pair = escape(pair, breaksQuery)
		if len(location)+added.Len()+len(separator)+len(pair) <= maxLocationBytes {
			added.WriteString(separator)
			added.WriteString(pair)
			separator = "&"
		}
	}
	return head + added.String() + location[len(head):]
}

// Unescape decodes a query's key or value. Text with a stray % is returned unchanged.
func Unescape(text string) string {
	if decoded, err := url.QueryUnescape(text); err == nil {
		return decoded
	}
	return text
}

// AddParameter is [AddQuery] for one parameter that needs no escaping and that the destination lacks. It has no limit.
func AddParameter(location, key, value string) string {
	head, separator, ok := endOfQuery(location)
	if !ok {
		return location
	}
	return head + separator + key + "=" + value + location[len(head):]
}

// endOfQuery returns an address up to its fragment, and what must come before a further parameter.
func endOfQuery(location string) (head, separator string, ok bool) {
	_, rest, _ := strings.Cut(location, ":")
	head, _, _ = strings.Cut(location, "#")
	if _, own, hasQuery := strings.Cut(head, "?"); !hasQuery {
		separator = "?"
	} else if own != "" && !strings.HasSuffix(own, "&") {
		separator = "&"
	}
	return head, separator, strings.HasPrefix(rest, "/") && !IsContact(location)
}

// Query returns an address's raw query.
func Query(location string) string {
	head, _, _ := strings.Cut(location, "#")
	_, query, _ := strings.Cut(head, "?")
	return query
}

// KeyOf returns the decoded key of one parameter of a raw query.
func KeyOf(pair string) string {
	key, _, _ := strings.Cut(pair, "=")
	return Unescape(key)
}

func breaksQuery(b byte) bool { return b <= ' ' || b >= 0x7f || b == '#' }
