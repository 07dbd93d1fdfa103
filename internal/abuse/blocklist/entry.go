package blocklist

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"hopline/internal/link/destination"
)

// parseEntry returns the canonical form of a host or an exact URL. Only the form of a URL contains a slash.
func parseEntry(word string) (string, error) {
	if strings.ContainsAny(word, "/?") {
		return parseURL(word)
	}
	name, wildcard := strings.CutPrefix(strings.TrimPrefix(word, "*"), ".")
	if !wildcard {
		name = word
	}
	host, err := destination.Host(name)
	if err != nil {
		return "", err
	}
	switch {
	case isAddress(host) && !isAddress(strings.Trim(name, "[].")):
		return "", fmt.Errorf("%.80q is not a full IP address", word)
	case !wildcard && !strings.ContainsAny(host, ".:"):
		// A column heading must not block a top-level domain.
		return "", fmt.Errorf("%.80q is a single word: for a top-level domain, write *.%s", word, host)
	}
	return destination.Unmap(host), nil
}

// parseURL leaves the word out of its errors, since a URL may hold a secret.
func parseURL(word string) (string, error) {
	if _, err := netip.ParsePrefix(word); err == nil {
		return "", errors.New("it is a range of addresses: list each address by itself")
	}
	to, refusal := destination.Parse(word)
	if refusal != nil {
		return "", errors.New("it is not a URL that a link could lead to")
	}
	return urlEntry(to), nil
}

// urlEntry returns the canonical form of a URL. It drops what seldom changes the page: the scheme, a
// standard port, the fragment and needless escapes.
func urlEntry(to destination.Destination) string {
	site := destination.Bracket(destination.Unmap(to.Host))
	if to.Port != "" && to.Port != "80" && to.Port != "443" {
		site += ":" + to.Port
	}
	page := "/" + strings.TrimPrefix(to.Path, "/")
	sent, _, _ := strings.Cut(to.URL, "#")
	if _, query, _ := strings.Cut(sent, "?"); query != "" {
		page += "?" + query
	}
	return site + normaliseEscapes(page)
}

// normaliseEscapes decodes the characters that mean the same either way, encodes those that
// browsers do, and puts the remaining escapes in upper case.
func normaliseEscapes(text string) string {
	const encoded = `"'<>`
	if !strings.ContainsAny(text, "%"+encoded) {
		return text
	}
	var out []byte
	for i := 0; i < len(text); i++ {
		c, escape := text[i], strings.IndexByte(encoded, text[i]) >= 0
		if c == '%' && i+2 < len(text) {
			if value, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, escape = byte(value), !isUnreserved(byte(value))
				i += 2
			}
		}
		if escape {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

func isUnreserved(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0
}

// hostOf returns an entry's host, and whether the entry is that host and not one URL on it.
func hostOf(entry string) (host string, whole bool) {
	site, _, exact := strings.Cut(entry, "/")
	switch {
	case !exact:
		return entry, true
	case strings.HasPrefix(site, "["):
		host, _, _ = strings.Cut(site[1:], "]")
	default:
		host, _, _ = strings.Cut(site, ":")
	}
	return host, false
}

func isAddress(word string) bool {
	if !strings.Contains(word, ":") && (word == "" || word[0] > '9') {
		return false // Returning early avoids allocating an error for most host names.
	}
	_, err := netip.ParseAddr(word)
	return err == nil
}
