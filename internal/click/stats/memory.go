package stats

import (
	"context"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

const (
	// maxMemory is the most that one call may hold.
	maxMemory = 80 << 20
	// batchBytes is the most that MongoDB sends at once.
	batchBytes = 16 << 20
	// valueBytes is about the memory of one value of a breakdown, with a long name.
	valueBytes = 200
	// A breakdown that has gathered maxValues keeps only its keptValues largest. A value for each recipient of a mailing gets there.
	maxValues, keptValues = 50_000, 10_000
	// tallyBytes is about the memory of the conversions of one name and currency in one slice or bucket.
	tallyBytes = 500
	// sketchBytes is the memory of a sketch at its largest, and visitorBytes what a visitor adds until then.
	sketchBytes, visitorBytes = 16 << 10, 8
)

var errTooMuchMemory = fault.New(fault.TooComplex,
	"This query would take more than %d MB of memory. Narrow the range, ask about fewer links, or leave out breakdowns or visitors.", maxMemory>>20)

// memory estimates what a reader holds, in bytes.
type memory struct {
	// accumulators is held until the call ends, and so is links, the memory of a [linkScan].
	accumulators, links int
	// packs is the packed clicks, which are held until the current streams are done.
	packs int
	// streamed is all that cursors have returned. At most batchBytes of it is held at once.
	streamed int
	// charged is what the request has been charged for, which is the most that was held at once.
	charged int
}

// check fails if the reader holds more than maxMemory, or than the server has room for.
func (m *memory) check(ctx context.Context) error {
	const step = 256 << 10
	held := m.accumulators + m.links + m.packs + min(m.streamed, batchBytes)
	if held > maxMemory {
		return errTooMuchMemory
	}
	if held < m.charged+step {
		return nil
	}
	more := held - m.charged
	m.charged = held
	return admission.UseMemory(ctx, more)
}

// track counts what an accumulator has grown by since the last call.
func (m *memory) track(ctx context.Context, t *accumulator) error {
	size := 0
	for _, b := range t.all {
		size += b.sketchBytes
	}
	for d := range t.breakdowns.All {
		if len(t.counts[d]) > maxValues {
			t.counts.Trim(d, keptValues)
		}
		size += len(t.counts[d]) * valueBytes
	}
	if t.results != nil {
		size += t.results.bytes
	}
	m.accumulators, t.bytes = m.accumulators+size-t.bytes, size
	return m.check(ctx)
}
