package sheet

import (
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// maxHyperlinks bounds the cells with a hyperlink. Excel allows a sheet 65,530.
const maxHyperlinks = 200_000

type place struct{ line, column int }

type worksheet struct {
	book  *workbook
	part  *part
	links map[place]string
	line  int
}

type cell struct {
	Ref     string   `xml:"r,attr"`
	Type    string   `xml:"t,attr"`
	Style   int      `xml:"s,attr"`
	Value   string   `xml:"v"`
	Formula string   `xml:"f"`
	Inline  richText `xml:"is"`
}

var hyperlinkFormula = regexp.MustCompile(`(?i)^=?HYPERLINK\(\s*"([^"]*)"\s*[,)]`)

func (b *workbook) openSheet(name string) (*worksheet, error) {
	links, err := b.hyperlinks(name)
	if err != nil {
		return nil, err
	}
	p, err := b.open(name, maxPartSize)
	return &worksheet{book: b, part: p, links: links}, err
}

func (s *worksheet) next() (Row, error) {
	var element struct {
		Line  int    `xml:"r,attr"`
		Cells []cell `xml:"c"`
	}
	if err := s.part.next("row", &element); err != nil {
		return Row{}, err
	}
	s.line = max(element.Line, s.line+1)
	row := Row{Line: s.line}
	column, size := -1, 0
	for _, c := range element.Cells {
		column++
		if at, ok := parsePlace(c.Ref); ok {
			column = at.column
		}
		text, err := s.book.text(c)
		if err != nil {
			return Row{}, err
		}
		target := s.links[place{s.line, column}]
		if match := hyperlinkFormula.FindStringSubmatch(c.Formula); match != nil {
			target = match[1]
		}
		if c.Formula != "" && text == "" && c.Type != "str" {
			row.Err = badFile("Line %d has a formula without its result. Open the workbook in a spreadsheet program and save it.", s.line)
		}
		if text == "" {
			continue
		}
		if size += len(text); size > maxRowSize || column >= maxColumns {
			return Row{}, badFile("Line %d has more than %d columns or %d MB.", s.line, maxColumns, maxRowSize>>20)
		}
		row.set(column, text, target)
	}
	return row, nil
}

func (r *Row) set(column int, text, target string) {
	for len(r.Cells) <= column {
		r.Cells = append(r.Cells, "")
	}
	r.Cells[column] = text
	if target != "" {
		if r.Links == nil {
			r.Links = map[int]string{}
		}
		r.Links[column] = target
	}
}

func (b *workbook) text(c cell) (string, error) {
	switch {
	case c.Type == "inlineStr":
		return c.Inline.String(), nil
	case c.Value == "":
		if match := hyperlinkFormula.FindStringSubmatch(c.Formula); match != nil {
			return match[1], nil
		}
		return "", nil
	case c.Type == "s":
		return b.strings.get(c.Value)
	case c.Type == "b":
		return strconv.FormatBool(c.Value == "1"), nil
	case c.Type == "" || c.Type == "n":
		return b.number(c.Value, c.Style), nil
	default:
		return c.Value, nil
	}
}

// hyperlinks takes a pass of its own, since a sheet lists them after its rows.
func (b *workbook) hyperlinks(sheet string) (map[place]string, error) {
	related, err := b.relationships(sheet)
	if err != nil {
		return nil, err
	}
	targets := map[string]string{}
	for _, r := range related {
		if path.Base(r.Type) == "hyperlink" {
			targets[r.ID] = r.Target
		}
	}
	links := map[place]string{}
	if len(targets) == 0 {
		return links, nil
	}
	p, err := b.open(sheet, maxPartSize)
	if err != nil {
		return nil, err
	}
	for count := 0; ; {
		var link struct {
			Ref      string `xml:"ref,attr"`
			ID       string `xml:"id,attr"`
			Fragment string `xml:"location,attr"`
		}
		if err := p.next("hyperlink", &link); errors.Is(err, io.EOF) {
			return links, nil
		} else if err != nil {
			return nil, err
		}
		target := targets[link.ID]
		if target == "" {
			continue
		}
		if link.Fragment != "" {
			target += "#" + link.Fragment
		}
		first, last, err := parseRange(link.Ref)
		if err != nil {
			return nil, err
		}
		for line := first.line; line <= last.line; line++ {
			for column := first.column; column <= last.column; column++ {
				if count++; count > maxHyperlinks {
					return nil, badFile("The sheet has more than %d hyperlinks. Save it as CSV.", maxHyperlinks)
				}
				links[place{line, column}] = target
			}
		}
	}
}

// parseRange reads "B7" or "B7:C9".
func parseRange(ref string) (first, last place, err error) {
	from, to, isRange := strings.Cut(ref, ":")
	if !isRange {
		to = from
	}
	first, firstOK := parsePlace(from)
	last, lastOK := parsePlace(to)
	if !firstOK || !lastOK || last.column < first.column {
		return first, last, fmt.Errorf("%.20q is not a range of cells", ref)
	}
	return first, last, nil
}

func parsePlace(ref string) (place, bool) {
	digits := strings.TrimLeft(ref, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	letters := ref[:len(ref)-len(digits)]
	column := 0
	for _, letter := range letters {
		column = 26*column + int(letter-'A') + 1
	}
	line, err := strconv.Atoi(digits)
	return place{line, column - 1}, err == nil && letters != "" && len(letters) <= 3
}
