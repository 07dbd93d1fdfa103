package reputation

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"unicode"

	"hopline/internal/destination"
)

// parseLine returns the hosts on a line: one alone, or those after the address in a hosts file.
// The error is about what it left out.
func parseLine(line string) ([]string, error) {
	words := wordsBeforeComment(line)
	if len(words) > 1 {
		if !isAddress(words[0]) {
			return nil, errors.New("the line has several words: write one host a line, and begin a comment with #")
		}
		words = words[1:]
	}
	var hosts []string
	var skipped error
	for _, word := range words {
		if namesThisMachine(word) {
			continue
		}
		if host, err := parseEntry(word); err != nil {
			skipped = errors.Join(skipped, err)
		} else {
			hosts = append(hosts, host)
		}
	}
	return hosts, skipped
}

func wordsBeforeComment(line string) []string {
	// Files joined end to end have a byte-order mark in the middle, and DOS ends a file with ^Z.
	fields := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\x1a' })
	var words []string
	for _, field := range fields {
		if strings.IndexAny(field, "#;!") == 0 || strings.HasPrefix(field, "//") {
			break
		}
		// Only a hosts file may glue its comment on. Elsewhere example.com##.banner is an
		// advert filter, which must not block the site.
		if name, _, commented := strings.Cut(field, "#"); commented && len(words) > 0 {
			return append(words, name)
		}
		// A spreadsheet adds quotes and empty cells.
		if word := strings.Trim(field, `"',;`); word != "" {
			words = append(words, word)
		}
	}
	return words
}

func parseEntry(word string) (string, error) {
	if strings.ContainsAny(word, "/?") {
		// The word is left out of the message, since a URL may hold a secret.
		return "", errors.New("it is a URL or a range: to block a whole host, write the host alone")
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
		return "", fmt.Errorf("%.80q is a single word: to block a top-level domain, write *.%s", word, host)
	}
	return unmap(host), nil
}

// namesThisMachine reports the entries that every hosts file begins with.
func namesThisMachine(word string) bool {
	switch name := strings.TrimSuffix(strings.ToLower(word), "."); name {
	case "localhost", "localhost.localdomain", "localhost4", "localhost4.localdomain4",
		"localhost6", "localhost6.localdomain6", "local", "broadcasthost", "0.0.0.0":
		return true
	default:
		return strings.HasPrefix(name, "ip6-") && !strings.Contains(name, ".")
	}
}

func isAddress(word string) bool {
	_, err := netip.ParseAddr(word)
	return err == nil
}
