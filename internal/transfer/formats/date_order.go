package formats

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// DateOrder says how to read 03/04/2024. The values are part of the public API.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "DMY"
	MonthFirst DateOrder = "MDY"
)

// yearLast is a date in figures whose year comes last.
var yearLast = regexp.MustCompile(`^(\d\d?)([/.-]) ?(\d\d?)[/.-] ?(\d{4}|\d\d)\b`)

type clue struct {
	line int
	text string
}

// dateClues has the first date that can only be read day first, only month first, and either way.
type dateClues struct{ dayFirst, monthFirst, either clue }

func (c *dateClues) note(line int, cell string) {
	// Most cells are not dates, and this runs for every one.
	cell = strings.TrimLeft(cell, padding)
	if len(cell) < len("1/2/24") || cell[0] > '9' || !strings.ContainsAny(cell[1:3], "/.-") {
		return
	}
	match := yearLast.FindStringSubmatch(cell)
	if match == nil {
		return
	}
	first, second := number(match[1]), number(match[3])
	found := clue{line, match[0]}
	switch {
	case first == second || min(first, second) == 0 || min(first, second) > 12 || max(first, second) > 31:
	case first > 12:
		c.add(dateClues{dayFirst: found})
	case second > 12:
		c.add(dateClues{monthFirst: found})
	case match[2] != ".": // Those who write dots put the day first.
		c.add(dateClues{either: found})
	}
}

func (c *dateClues) add(other dateClues) {
	c.dayFirst = cmp.Or(c.dayFirst, other.dayFirst)
	c.monthFirst = cmp.Or(c.monthFirst, other.monthFirst)
	c.either = cmp.Or(c.either, other.either)
}

func (c *dateClues) order() (DateOrder, error) {
	const advice = "Set the date order to day first or month first, or write dates as 2024-04-03."
	dayFirst, monthFirst := c.dayFirst.line > 0, c.monthFirst.line > 0
	switch {
	case dayFirst && monthFirst:
		return "", invalid("dateOrder", "The date %s on line %d has the day first, but %s on line %d has the month first. %s",
			c.dayFirst.text, c.dayFirst.line, c.monthFirst.text, c.monthFirst.line, advice)
	case dayFirst:
		return DayFirst, nil
	case monthFirst:
		return MonthFirst, nil
	case c.either.line > 0:
		return "", invalid("dateOrder", "The date %s on line %d is ambiguous, and no other date shows whether the day or the month comes first. %s",
			c.either.text, c.either.line, advice)
	default:
		return "", nil
	}
}

// number reads digits that a pattern has matched. None are 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
