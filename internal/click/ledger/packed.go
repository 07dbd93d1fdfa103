package ledger

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"hopline/internal/click"
)

// A summary's larger fields are sequences of uvarints, which are read in place. As BSON documents, decoding
// them would take most of a 90-day query's time. Values are never BSON keys, so they may hold any character.

// Series holds the slots of a period that have clicks: for each, its index, people and bots.
type Series []byte

// Slot is one minute or quarter-hour of a period.
type Slot struct{ Index, People, Bots int64 }

// All yields the slots in order.
func (s Series) All(yield func(Slot) bool) {
	for in := uvarints(s); len(in) > 0; {
		if !yield(Slot{Index: in.next(), People: in.next(), Bots: in.next()}) {
			return
		}
	}
}

func packSeries(slots []Slot) Series {
	var out uvarints
	for i, slot := range slots {
		if slot.People+slot.Bots > 0 {
			out.add(int64(i), slot.People, slot.Bots)
		}
	}
	return Series(out)
}

// Splits holds a day's number of visitors before and after each quarter-hour, so that a query can divide
// the day at any time zone's midnight without merging sketches. For each quarter that has visitors it
// holds the index, the visitors up to the quarter's end, and the visitors from its start.
type Splits []byte

// At returns the day's visitors before a quarter begins, and from then on.
func (s Splits) At(quarter int64) (before, from int64) {
	for in := uvarints(s); len(in) > 0; {
		index, upToEnd, fromStart := in.next(), in.next(), in.next()
		if index >= quarter {
			return before, fromStart
		}
		before = upToEnd
	}
	return before, 0
}

// Other is the value under which a breakdown sums all the values past its limit. No click has it.
const Other = "(other)"

// distinctValues is how many values of one dimension a summary keeps.
const distinctValues = 1000

// Counts holds people's clicks by dimension and value.
type Counts [click.Dimensions]map[string]int64

// NewCounts returns empty counts.
func NewCounts() *Counts {
	var counts Counts
	for d := range counts {
		counts[d] = map[string]int64{}
	}
	return &counts
}

// Add counts the people among some of the list's clicks.
func (c *Counts) Add(clicks *click.List, rows []click.Row) {
	for d := range click.Dimensions {
		clicks.CountPeople(rows, d.Column(), func(value string, people int64) { c[d][value] += people })
	}
}

// Top returns a dimension's first values by clicks and then by name, and the clicks of all the rest.
func (c *Counts) Top(d click.Dimension, first int) (values []string, rest int64) {
	counts := c[d]
	values = slices.DeleteFunc(slices.Collect(maps.Keys(counts)), func(value string) bool { return value == Other })
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	first = min(first, len(values))
	for _, value := range values[first:] {
		rest += counts[value]
	}
	return values[:first], rest + counts[Other]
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
		counts[d][text[len(text)-len(in):][:length]] += clicks
		sums[d] += clicks
		in = in[length:]
	}
	for d := range click.Dimensions {
		if rest := sums[0] - sums[d]; rest > 0 {
			counts[d][""] += rest
		}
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
			add(Other, rest)
		}
	}
	return Breakdowns(out)
}

type uvarints []byte

func (u *uvarints) add(values ...int64) {
	for _, value := range values {
		*u = binary.AppendUvarint(*u, uint64(value))
	}
}

// next reads one number. At bytes that are not a valid number, it returns 0 and discards the rest.
func (u *uvarints) next() int64 {
	value, n := binary.Uvarint(*u)
	if n <= 0 || int64(value) < 0 {
		*u = nil
		return 0
	}
	*u = (*u)[n:]
	return int64(value)
}
