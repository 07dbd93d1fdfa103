package sheet

import (
	"regexp"
	"slices"
	"strings"
)

// maxHeaderLines is the height of the tallest merged cell that is taken for part of a header.
const maxHeaderLines = 4

// sheetTop is what lies above a sheet's data.
type sheetTop struct {
	names           []string
	width, lastLine int
}

// linkFormula matches a formula that would give a link to somewhere outside the workbook.
var linkFormula = regexp.MustCompile(`(?i)://|HYPERLINK\(\s*([^"\s]|"[^#"])`)

// sample returns the first rows, from which the sheet and its header are chosen. There a formula
// stands in for its unknown result, so that its row still counts as data.
func (s *worksheet) sample() ([]Row, error) {
	rows, err := s.rowsBelow(0)
	if err != nil {
		return nil, err
	}
	return sample(func() (Row, error) {
		row, err := rows.next()
		if err != nil {
			return Row{}, err
		}
		// The sample bounds only its cells' text.
		size := 0
		for column := range row.Cells {
			size += len(row.Links[column]) + len(row.Formulas[column])
			if formula := row.Formulas[column]; linkFormula.MatchString(formula) {
				setColumn(&row.Links, column, formula)
			}
		}
		return row, s.book.keep(size)
	})
}

// findTop finds the titles and the header among the first rows.
func (s *worksheet) findTop(rows []Row, known func(string) bool) sheetTop {
	titles := 0
	for titles < len(rows)-1 && s.isTitle(rows[titles], rows[titles+1:]) {
		titles++
	}
	var top sheetTop
	start := 0
	if index, _ := findHeader(rows[titles:], known); index >= 0 {
		first, last := s.headerRows(rows, titles+index)
		start, top.lastLine = max(first, titles), rows[last].Line
		top.names = joinNames(rows[start:last+1], known)
	} else {
		// With no header below it, a link that is merged across may be the first of the data.
		for ; start < titles && !isLink(rows[start]); start++ {
			top.lastLine = rows[start].Line
		}
	}
	top.width = usedWidth(rows[start:]...)
	for _, row := range rows[start:] {
		for column := range row.Formulas {
			top.width = max(top.width, column+1)
		}
	}
	return top
}

// isLink tells a link from a sentence that mentions one.
func isLink(row Row) bool {
	return len(row.Links) > 0 || row.hasURL() && len(strings.Fields(strings.Join(row.Cells, " "))) == 1
}

// isTitle reports whether a row is one cell merged across, and the data below is not merged likewise.
func (s *worksheet) isTitle(row Row, below []Row) bool {
	if row.filled() != 1 {
		return false
	}
	column := usedWidth(row) - 1
	end := s.mergedUpTo(place{row.Line, column})
	data := slices.IndexFunc(below, Row.hasURL)
	return end > column && (data < 0 || s.mergedUpTo(place{below[data].Line, column}) != end)
}

// mergedUpTo returns the last column with which a cell is merged.
func (s *worksheet) mergedUpTo(at place) int {
	for _, r := range s.merged {
		if r.hasLine(at.line) && r.hasColumn(at.column) {
			return r.last.column
		}
	}
	return at.column
}

// headerRows widens the header at index to the rows with which its cells are merged.
func (s *worksheet) headerRows(rows []Row, index int) (first, last int) {
	first, last = index, index
	for _, r := range s.merged {
		if !r.hasLine(rows[index].Line) || r.last.line-r.first.line >= maxHeaderLines {
			continue
		}
		for first > 0 && r.hasLine(rows[first-1].Line) && !rows[first-1].hasURL() {
			first--
		}
		for last < len(rows)-1 && r.hasLine(rows[last+1].Line) && !rows[last+1].hasURL() {
			last++
		}
	}
	return first, last
}

// joinNames names each column by the lowest known name above it, or else by the lowest text.
func joinNames(header []Row, known func(string) bool) []string {
	var names []string
	for _, row := range header {
		names = extend(names, len(row.Cells))
		for column, name := range row.Cells {
			if !blank(name) && (known(name) || !known(names[column])) {
				names[column] = name
			}
		}
	}
	return names
}
