package formats

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"hopline/internal/link/imports"
)

// Identify returns the identity of a record that has no fault.
func (r *Reader) Identify(record *Record) imports.Identity {
	var written, meant, shared []string
	urlColumn := r.layout.column(fieldURL)
	for i, cell := range record.Cells {
		if cell = strings.TrimSpace(cell); cell == "" || i >= len(r.layout.Columns) || IsResultColumn(r.layout.Columns[i]) {
			continue
		}
		// A value goes with its column's name, so that row 1, seat 2 is not row 2, seat 1. A bare list has no name for its URLs.
		name := strings.ToLower(r.layout.Columns[i]) + "\x01"
		asWritten, plain, unordered := name+cell, cell, cell
		if cell == record.URL {
			asWritten = cell
		}
		if cell != record.URL && i != urlColumn {
			plain, unordered = canonicalCell(cell, r.layout.orderOf(i))
			plain, unordered = name+plain, name+unordered
		}
		written, meant, shared = append(written, asWritten), append(meant, plain), append(shared, unordered)
	}
	join := func(cells []string) string {
		slices.Sort(cells)
		return strings.Join(cells, "\x00")
	}
	return imports.Identity{Written: join(written), Meant: join(meant), Shared: join(shared)}
}

// amount is a number as a cell may show it: with decimals, a currency or a percent sign.
var amount = regexp.MustCompile(`^\p{Sc}?(-?\d{1,15}(?:[.,]\d+)?)[ \x{a0}]?(?:\p{Sc}|(%))?$`)

var asFloat = strings.NewReplacer(",", ".", "%", "e-2")

// canonicalCell returns a cell as [imports.Identity.Meant] and [imports.Identity.Shared] have it.
func canonicalCell(cell string, order DateOrder) (meant, shared string) {
	meant = strings.Join(strings.Fields(cell), " ")
	switch {
	case strings.EqualFold(cell, "true"), strings.EqualFold(cell, "false"):
		meant = strings.ToLower(cell)
	// Digits alone may be an id, in which zeros at the front count.
	case len(cell) > maxDateSize || !strings.ContainsFunc(cell, unicode.IsDigit) || strings.Trim(cell, "0123456789") == "":
	case count.MatchString(cell):
		if n, err := parseCount(cell); err == nil {
			meant = strconv.FormatInt(n, 10)
		}
	case amount.MatchString(cell):
		m := amount.FindStringSubmatch(cell)
		n, _ := strconv.ParseFloat(asFloat.Replace(m[1]+m[2]), 64) // The pattern has checked it.
		meant = strconv.FormatFloat(n, 'f', -1, 64)
	default:
		return canonicalDate(meant, order)
	}
	return meant, meant
}

func canonicalDate(cell string, order DateOrder) (meant, shared string) {
	meant, shared = cell, cell
	orders := []DateOrder{order}
	if numericDate.MatchString(asciiDigits(cell)) {
		orders = append(orders, dateOrders[:]...)
	}
	for i, order := range orders {
		if at, err := (dateParser{order: order, zone: time.UTC}).parse(cell); err == nil {
			if i == 0 {
				meant = at.Format(time.RFC3339Nano)
			}
			parts := []int{at.Year() % 100, int(at.Month()), at.Day()}
			slices.Sort(parts)
			return meant, fmt.Sprint(parts, at.Format("15:04:05.999999999"))
		}
	}
	return meant, shared
}
