package sheet

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// sheetRows streams the rows of a worksheet.
type sheetRows struct {
	book *workbook
	part *part
	// line is the current line. Rows up to and including the line skipped are not returned.
	line, skipped int
	links         rangeCursor[hyperlink]
	merged        rangeCursor[cellRange]
	// mergedValues has, by column, the first cell of each merged range that crosses the line.
	mergedValues map[int]mergedValue
	shared       map[string]sharedFormula
	arrays       rangeCursor[arrayFormula]
}

type cell struct {
	Ref     string       `xml:"r,attr"`
	Type    string       `xml:"t,attr"`
	Style   int          `xml:"s,attr"`
	Value   *string      `xml:"v"`
	Formula *cellFormula `xml:"f"`
	Inline  richText     `xml:"is"`
}

// value is what a cell gives to [Row.Cells], [Row.Links] and [Row.Formulas].
type value struct {
	text, link, formula string
	// unknown is set if a formula has no result. failed is also set if the result is an error such as #REF!.
	unknown, failed bool
	// computed is set if link comes from the formula.
	computed bool
	// operand is the cell's value when a formula concatenates it, or "" if that is not certain.
	operand string
}

type mergedValue struct {
	value
	lastLine int
}

func (v value) size() int { return len(v.text) + len(v.link) + len(v.formula) }

func (v value) empty() bool { return blank(v.text) && v.formula == "" }

func (s *worksheet) rowsBelow(line int) (*sheetRows, error) {
	p, err := s.book.open(s.path, maxPartSize)
	return &sheetRows{
		book: s.book, part: p, skipped: line,
		links: rangeCursor[hyperlink]{ahead: s.links}, merged: rangeCursor[cellRange]{ahead: s.merged},
		mergedValues: map[int]mergedValue{}, shared: map[string]sharedFormula{},
	}, err
}

func (s *sheetRows) next() (Row, error) {
	values, err := s.readValues()
	for err == nil && s.line <= s.skipped {
		values, err = s.readValues()
	}
	if err != nil {
		return Row{}, err
	}
	if err := s.addLinks(values); err != nil {
		return Row{}, err
	}
	if values, err = s.applyMerges(values); err != nil {
		return Row{}, err
	}
	row, size := Row{Line: s.line}, 0
	for column, v := range values {
		if size += v.size(); size > maxRowSize {
			return Row{}, s.tooLarge()
		}
		if v.size() > 0 {
			row.Cells = append(extend(row.Cells, column), v.text)
			setColumn(&row.Links, column, v.link)
			setColumn(&row.Computed, column, v.computed && v.link != "")
			setColumn(&row.Formulas, column, v.formula)
		}
	}
	return row, nil
}

func (s *sheetRows) tooLarge() error {
	return badFile("Line %d has more than %d columns or %d MB.", s.line, maxColumns, maxRowSize>>20)
}

// extend pads a list to at least that length.
func extend[T any](list []T, length int) []T {
	return append(list, make([]T, max(length-len(list), 0))...)
}

// setColumn sets a column in a map that is created on demand. It does not store a zero value.
func setColumn[T comparable](byColumn *map[int]T, column int, v T) {
	if v == *new(T) {
		return
	}
	if *byColumn == nil {
		*byColumn = map[int]T{}
	}
	(*byColumn)[column] = v
}

// readValues returns the next row's cells by column, each with its formula if that may matter.
func (s *sheetRows) readValues() ([]value, error) {
	var element struct {
		Line  int    `xml:"r,attr"`
		Cells []cell `xml:"c"`
	}
	if err := s.part.next("row", &element); err != nil {
		return nil, err
	}
	s.line = max(element.Line, s.line+1)
	if err := s.arrays.moveTo(s.line); err != nil {
		return nil, err
	}
	var values []value
	column, size := -1, 0
	for _, c := range element.Cells {
		column++
		if at, ok := parseCellPos(c.Ref); ok {
			column = at.column
		}
		v, err := s.book.value(c)
		if err != nil {
			return nil, err
		}
		if err := s.addFormula(&v, c.Formula, cellPos{s.line, column}); err != nil {
			return nil, err
		}
		if v.size() == 0 {
			continue
		}
		if size += v.size(); size > maxRowSize || column >= maxColumns {
			return nil, s.tooLarge()
		}
		values = extend(values, column+1)
		values[column] = v
	}
	return values, nil
}

