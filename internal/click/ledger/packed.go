package ledger

import (
	"encoding/binary"
)

// A summary's larger fields are sequences of uvarints, which are read in place. As BSON documents, decoding
// them would take most of a 90-day query's time. Values are never BSON keys, so they may hold any character.

// Series holds the slots of a period that have clicks: for each, its index, people and bots.
type Series []byte

// Slot is one minute or quarter-hour of a period.
type Slot struct{ Index, People, Bots int64 }

// IsZero lets a document leave out a slot without clicks.
func (s Slot) IsZero() bool { return s == Slot{} }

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
