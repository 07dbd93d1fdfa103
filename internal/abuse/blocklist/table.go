package blocklist

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// These find the rows of two feeds without their headers, also after a spreadsheet has saved them.
// Each row has a second URL, of the feed's own page about it.
var (
	urlhausRow   = regexp.MustCompile(`^"?\d+"?[,;]"?\d[\d./-]{5,}[ T]\d+:[^,;]*[,;]"?\w+://`)
	phishTankRow = regexp.MustCompile(`^"?\d+"?[,;\t].*/phish_detail\.php\?`)
)

var (
	errSeveralColumns = errors.New("its header has several columns of hosts or URLs: call the one to block url or domain")
	errAmbiguousRow   = errors.New("it has a host next to another host or URL: write one a line, or add a header that calls one column url or domain")
)

// table is what a file's header or earlier rows have shown of its columns. All rows take their
// entry from one column, so that a bad cell never lets the cell beside it be blocked.
type table struct {
	delimiter string
	width     int
	// column has the entries. It is negative after a header that does not say which has.
	column int
	// headed is set if the table has a header, and started once it has had a row.
	headed, started bool
	// commented is set if the header was in a comment, which may be a mere remark.
	commented bool
}

// split returns the cells of a line and their delimiter, or no cells if it is not a row.
func (t *table) split(line string) (cells []string, delimiter string, err error) {
	delimiter = firstDelimiter(line)
	if t.headed && delimiter != t.delimiter && strings.Contains(line, t.delimiter) {
		// The header knows better, since a URL may have a delimiter in it.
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

// takeHeader starts a new table if the cells are a header. Within a table they are more likely a
// bad row, such as one with "url" for its type.
func (t *table) takeHeader(cells []string, delimiter string) bool {
	if t.started && t.delimiter == delimiter && t.width == len(cells) {
		if !t.headed || t.column < 0 || !slices.Contains(columnNames, strings.ToLower(cells[t.column])) {
			return false
		}
	}
	column, ok := parseHeader(cells)
	if ok {
		*t = table{delimiter: delimiter, width: len(cells), column: column, headed: true}
	}
	return ok
}

// holds reports whether a row is one of this table's, and not of another list in the same file.
func (t *table) holds(cells []string, delimiter string) bool {
	return delimiter == t.delimiter && t.column < len(cells) &&
		(t.headed && len(cells) == t.width || t.column <= 0 || !looksLikeEntry(cells[0]))
}

// parseRow returns the entry of a row, in each way that it can be read.
func (t *table) parseRow(line string, cells []string, delimiter string) ([]string, error) {
	if t.column == severalColumns && t.holds(cells, delimiter) {
		return nil, errSeveralColumns
	}
	if !t.holds(cells, delimiter) || t.column < 0 {
		column, err := findColumn(line, cells)
		if err != nil {
			return nil, err
		}
		switch {
		case t.headed && t.holds(cells, delimiter):
			t.column = column
		case t.headed || countFilled(cells) == 1:
			t = &table{column: column, width: len(cells)} // A stray row says nothing of the others.
		default:
			*t = table{delimiter: delimiter, width: len(cells), column: column}
		}
	}
	t.started = true

	cell := cells[t.column]
	if cell == "" {
		return nil, fmt.Errorf("it has no host or URL in column %d", t.column+1)
	}
	if !t.headed && hasNeighbour(cells, t.column) {
		return nil, errAmbiguousRow
	}
	readings := []string{cell}
	if extra := len(cells) - t.width; extra > 0 && strings.Contains(cell, "/") {
		// The extra delimiters may be the URL's own.
		readings = append(readings, strings.Join(cells[t.column:t.column+extra+1], delimiter))
	}
	if t.column == 0 && (!t.headed || t.commented || len(cells) != t.width) {
		readings = append(readings, urlReadings(line)...)
	}
	return parseReadings(readings)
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

// hasNeighbour reports a host that a name or URL follows. That may be a list of hosts on one line,
// a host and a report about it, or a brand and its imitation.
func hasNeighbour(cells []string, column int) bool {
	return column+1 < len(cells) && !strings.Contains(cells[column], "/") &&
		!isAddress(cells[column+1]) && looksLikeEntry(cells[column+1])
}

// urlReadings returns the URLs that a line may mean if it begins with one that is not in quotes.
// Nothing tells a delimiter from a character of that URL, so it may end at one or go on.
func urlReadings(line string) []string {
	words := wordsBeforeComment(line)
	if len(words) == 0 || strings.HasPrefix(strings.TrimSpace(line), `"`) {
		return nil
	}
	word := words[0]
	if end := strings.IndexAny(word, delimiters); end < 0 || !strings.ContainsAny(word[:end], "/?") || !looksLikeEntry(word[:end]) {
		return nil
	}
	var readings []string
	if len(words) == 1 {
		readings = append(readings, word)
	}
	for _, delimiter := range delimiters {
		if before, _, found := strings.Cut(word, string(delimiter)); found {
			readings = append(readings, before)
		}
	}
	return readings
}

// parseReadings returns the distinct entries among readings, the first of which must be one.
func parseReadings(readings []string) ([]string, error) {
	entries, err := parseWords(readings[0])
	if err != nil {
		return nil, err
	}
	others, _ := parseWords(readings[1:]...) // One that is no URL was not what the line meant.
	for _, entry := range others {
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// looksLikeEntry reports a cell that is a host or URL, or was plainly meant as a URL.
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
