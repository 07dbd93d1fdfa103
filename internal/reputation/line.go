package reputation

import (
	"encoding/csv"
	"errors"
	"regexp"
	"strings"
)

// urlhausRow matches the id and date that come before a URL, also after a spreadsheet has saved them.
var urlhausRow = regexp.MustCompile(`^"?\d+"?([,;])"?\d[^,;]*[,;]`)

// parseRow returns the URL in a row of URLhaus's CSV.
func parseRow(line string, separator rune) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma = separator
	cells, err := reader.Read()
	if err != nil || len(cells) < 3 {
		return nil, errors.New("the row is not valid CSV")
	}
	entry, err := parseURL(cells[2])
	if err != nil {
		return nil, err
	}
	return []string{entry}, nil
}

// parseLine returns the entries on a line: a host or URL alone, or the hosts after the address in
// a hosts file. The error is about what it left out.
func parseLine(line string) ([]string, error) {
	words := wordsBeforeComment(line)
	if len(words) > 1 {
		if !isAddress(words[0]) {
			return nil, errors.New("the line has several words: write one host or URL a line, and begin a comment with #")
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
	fields := strings.Fields(strings.ReplaceAll(strings.ReplaceAll(line, "\ufeff", " "), "\x1a", " "))
	words := fields[:0]
	for _, field := range fields {
		if strings.IndexAny(field, "#;!") == 0 || strings.HasPrefix(field, "//") {
			break
		}
		// Only a hosts file may glue its comment on. Elsewhere example.com##.banner is an
		// advert filter, which must not block the site.
		if name, _, commented := strings.Cut(field, "#"); commented && len(words) > 0 {
			return append(words, name)
		}
		// A spreadsheet adds quotes and empty cells, but a URL may itself end in one of these.
		if !strings.HasPrefix(field, "http://") && !strings.HasPrefix(field, "https://") {
			field = strings.Trim(field, `"',;`)
		}
		if field != "" {
			words = append(words, field)
		}
	}
	return words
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
