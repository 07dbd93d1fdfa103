package blocklist

import (
	"encoding/csv"
	"errors"
	"regexp"
	"strings"
)

const delimiters = "\t,;|"

var (
	errBadQuotes = errors.New("it is not valid CSV: a quote is out of place")
	errOpenQuote = errors.New("it is not valid CSV: a quote is never closed")

	trailingComment = regexp.MustCompile(`\s(#|;|!|//)`)
)

// firstDelimiter returns a line's cell delimiter, or "" if it has none. A tab wins, since a URL cannot contain one.
func firstDelimiter(line string) string {
	if !strings.ContainsAny(line, delimiters) {
		return ""
	}
	var outside string // The text outside quotes.
	for i, part := range strings.SplitN(line, `"`, 16) {
		if i%2 == 0 {
			outside += part
		} else {
			outside += `"`
		}
	}
	if comment := trailingComment.FindStringIndex(outside); comment != nil {
		outside = outside[:comment[0]]
	}
	if strings.Contains(strings.TrimSpace(outside), "\t") {
		return "\t"
	}
	if at := strings.IndexAny(outside, ",;|"); at >= 0 {
		return outside[at : at+1]
	}
	return ""
}

// splitCells returns the cells of one row, without the space around them.
func splitCells(line, delimiter string) ([]string, error) {
	cells := strings.Split(line, delimiter)
	if strings.Contains(line, `"`) {
		var err error
		// A quote inside an unquoted cell is an ordinary character.
		if cells, err = readCSV(line, delimiter, false); errors.Is(err, csv.ErrBareQuote) {
			cells, err = readCSV(line, delimiter, true)
		}
		if err != nil && strings.Count(line, `"`)%2 == 1 {
			return nil, errOpenQuote
		} else if err != nil {
			return nil, errBadQuotes
		}
	}
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); strings.HasPrefix(cells[i], "'") {
			cells[i] = strings.Trim(cells[i], "'")
		}
	}
	return cells, nil
}

func readCSV(line, delimiter string, lazyQuotes bool) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(strings.TrimRight(line, " ")))
	reader.Comma, reader.LazyQuotes = rune(delimiter[0]), lazyQuotes
	reader.TrimLeadingSpace = delimiter != "\t" // Trimming tabs would drop empty cells.
	return reader.Read()
}

func countFilled(cells []string) (filled int) {
	for _, cell := range cells {
		if cell != "" {
			filled++
		}
	}
	return filled
}
