package sheet

import (
	"errors"
	"io"
	"strings"
)

const (
	// maxRowLines is how far a quote may stay open.
	maxRowLines = 1000
	// maxReread bounds the work that a file full of open quotes can cause, in bytes.
	maxReread = 64 << 20
)

// splitter splits lines into cells. It replaces encoding/csv, which loses the rows after an unclosed
// quote, refuses the inch mark in `5" disk`, and does not accept a lone CR as a line break.
type splitter struct {
	lines     *lines
	delimiter string
	reread    int
}

func (s *splitter) next() (Row, error) {
	first, err := s.lines.next()
	if err != nil {
		return Row{}, err
	}
	row := Row{Line: first.number}
	if !strings.Contains(first.text, `"`) {
		row.Cells = s.plainCells(first)
		return row, nil
	}

	cells, further, err := s.quotedCells(first)
	if errors.Is(err, errQuote) {
		row.Cells = s.plainCells(first)
		row.Err = badFile("Line %d has a quoted cell that is not closed, or has text after its closing quote. "+
			"Write a quote inside a cell twice.", first.number)
		// The lines that were read in search of the closing quote are parsed again as separate rows.
		s.lines.unread(further)
		for _, l := range further {
			s.reread += len(l.text) + len(l.end)
		}
		if s.reread > maxReread {
			return Row{}, row.Err
		}
		return row, nil
	}
	row.Cells = cells
	return row, err
}

var errQuote = errors.New("broken quote")

func (s *splitter) plainCells(l line) []string {
	return strings.SplitN(l.text, s.delimiter, maxColumns+1)
}

// quotedCells returns the cells of the row that starts at a line, and the further lines it read.
func (s *splitter) quotedCells(current line) (cells []string, further []line, err error) {
	rest, size := current.text, len(current.text)
	for more := true; more; {
		if len(cells) == maxColumns {
			return append(cells, rest), further, nil
		}
		inside, quoted := strings.CutPrefix(strings.TrimLeft(rest, " "), `"`)
		if !quoted {
			var cell string
			cell, rest, more = strings.Cut(rest, s.delimiter)
			cells = append(cells, cell)
			continue
		}

		var cell strings.Builder
		for {
			text, after, found := strings.Cut(inside, `"`)
			cell.WriteString(text)
			if found {
				var doubled bool
				if inside, doubled = strings.CutPrefix(after, `"`); !doubled {
					break
				}
				cell.WriteByte('"')
				continue
			}
			if len(further) == maxRowLines || size > maxRowSize {
				return nil, further, errQuote
			}
			cell.WriteString(current.end)
			if current, err = s.lines.next(); errors.Is(err, io.EOF) {
				return nil, further, errQuote
			} else if err != nil {
				return nil, nil, err
			}
			further = append(further, current)
			inside, size = current.text, size+len(current.text)
		}
		if rest, more = strings.CutPrefix(strings.TrimLeft(inside, " "), s.delimiter); !more && rest != "" {
			return nil, further, errQuote
		}
		cells = append(cells, cell.String())
	}
	return cells, further, nil
}
