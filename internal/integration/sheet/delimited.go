package sheet

import (
	"regexp"
	"strconv"
	"strings"
)

// delimiters are in the order in which they win a tie.
var delimiters = []string{",", "\t", ";", "|"}

// sepLine matches the first line with which a CSV file can tell Excel its delimiter.
var sepLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t ]*$`)

// layout is the result of splitting the first rows with one candidate delimiter.
type layout struct {
	delimiter string
	header    Row
	data      []Row
	score     int
}

func openDelimited(in *lines, known func(string) bool) (*Reader, error) {
	head, err := in.sample()
	if err != nil {
		return nil, err
	}
	if len(head) == 0 {
		return nil, noRows()
	}
	candidates := delimiters
	if match := sepLine.FindStringSubmatch(head[0].text); match != nil {
		candidates, head = match[1:], head[1:]
		in.pending = in.pending[1:]
	}
	best := layout{score: -1}
	for _, delimiter := range candidates {
		tried, err := tryLayout(head, delimiter, known)
		if err != nil {
			return nil, err
		}
		if tried.score > best.score {
			best = tried
		}
	}
	if best.header.Line == 0 && len(best.data) == 0 {
		return nil, noRows()
	}
	if best.header.Err != nil {
		return nil, best.header.Err
	}
	return best.open(in, known)
}

func tryLayout(head []line, delimiter string, known func(string) bool) (layout, error) {
	split := splitter{lines: &lines{pending: head}, delimiter: delimiter}
	rows, err := sample(split.next)
	if err != nil {
		return layout{}, err
	}
	index, score := findHeader(rows, known)
	l := layout{delimiter: delimiter, data: rows[index+1:]}
	if index >= 0 {
		l.header = rows[index]
	}
	// The header's score matters most. If there is no header, or only a title, the data rows break the tie.
	l.score = score
	if l.splitsMostRows() {
		l.score = 2*score + 1
		// Every user agent in a log has a comma and a semicolon, but only the delimiter leaves the row's number alone.
		if _, err := strconv.Atoi(strings.TrimSpace(l.data[0].Cells[0])); err == nil && index < 0 {
			l.score++
		}
	} else if len(l.header.Cells) > 1 {
		l.score = 2 * score
	}
	return l, nil
}

func (l layout) splitsMostRows() bool {
	split := 0
	for _, row := range l.data {
		if len(row.Cells) > 1 {
			split++
		}
	}
	return 2*split > len(l.data)
}

// isList reports whether the file has one URL per line, so that any delimiter is part of a URL, as in "@1.5,2.5".
func (l layout) isList(known func(string) bool) bool {
	if len(l.header.Cells) == 1 && known(l.header.Cells[0]) {
		return true
	}
	return len(l.header.Cells) <= 1 && !l.splitsMostRows()
}

// widths returns the number of columns and the number of cells that the rows have.
// They differ where a program ends every row, or the header alone, with a delimiter.
func (l layout) widths() (columns, cells int) {
	counts := map[int]int{}
	for _, row := range l.data {
		if counts[len(row.Cells)]++; counts[len(row.Cells)] > counts[cells] {
			cells = len(row.Cells)
		}
	}
	named := len(l.header.Cells)
	if named <= 1 {
		return cells, cells
	}
	columns = max(usedWidth(l.header), min(named, usedWidth(l.data...)))
	if cells < columns || counts[named] > 0 {
		cells = named
	}
	return columns, cells
}

func (l layout) open(in *lines, known func(string) bool) (*Reader, error) {
	split := &splitter{lines: in, delimiter: l.delimiter}
	for passed := 0; passed < l.header.Line; {
		row, err := split.next()
		if err != nil {
			return nil, err
		}
		passed = row.Line
	}

	r := &Reader{}
	names := l.header.Cells
	columns, cells := l.widths()
	check := func(row *Row) { checkWidth(row, columns, cells) }
	if l.isList(known) {
		columns, check, split.delimiter = 1, checkListed, "\n"
	} else if len(names) == 1 {
		names = nil
	}
	r.next = func() (Row, error) {
		row, err := split.next()
		if err != nil || row.Err != nil || row.empty() {
			return row, err
		}
		for i, cell := range row.Cells {
			row.Cells[i] = unescapeFormula(cell)
		}
		check(&row)
		return row, nil
	}
	var err error
	r.columns, err = nameColumns(names, columns)
	return r, err
}

// checkWidth fails a row of the wrong width. Even an empty extra cell may come from an unquoted comma in a URL.
func checkWidth(row *Row, columns, cells int) {
	switch {
	case len(row.Cells) > cells || usedWidth(*row) > columns:
		row.Err = badFile("Line %d has %d cells, but the file has %d columns. Put quotes around a cell that holds the delimiter.",
			row.Line, len(row.Cells), columns)
	case len(row.Cells) < columns:
		row.Err = badFile("Line %d has only %d of %d cells. It may have been cut short; if not, add a delimiter for each empty cell.",
			row.Line, len(row.Cells), columns)
	default:
		row.Cells = row.Cells[:columns]
	}
}

// checkListed fails a line with a space, so that a note beside a URL does not become part of the URL.
func checkListed(row *Row) {
	if strings.ContainsAny(strings.TrimSpace(row.Cells[0]), " \t") {
		row.Err = badFile("Line %d is not one URL: it has a space in it. Write a space in a URL as %%20.", row.Line)
	}
}
