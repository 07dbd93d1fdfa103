package formats

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// DateOrder says how to read 03/04/24. The values are part of the public API.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "DMY"
	MonthFirst DateOrder = "MDY"
	YearFirst  DateOrder = "YMD"
)

var (
	dateOrders = [...]DateOrder{DayFirst, MonthFirst, YearFirst}
	firstParts = [...]string{"day", "month", "year"}
)

// inFigures is a date that does not begin with a year of four digits.
var inFigures = regexp.MustCompile(`^(\d\d?)([/.-]) ?(\d\d?)[/.-] ?(\d{4}|\d\d?)\b`)

// readings has what a date in figures means in each of [dateOrders], or the zero date if it cannot be read so.
type readings [len(dateOrders)]date

func readingsOf(match []string) (r readings) {
	first, second, last := match[1], match[3], match[4]
	if len(last) > 1 {
		r[0] = dateOf(fullYear(last), number(second), number(first))
		r[1] = dateOf(fullYear(last), number(first), number(second))
	}
	if len(first) == 2 && len(last) <= 2 {
		r[2] = dateOf(fullYear(first), number(second), number(last))
	}
	return r
}

// in returns the reading in an order. Without one, it returns the only reading, and else the zero date.
// Year first counts as no order for a date that cannot have the year first.
func (r readings) in(order DateOrder) date {
	if i := slices.Index(dateOrders[:], order); i >= 0 && (order != YearFirst || r[i] != date{}) {
		return r[i]
	}
	only := cmp.Or(r[:]...)
	if slices.ContainsFunc(r[:], func(d date) bool { return d != date{} && d != only }) {
		return date{}
	}
	return only
}

type clue struct {
	line int
	text string
}

// dateClues is what the dates of some columns show of their order. Each clue is the first of its kind.
type dateClues struct {
	// against has a date that cannot be read in each order.
	against [len(dateOrders)]clue
	// between has, for each two orders, a date that they read differently.
	between [len(dateOrders)][len(dateOrders)]clue
	// undotted is a date whose figures are not parted by dots.
	undotted clue
}

func (c *dateClues) note(line int, cell string) {
	// Most cells are not dates, and this runs for every one.
	cell = strings.TrimLeft(cell, padding)
	if first, _ := utf8.DecodeRuneInString(cell); len(cell) < len("1/2/24") || len(cell) > maxDateSize || !unicode.IsDigit(first) {
		return
	}
	match := inFigures.FindStringSubmatch(plainDigits(cell))
	if match == nil {
		return
	}
	found, r := clue{line, match[0]}, readingsOf(match)
	if r == (readings{}) {
		return // Its row will say that it is no date.
	}
	if match[2] != "." {
		c.undotted = cmp.Or(c.undotted, found)
	}
	for i := range r {
		if r[i] == (date{}) {
			c.against[i] = cmp.Or(c.against[i], found)
		}
		for j := range r {
			if r[i] != r[j] {
				c.between[i][j] = cmp.Or(c.between[i][j], found)
			}
		}
	}
}

func (c *dateClues) add(other dateClues) {
	c.undotted = cmp.Or(c.undotted, other.undotted)
	for i := range dateOrders {
		c.against[i] = cmp.Or(c.against[i], other.against[i])
		for j := range dateOrders {
			c.between[i][j] = cmp.Or(c.between[i][j], other.between[i][j])
		}
	}
}

// order returns the order that fits every date, and none if no date needs one.
func (c *dateClues) order() (DateOrder, error) {
	const advice = "Set the date order, or write dates as 2024-04-03."
	if *c == (dateClues{}) {
		return "", nil
	}
	var fitting []int
	for i, against := range c.against {
		// Those who write dots put the day before the month.
		if against.line == 0 && (dateOrders[i] != MonthFirst || len(fitting) == 0 || c.undotted.line > 0) {
			fitting = append(fitting, i)
		}
	}
	if len(fitting) == 0 {
		var causes []string
		for i, against := range c.against {
			causes = append(causes, fmt.Sprintf("%s on line %d cannot have the %s first", against.text, against.line, firstParts[i]))
		}
		return "", invalid("dateOrder", "The dates have no one order: %s. %s", strings.Join(causes, ", "), advice)
	}
	for _, other := range fitting[1:] {
		if either := c.between[fitting[0]][other]; either.line > 0 {
			return "", invalid("dateOrder", "The date %s on line %d is ambiguous, and no other date shows whether the %s or the %s comes first. %s",
				either.text, either.line, firstParts[fitting[0]], firstParts[other], advice)
		}
	}
	return dateOrders[fitting[0]], nil
}

// number reads digits that a pattern has matched. None are 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
