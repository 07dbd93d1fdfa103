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

// numericDate matches a date such as 03/04/24, which does not begin with a four-digit year.
var numericDate = regexp.MustCompile(`^(\d\d?)([/.-]) ?(\d\d?)[/.-] ?(\d{4}|\d\d?)\b`)

// interpretations holds a numeric date as read in each of [dateOrders], or the zero date where that is impossible.
type interpretations [len(dateOrders)]date

func interpret(match []string) (r interpretations) {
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

// in returns the date as read in an order. With no order, it returns the only possible date, or the zero
// date if there are several. YearFirst is treated as no order for a date that cannot have the year first.
func (r interpretations) in(order DateOrder) date {
	if i := slices.Index(dateOrders[:], order); i >= 0 && (order != YearFirst || r[i] != date{}) {
		return r[i]
	}
	only := cmp.Or(r[:]...)
	if slices.ContainsFunc(r[:], func(d date) bool { return d != date{} && d != only }) {
		return date{}
	}
	return only
}

type dateExample struct {
	line int
	text string
}

// orderEvidence collects what the dates of some columns show about their order. It keeps the first example of each kind.
type orderEvidence struct {
	// against has a date that cannot be read in each order.
	against [len(dateOrders)]dateExample
	// between has, for each two orders, a date that they read differently.
	between [len(dateOrders)][len(dateOrders)]dateExample
	// undotted is a date whose parts are not separated by dots.
	undotted dateExample
}

func (c *orderEvidence) note(line int, cell string) {
	// Most cells are not dates, and this runs for every one.
	cell = strings.TrimLeft(cell, padding)
	if first, _ := utf8.DecodeRuneInString(cell); len(cell) < len("1/2/24") || len(cell) > maxDateSize || !unicode.IsDigit(first) {
		return
	}
	match := numericDate.FindStringSubmatch(asciiDigits(cell))
	if match == nil {
		return
	}
	found, r := dateExample{line, match[0]}, interpret(match)
	if r == (interpretations{}) {
		return // The invalid date is reported when its row is read.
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

func (c *orderEvidence) add(other orderEvidence) {
	c.undotted = cmp.Or(c.undotted, other.undotted)
	for i := range dateOrders {
		c.against[i] = cmp.Or(c.against[i], other.against[i])
		for j := range dateOrders {
			c.between[i][j] = cmp.Or(c.between[i][j], other.between[i][j])
		}
	}
}

// order returns the order that fits every date, and none if no date needs one.
func (c *orderEvidence) order() (DateOrder, error) {
	const advice = "Set the date order, or write dates as 2024-04-03."
	if *c == (orderEvidence{}) {
		return "", nil
	}
	var fitting []int
	for i, against := range c.against {
		// Locales that separate the parts with dots put the day before the month.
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

// number converts digits that a pattern has matched. An empty string gives 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
