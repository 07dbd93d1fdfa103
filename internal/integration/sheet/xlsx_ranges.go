package sheet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// place is a cell's line, from 1, and its column, from 0.
type cellPos struct{ line, column int }

// cellRange is a rectangle of cells. It is never expanded, so its size costs nothing.
type cellRange struct{ first, last cellPos }

func (r cellRange) bounds() cellRange { return r }

func (r cellRange) hasColumn(column int) bool {
	return r.first.column <= column && column <= r.last.column
}

func (r cellRange) hasLine(line int) bool { return r.first.line <= line && line <= r.last.line }

// parseRange reads "B7" or "B7:C9".
func parseRange(ref string) (cellRange, error) {
	from, to, isRange := strings.Cut(ref, ":")
	if !isRange {
		to = from
	}
	first, firstOK := parseCellPos(from)
	last, lastOK := parseCellPos(to)
	if !firstOK || !lastOK || last.column < first.column {
		return cellRange{}, fmt.Errorf("%.20q is not a range of cells", ref)
	}
	return cellRange{first, last}, nil
}

func parseCellPos(ref string) (cellPos, bool) {
	digits := strings.TrimLeft(ref, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	letters := ref[:len(ref)-len(digits)]
	column := 0
	for _, letter := range letters {
		column = 26*column + int(letter-'A') + 1
	}
	line, err := strconv.Atoi(digits)
	return cellPos{line, column - 1}, err == nil && letters != "" && len(letters) <= 3
}

func columnLetters(column int) string {
	if column < 0 {
		return ""
	}
	return columnLetters(column/26-1) + string(rune('A'+column%26))
}

// maxRangesOnLine bounds the work for one row. It leaves room for ranges that overlap.
const maxRangesOnLine = 2 * maxColumns

// rangeCursor tracks the ranges that cross the current line, so that a row is compared with those only.
type rangeCursor[T interface{ bounds() cellRange }] struct {
	// ahead holds the ranges below the current line, sorted by first line, and crossing holds those that include it.
	ahead, crossing []T
}

func (s *rangeCursor[T]) moveTo(line int) error {
	s.crossing = slices.DeleteFunc(s.crossing, func(r T) bool { return r.bounds().last.line < line })
	for ; len(s.ahead) > 0 && s.ahead[0].bounds().first.line <= line; s.ahead = s.ahead[1:] {
		if s.ahead[0].bounds().last.line >= line {
			s.crossing = append(s.crossing, s.ahead[0])
		}
	}
	if len(s.crossing) > maxRangesOnLine {
		return badFile("Line %d has more than %d hyperlinks, merged cells or array formulas.", line, maxRangesOnLine)
	}
	return nil
}
