package blocklist

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lineParser parses the lines of one file. It detects the format of each: plain, hosts file, filter rule or table row.
type lineParser struct {
	table table
	// adblock is set by the heading of an ad blocker's list, whose other lines are all patterns.
	adblock bool
	// begun is set after the first line that is not a comment.
	begun bool
}

// parse returns the entries on a line. The error says why the line, or a part of it, was skipped.
func (p *lineParser) parse(line string) ([]string, error) {
	line = strings.TrimFunc(line, isInvisible)
	text := strings.TrimSpace(line)
	switch {
	case strings.HasPrefix(text, "#"):
		p.takeCommentedHeader(strings.TrimLeft(text, "# "))
		return nil, nil
	case strings.HasPrefix(text, "[Adblock"):
		p.adblock = true
		return nil, nil
	case strings.HasPrefix(text, ";") && p.table.delimiter == ";" && strings.Count(text, ";") == p.table.width-1:
		// The line is not a comment, but a row whose first cell is empty.
	case strings.Trim(text, delimiters+" ") == "", len(wordsBeforeComment(text)) == 0:
		return nil, nil
	case isFilterRule(text):
		return parseFilterRule(text)
	case p.adblock && (strings.ContainsAny(text, delimiters+"/*^") || strings.IndexAny(text, ".-_") == 0):
		return nil, errNarrowRule
	}
	first := !p.begun
	p.begun = true

	if p.isHostsLine(text) {
		return parsePlainLine(text)
	}
	cells, delimiter, err := p.table.split(line)
	switch {
	case err != nil && !p.table.hasHeader && len(wordsBeforeComment(text)) == 1 && urlCandidates(text) != nil:
		return parseCandidates(urlCandidates(text)) // The quote is part of a URL.
	case err != nil:
		return nil, err
	case cells == nil && first && slices.Contains(columnNames, punctuation.Replace(strings.ToLower(strings.Trim(text, `"`)))):
		return nil, nil // It is the heading of the only column.
	case cells == nil:
		return parsePlainLine(text)
	case countFilled(cells) == 0, p.table.takeHeader(cells, delimiter):
		return nil, nil
	}
	return p.table.parseRow(line, cells, delimiter)
}

// takeCommentedHeader looks in a comment for a header such as URLhaus's.
func (p *lineParser) takeCommentedHeader(comment string) {
	cells, delimiter, _ := new(table).split(comment)
	// Headings with spaces are refused, because a sentence with a comma would otherwise be taken for a header.
	if len(cells) > 1 && !p.table.started && !strings.Contains(strings.Join(cells, ""), " ") && p.table.takeHeader(cells, delimiter) {
		p.table.commented = true
	}
}

// isInvisible reports whether r is a format character, such as a byte order mark, or the ^Z that ends a DOS file.
func isInvisible(r rune) bool { return r == '\x1a' || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) }

// isHostsLine reports whether a line is from a hosts file, and not a tab-separated row that begins with an IP address.
func (p *lineParser) isHostsLine(text string) bool {
	end := strings.IndexAny(text, " \t")
	if end < 0 || !isAddress(text[:end]) {
		return false
	}
	if slices.Contains([]string{"0.0.0.0", "127.0.0.1", "::", "::1"}, text[:end]) {
		return true
	}
	words := wordsBeforeComment(text)
	return !p.table.hasHeader && len(words) > 1 &&
		(isLocalhostName(words[1]) || looksLikeEntry(words[1]) && !strings.Contains(words[1], "/"))
}

// parsePlainLine returns a host or URL that stands alone, or the hosts after the address in a hosts file.
func parsePlainLine(text string) ([]string, error) {
	words := wordsBeforeComment(text)
	if len(words) > 1 {
		if !isAddress(words[0]) {
			return nil, errors.New("it has several words: write one host or URL a line, and begin a comment with #")
		}
		words = words[1:]
	}
	return parseWords(words...)
}

// parseWords returns the words that are valid entries, and the error for the first word that is not.
func parseWords(words ...string) (entries []string, skipped error) {
	for _, word := range words {
		if isLocalhostName(word) {
			continue
		}
		entry, err := parseEntry(word)
		if err = cmp.Or(checkText(word), err); err != nil {
			skipped = cmp.Or(skipped, err)
		} else {
			entries = append(entries, entry)
		}
	}
	return entries, skipped
}

// checkText refuses a word that was damaged by a wrong encoding or by joining two files.
func checkText(word string) error {
	switch {
	// This matches both invalid UTF-8 and the replacement character that a decoder has put in its place.
	case strings.ContainsRune(word, utf8.RuneError):
		return errors.New("it is not UTF-8: save the list as UTF-8")
	case strings.Contains(word, "\ufeff"):
		return errors.New("it is two lines run together: end a file with a line break before joining another to it")
	}
	return nil
}

func wordsBeforeComment(line string) []string {
	fields := strings.Fields(line)
	words := fields[:0]
	for _, field := range fields {
		if strings.IndexAny(field, "#;!") == 0 || strings.HasPrefix(field, "//") {
			break
		}
		// Only in a hosts file may a comment follow a name without a space. Elsewhere, example.com##.banner is
		// an ad filter, which must not block the site.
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

// isLocalhostName reports whether word is one of the local names that every hosts file begins with.
func isLocalhostName(word string) bool {
	switch name := strings.TrimSuffix(strings.ToLower(word), "."); name {
	case "localhost", "localhost.localdomain", "localhost4", "localhost4.localdomain4",
		"localhost6", "localhost6.localdomain6", "local", "broadcasthost", "0.0.0.0":
		return true
	default:
		return strings.HasPrefix(name, "ip6-") && !strings.Contains(name, ".")
	}
}