// maxExactDigits is how many digits of a number a spreadsheet writes out in a text.
const maxExactDigits = 15

func (b *workbook) value(c cell) (v value, err error) {
	stored := ""
	if c.Value != nil {
		stored = *c.Value
	}
	numeric := c.Type == "" || c.Type == "n"
	switch {
	case c.Type == "inlineStr":
		v.text = c.Inline.String()
	case c.Type == "str" && c.Value != nil:
		v.text = richText{Text: stored}.String()
	case c.Type == "e":
		return value{unknown: true, failed: true, formula: stored}, nil
	case stored == "":
		return value{unknown: c.Formula != nil}, nil
	case numeric && stored == "0" && c.Formula != nil && b.uncalculated:
		// Libraries that cannot calculate store 0 as the result of every formula.
		return value{unknown: true}, nil
	case numeric:
		// A formula joins the number itself, whatever format it is shown in.
		if len(stored) <= maxExactDigits && strings.Trim(stored, "0123456789") == "" {
			v.operand = stored
		}
		v.text = b.number(stored, c.Style)
		return v, nil
	case c.Type == "s":
		v.text, err = b.sharedString(stored)
	case c.Type == "b":
		return value{text: strconv.FormatBool(stored == "1" || stored == "true")}, nil
	case c.Type == "d":
		return value{text: isoDate(stored)}, nil
	default:
		v.text = stored
	}
	v.operand = v.text
	return v, err
}

// addLinks gives each cell the target of its formula or hyperlink. A cell without text gets none:
// deleting a cell's text leaves its hyperlink behind.
func (s *sheetRows) addLinks(values []value) error {
	if err := s.links.moveTo(s.line); err != nil {
		return err
	}
	size := 0
	for column := range values {
		v := &values[column]
		formula := v.formula
		v.evaluate(values, s.line)
		v.computed = v.link != ""
		link := hyperlink{order: -1}
		for _, other := range s.links.crossing {
			if other.hasColumn(column) && other.order > link.order {
				link = other
			}
		}
		if link.order >= 0 && !blank(v.text) && v.formula == "" {
			address, err := s.book.address(link)
			if err != nil {
				return err
			}
			v.addHyperlink(address, formula)
		}
		if size += v.size(); size > maxRowSize {
			return s.tooLarge()
		}
	}
	return nil
}

// addHyperlink applies a cell's hyperlink. formula is the cell's formula before it was evaluated, if any.
func (v *value) addHyperlink(address, formula string) {
	inside := address == "" || address[0] == '#'
	// Without a scheme, the address is that of a file beside the workbook.
	outside := !inside && (strings.Contains(address, ":") || strings.HasPrefix(address, "www.") || address == v.text)
	switch {
	case v.link != "" && v.link != address:
		v.link, v.formula = "", formula
	case outside:
		v.link = address
	case v.link == "" && !strings.Contains(v.text, "://"):
		// The text is only a label. Reporting it as an unknown formula keeps it from being used as a destination.
		v.formula = `=HYPERLINK("` + address + `")`
	}
}

// applyMerges repeats the first cell of each merged range down its first column, and empties the
// cells that the range hides. Nothing is repeated across, since the next column is another field,
// or into a row that has nothing of its own.
func (s *sheetRows) applyMerges(values []value) ([]value, error) {
	if err := s.merged.moveTo(s.line); err != nil {
		return nil, err
	}
	maps.DeleteFunc(s.mergedValues, func(_ int, v mergedValue) bool { return v.lastLine < s.line })
	for _, r := range s.merged.crossing {
		for column := r.first.column; column <= min(r.last.column, len(values)-1); column++ {
			if r.first == (cellPos{s.line, column}) {
				s.mergedValues[column] = mergedValue{values[column], r.last.line}
			} else {
				values[column] = value{}
			}
		}
	}
	if !slices.ContainsFunc(values, func(v value) bool { return !v.empty() }) {
		return nil, nil
	}
	for column, first := range s.mergedValues {
		values = extend(values, column+1)
		values[column] = first.value
	}
	return values, nil
}
