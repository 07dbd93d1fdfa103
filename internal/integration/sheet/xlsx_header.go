package sheet

import (
	"regexp"
	"slices"
	"strings"
)

// maxHeaderLines is the height of the tallest merged cell that is taken for part of a header.
const maxHeaderLines = 4

// sheetHeader describes a sheet's header: its column names, its width and the last line above the data.
type sheetHeader struct {
	names           []string
	width, lastLine int
}

// linkFormula matches a formula that would give a link to somewhere outside the workbook.
var linkFormula = regexp.MustCompile(`(?i)://|HYPERLINK\(\s*([^"\s]|"[^#"])`)

// sample returns the first rows, from which the sheet and its header are chosen. A formula that may
// give a link is treated as one, so that its row counts as data.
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
		// The sample function limits only the cells' text, so links and formulas are counted here.
		size := 0
		for column := range row.Cells {
			size += len(row.Links[column]) + len(row.Formulas[column])
			if formula := row.Formulas[column]; linkFormula.MatchString(formula) {
				setColumn(&row.Links, column, formula)
			}
		}
		return row, s.book.reserveRetained(size)
	})
}

// findSheetHeader skips any titles and finds the header among the first rows.
func (s *worksheet) findSheetHeader(rows []Row, known func(string) bool) sheetHeader {
	titles := 0
	for titles < len(rows)-1 && s.isTitle(rows[titles], rows[titles+1:]) {
		titles++
	}
	var header sheetHeader
	start := 0
	if index, _ := findHeader(rows[titles:], known); index >= 0 {
		first, last := s.headerRows(rows, titles+index)
		start, header.lastLine = max(first, titles), rows[last].Line
		header.names = joinNames(rows[start:last+1], known)
	} else {
		// With no header below it, a link that is merged across may be the first of the data.
		for ; start < titles && !isLink(rows[start]); start++ {
			header.lastLine = rows[start].Line
		}
	}
	header.width = usedWidth(rows[start:]...)
	for _, row := range rows[start:] {
		for column := range row.Formulas {
			header.width = max(header.width, column+1)
		}
	}
	return header
}

// isLink reports whether a row is a link, and not a sentence that mentions one.
func isLink(row Row) bool {
	return len(row.Links) > 0 || row.hasURL() && len(strings.Fields(strings.Join(row.Cells, " "))) == 1
}

// isTitle reports whether a row is one cell merged across, and the data below is not merged likewise.
func (s *worksheet) isTitle(row Row, below []Row) bool {
	if row.filled() != 1 {
		return false
	}
	column := usedWidth(row) - 1
	end := s.mergedUpTo(cellPos{row.Line, column})
	data := slices.IndexFunc(below, Row.hasURL)
	return end > column && (data < 0 || s.mergedUpTo(cellPos{below[data].Line, column}) != end)
}

// mergedUpTo returns the last column with which a cell is merged.
func (s *worksheet) mergedUpTo(at cellPos) int {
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

// joinNames merges a header of several rows. Each column gets its lowest known name, or else its lowest text.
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
