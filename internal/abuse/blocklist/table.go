package blocklist

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// These patterns recognise rows of URLhaus and PhishTank that have no header, even after a spreadsheet has
// saved them. Each row has a second URL, the feed's own page about the entry, which must not be blocked.
var (
	urlhausRow   = regexp.MustCompile(`^"?\d+"?[,;]"?\d[\d./-]{5,}[ T]\d+:[^,;]*[,;]"?\w+://`)
	phishTankRow = regexp.MustCompile(`^"?\d+"?[,;\t].*/phish_detail\.php\?`)
)

var (
	errSeveralColumns = errors.New("its header has several columns of hosts or URLs: call the one to block url or domain")
	errAmbiguousRow   = errors.New("it has a host next to another host or URL: write one a line, or add a header that calls one column url or domain")
)

// table holds what a file's header or earlier rows have shown about its columns. All rows take their
// entry from the same column, so that an invalid cell never causes the cell beside it to be blocked.
type table struct {
	delimiter string
	width     int
	// column is the index of the column of entries. It is negative if the header does not identify one.
	column int
	// hasHeader is set if the table has a header, and started is set once it has had a data row.
	hasHeader, started bool
	// commented is set if the header was found in a comment, in which case it may not be a real header.
	commented bool
}

// split returns the cells of a line and their delimiter, or no cells if it is not a row.
func (t *table) split(line string) (cells []string, delimiter string, err error) {
	delimiter = firstDelimiter(line)
	if t.hasHeader && delimiter != t.delimiter && strings.Contains(line, t.delimiter) {
		// Prefer the header's delimiter, since the other one may be part of a URL.
		if cells, err := splitCells(line, t.delimiter); err == nil && len(cells) == t.width {
			return cells, t.delimiter, nil
		}
	}
	if delimiter == "" {
		return nil, "", nil
	}
	cells, err = splitCells(line, delimiter)
	return cells, delimiter, err
}

// takeHeader starts a new table if the cells are a header, and reports whether it did. Cells that fit the
// current table are more likely an invalid row, such as one whose type is "url", unless they repeat its heading.
func (t *table) takeHeader(cells []string, delimiter string) bool {
	if t.started && t.delimiter == delimiter && t.width == len(cells) {
		if !t.hasHeader || t.column < 0 || !slices.Contains(columnNames, strings.ToLower(cells[t.column])) {
			return false
		}
	}
	column, ok := parseHeader(cells)
	if ok {
		*t = table{delimiter: delimiter, width: len(cells), column: column, hasHeader: true}
	}
	return ok
}

// ownsRow reports whether a row is one of this table's, and not of another list in the same file.
func (t *table) ownsRow(cells []string, delimiter string) bool {
	return delimiter == t.delimiter && t.column < len(cells) &&
		(t.hasHeader && len(cells) == t.width || t.column <= 0 || !looksLikeEntry(cells[0]))
}

// parseRow returns the entry of a row. If the row can be split in several ways, it returns the entry for each.
func (t *table) parseRow(line string, cells []string, delimiter string) ([]string, error) {
	if t.column == severalColumns && t.ownsRow(cells, delimiter) {
		return nil, errSeveralColumns
	}
	if !t.ownsRow(cells, delimiter) || t.column < 0 {
		column, err := findColumn(line, cells)
		if err != nil {
			return nil, err
		}
		switch {
		case t.hasHeader && t.ownsRow(cells, delimiter):
			t.column = column
		case t.hasHeader || countFilled(cells) == 1:
			t = &table{column: column, width: len(cells)} // An odd row must not change how later rows are read.
		default:
			*t = table{delimiter: delimiter, width: len(cells), column: column}
		}
	}
	t.started = true

	cell := cells[t.column]
	if cell == "" {
		return nil, fmt.Errorf("it has no host or URL in column %d", t.column+1)
	}
	if !t.hasHeader && hasNeighbour(cells, t.column) {
		return nil, errAmbiguousRow
	}
	candidates := []string{cell}
	if extra := len(cells) - t.width; extra > 0 && strings.Contains(cell, "/") {
		// The extra delimiters may be part of the URL.
		candidates = append(candidates, strings.Join(cells[t.column:t.column+extra+1], delimiter))
	}
	if t.column == 0 && (!t.hasHeader || t.commented || len(cells) != t.width) {
		candidates = append(candidates, urlCandidates(line)...)
	}
	return parseCandidates(candidates)
}

// findColumn returns the column of entries in a row that no header describes.
func findColumn(line string, cells []string) (int, error) {
	switch {
	case len(cells) > 2 && urlhausRow.MatchString(line):
		return 2, nil
	case len(cells) > 2 && phishTankRow.MatchString(line):
		return 1, nil
	}
	if column := slices.IndexFunc(cells, looksLikeEntry); column >= 0 {
		return column, nil
	}
	return 0, errors.New("none of its cells is a host or URL")
}

// hasNeighbour reports whether a host is followed by another host or URL. Such a row is ambiguous: it
// may be a list of hosts, a host and a report about it, or a brand and its imitation.
func hasNeighbour(cells []string, column int) bool {
	return column+1 < len(cells) && !strings.Contains(cells[column], "/") &&
		!isAddress(cells[column+1]) && looksLikeEntry(cells[column+1])
}

// urlCandidates returns the URLs that a line may mean if it begins with an unquoted URL. A delimiter
// may either end that URL or be part of it, so both are returned.
func urlCandidates(line string) []string {
	words := wordsBeforeComment(line)
	if len(words) == 0 || strings.HasPrefix(strings.TrimSpace(line), `"`) {
		return nil
	}
	word := words[0]
	if end := strings.IndexAny(word, delimiters); end < 0 || !strings.ContainsAny(word[:end], "/?") || !looksLikeEntry(word[:end]) {
		return nil
	}
	var candidates []string
	if len(words) == 1 {
		candidates = append(candidates, word)
	}
	for _, delimiter := range delimiters {
		if before, _, found := strings.Cut(word, string(delimiter)); found {
			candidates = append(candidates, before)
		}
	}
	return candidates
}

// parseCandidates returns the distinct entries among candidates. It fails if the first candidate is invalid.
func parseCandidates(candidates []string) ([]string, error) {
	entries, err := parseWords(candidates[0])
	if err != nil {
		return nil, err
	}
	others, _ := parseWords(candidates[1:]...) // An invalid candidate is not what the line meant.
	for _, entry := range others {
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// looksLikeEntry reports whether a cell is a host or URL, or begins with a scheme as a URL does.
func looksLikeEntry(cell string) bool {
	if !strings.ContainsAny(cell, ".:") {
		return false
	}
	if scheme, _, found := strings.Cut(cell, "://"); found && !strings.Contains(scheme, " ") {
		return true
	}
	_, err := parseEntry(cell)
	return err == nil
}
