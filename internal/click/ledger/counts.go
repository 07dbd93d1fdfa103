package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hopline/internal/click"
)

// distinctValues is how many values of one dimension a summary keeps.
const distinctValues = 1000

// Counts holds people's clicks by dimension and value. A dimension that is not being counted has no map.
type Counts [click.Dimensions]map[string]int64

// NewCounts returns empty counts of some dimensions.
func NewCounts(of click.DimensionSet) *Counts {
	var counts Counts
	for d := range of.All {
		counts[d] = map[string]int64{}
	}
	return &counts
}

// Add counts the people among some of the list's clicks.
func (c *Counts) Add(clicks *click.List, rows []click.Row) {
	for d := range click.Dimensions {
		if c[d] != nil {
			clicks.CountPeople(rows, d.Column(), func(value string, people int64) { c[d][value] += people })
		}
	}
}

func (c *Counts) add(d click.Dimension, value string, clicks int64) {
	if c[d] != nil && clicks > 0 {
		c[d][value] += clicks
	}
}

// subtract takes away clicks that c has counted. Those of a value that c does not name come out of
// [click.Other], and then out of its smallest values, so that every dimension keeps the same sum.
func (c *Counts) subtract(other *Counts) {
	for d := range click.Dimensions {
		take := func(value string, clicks int64) (rest int64) {
			taken := min(clicks, c[d][value])
			if c[d][value] -= taken; c[d][value] == 0 {
				delete(c[d], value)
			}
			return clicks - taken
		}
		var rest int64
		for value, clicks := range other[d] {
			rest += take(value, clicks)
		}
		values, _ := c.Top(d, len(c[d]))
		for _, value := range slices.Backward(append(values, click.Other)) {
			rest = take(value, rest)
		}
	}
}

// Trim moves all but a dimension's first values to [click.Other].
func (c *Counts) Trim(d click.Dimension, first int) {
	values, rest := c.Top(d, first)
	kept := make(map[string]int64, len(values)+1)
	for _, value := range values {
		kept[strings.Clone(value)] = c[d][value]
	}
	c[d] = kept
	c.add(d, click.Other, rest)
}

// Top returns a dimension's first values by clicks and then by name, and the clicks of all the rest.
func (c *Counts) Top(d click.Dimension, first int) (values []string, rest int64) {
	counts := c[d]
	values = slices.DeleteFunc(slices.Collect(maps.Keys(counts)), func(value string) bool { return value == click.Other })
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	first = min(first, len(values))
	for _, value := range values[first:] {
		rest += counts[value]
	}
	return values[:first], rest + counts[click.Other]
}

// Breakdowns is packed [Counts]. For each value it has the dimension, the clicks, and the value's length and bytes.
type Breakdowns []byte

// From firstSparse on, a dimension's empty value is not stored: it gets the clicks that no other
// value has. So a plain click costs nothing there, and a summary that predates a dimension still adds up.
const firstSparse = click.Variant

// AddTo adds the breakdowns to counts.
func (b Breakdowns) AddTo(counts *Counts) {
	text := string(b) // The names are slices of this one copy.
	var sums [click.Dimensions]int64
	for in := uvarints(b); len(in) > 0; {
		d, clicks, length := in.next(), in.next(), in.next()
		if d >= int64(click.Dimensions) || length > int64(len(in)) {
			break
		}
		counts.add(click.Dimension(d), text[len(text)-len(in):][:length], clicks)
		sums[d] += clicks
		in = in[length:]
	}
	for d := range click.Dimensions {
		counts.add(d, "", sums[0]-sums[d])
	}
}

func packBreakdowns(counts *Counts) Breakdowns {
	var out uvarints
	for d := range click.Dimensions {
		add := func(value string, clicks int64) {
			out.add(int64(d), clicks, int64(len(value)))
			out = append(out, value...)
		}
		values, rest := counts.Top(d, distinctValues)
		for _, value := range values {
			if value != "" || d < firstSparse {
				add(value, counts[d][value])
			}
		}
		if rest > 0 {
			add(click.Other, rest)
		}
	}
	return Breakdowns(out)
}
