package sheet

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// sampleRows is how many rows are searched for the header.
const sampleRows = 50

var (
	// urlStart matches a scheme, "www." or a host with a path.
	urlStart = regexp.MustCompile(`^\s*([a-z][a-z\d+.-]*://|www\.|[\pL\d_-]+(\.[\pL\d_-]+)*\.[\p{Ll}\p{Lo}]{2,}(:\d+)?[/?])`)
	bareHost = regexp.MustCompile(`^\s*[\w-]+(\.[\w-]+)*\.[a-z]{2,}\s*$`)
	// logRow matches a number and then a time, whichever delimiter parts them.
	logRow = regexp.MustCompile(`^\W*\d+\W+\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[ T]\d\d?:\d\d`)
)

// MaxHostSize exceeds the length of any host. Patterns read no further into a cell, since they are slow on a long one.
const MaxHostSize = 300

// StartsAsURL reports whether text begins as a URL does, with or without a scheme. The top-level domain
// must be in lower case, so that a heading such as "No.Clicks/Day" does not match.
func StartsAsURL(text string) bool { return urlStart.MatchString(text[:min(len(text), MaxHostSize)]) }

// hasURL reports whether a row contains a URL, which means that it is data and not a header.
func (r Row) hasURL() bool {
	return len(r.Links) > 0 || slices.ContainsFunc(r.Cells, func(cell string) bool {
		return strings.Contains(cell, "://") || StartsAsURL(cell) || len(r.Cells) == 1 && len(cell) <= MaxHostSize && bareHost.MatchString(cell)
	})
}

// isData reports whether a row has a URL, or is one of a log.
func (r Row) isData() bool {
	text := strings.Join(r.Cells, ",")
	return r.hasURL() || logRow.MatchString(text) || strings.Contains(text, "Mozilla/")
}

func sample(next func() (Row, error)) ([]Row, error) {
	var rows []Row
	for size := 0; len(rows) < sampleRows && size < maxRowSize; {
		row, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if !row.empty() {
			rows = append(rows, row)
			size += len(strings.Join(row.Cells, ""))
		}
	}
	return rows, nil
}

// findHeader returns the index and score of the row that looks most like a header, or -1. Known column names count
// most, then the number of cells. Below the first URL a row needs two known names, since one may be a coincidence.
func findHeader(rows []Row, known func(string) bool) (index, score int) {
	data := slices.IndexFunc(rows, Row.isData)
	index = -1
	for i, row := range rows {
		if row.isData() {
			continue
		}
		names := 0
		for _, cell := range row.Cells {
			if known(cell) {
				names++
			}
		}
		points := row.filled() + 10*names
		switch {
		case data >= 0 && i > data && (names < 2 || score > 20):
			continue
		case data >= 0 && row.filled() == 1 && rows[data].filled() > 1:
			points = 1 // A title such as "Link".
		}
		if points > score {
			index, score = i, points
		}
	}
	return index, score
}

// usedWidth is the number of cells up to the last that holds anything.
func usedWidth(rows ...Row) int {
	width := 0
	for _, row := range rows {
		for i, cell := range row.Cells {
			if !blank(cell) {
				width = max(width, i+1)
			}
		}
	}
	return width
}

// nameColumns returns width distinct column names, taken from header where it has them.
func nameColumns(header []string, width int) ([]string, error) {
	if width > maxColumns {
		return nil, badFile("The file has more than %d columns.", maxColumns)
	}
	names := make([]string, width)
	taken := map[string]bool{}
	for i := range names {
		name := fmt.Sprintf("Column %d", i+1)
		if i < len(header) && !blank(header[i]) {
			name = strings.Join(strings.Fields(unescapeFormula(header[i])), " ")
		}
		if len(name) > maxNameSize {
			return nil, badFile("The name of column %d is longer than %d bytes.", i+1, maxNameSize)
		}
		names[i] = name
		for n := 2; taken[strings.ToLower(names[i])]; n++ {
			names[i] = fmt.Sprintf("%s (%d)", name, n)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names, nil
}
