package stats

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/platform/fault"
)

const (
	// maxScanned is the most bytes of single clicks that one call reads, which takes about as long as a call may.
	maxScanned = 1000 << 20
	// unmarkedBytes is how much of an earlier release's clicks is gathered, to be marked with one query.
	unmarkedBytes = 512 << 10
	// MaxSummaries is the most summaries that one step asks for.
	MaxSummaries = 100_000
	// maxSketchBytes is the most bytes of visitor sketches that one call merges: three months of busy hours.
	maxSketchBytes = 150 << 20
	// streamsAtOnce bounds a reader's memory, and the size of its database queries.
	streamsAtOnce = 1000
	// packsAtOnce bounds the unsummarised clicks that are unpacked together. After an import there can be millions.
	packsAtOnce = 16
)

var (
	errTooManyClicks    = fault.New(fault.TooComplex, "This query would read more than %d MB of single clicks. Narrow the range, or drop any filter or tag.", maxScanned>>20)
	errTooManySummaries = fault.New(fault.TooComplex, "This query would read more than %d hourly or daily summaries. Narrow the range, or ask about fewer links.", MaxSummaries)
	errTooManyVisitors  = fault.New(fault.TooComplex, "This query would merge more than %d MB of visitors. Narrow the range, count them by the day, or leave them out.", maxSketchBytes>>20)
)

// reader fills the accumulators of one call from the ledger. Each step is one database query for all the
// streams: heads, unsummarised chunks, days, hours, and the chunks of spans that no summary answers.
type reader struct {
	ledger   *ledger.Ledger
	caller   auth.Caller
	asOf     time.Time
	labeller click.Labeller

	clicks               click.List
	scanned, sketchBytes int
	memory               memory
}

func (a *Analytics) newReader(ctx context.Context, caller auth.Caller) (*reader, error) {
	// asOf is read before any click or summary, so the results include at least the clicks up to it.
	asOf, err := a.ledger.Inbox.FoldedThrough(ctx)
	if err != nil {
		return nil, err
	}
	return &reader{ledger: a.ledger, caller: caller, asOf: asOf.UTC(), labeller: a.labeller}, nil
}

// read adds each stream's clicks to its accumulator. It sets the slice's elements to nil.
func (r *reader) read(ctx context.Context, all []*streamQuery) error {
	for some := range slices.Chunk(all, streamsAtOnce) {
		// A snapshot is needed because retention may be moving clicks into summaries meanwhile.
		if err := r.ledger.Snapshot(ctx, func(ctx context.Context) error { return r.readSome(ctx, some) }); err != nil {
			return err
		}
		r.memory.packs = 0
		clear(some) // A large tag's heads and clicks need not all be held at once.
	}
	return nil
}

func (r *reader) readSome(ctx context.Context, streamQueries []*streamQuery) error {
	streamQueries, err := r.readHeads(ctx, streamQueries)
	if err != nil {
		return err
	}
	for _, step := range []func(context.Context, []*streamQuery) error{r.readUnsummarised, r.readSummaries, r.readSummaries, r.scanChunks} {
		if err := step(ctx, streamQueries); err != nil {
			return err
		}
	}
	for _, s := range streamQueries {
		for packs := range slices.Chunk(s.unsummarised, packsAtOnce) {
			if err := r.count(ctx, s, packs, s.wantsUnsummarised); err != nil {
				return err
			}
		}
		s.finish()
	}
	return nil
}

// readHeads reads the heads, and returns the queries that their heads alone do not answer.
func (r *reader) readHeads(ctx context.Context, streamQueries []*streamQuery) ([]*streamQuery, error) {
	streams := make([]ledger.Stream, len(streamQueries))
	for i, s := range streamQueries {
		streams[i] = s.stream
	}
	heads, err := r.ledger.Heads(ctx, streams)
	if err != nil {
		return nil, err
	}
	var clicked []*streamQuery
	for _, s := range streamQueries {
		if s.head = heads[s.stream]; visible(s.head, r.caller) && s.head.Latest > 0 && s.start() {
			clicked = append(clicked, s)
			for _, packed := range s.unsummarised {
				r.memory.packs += packed.Size()
			}
		}
	}
	return clicked, r.memory.check(ctx)
}

func (r *reader) readUnsummarised(ctx context.Context, streamQueries []*streamQuery) error {
	var selections []ledger.Selection
	waiting := map[ledger.Stream][]*streamQuery{}
	for _, s := range streamQueries {
		if s.head.Chunked > s.head.Summarised {
			selections = append(selections, ledger.UnsummarisedDuring(s.head, s.accumulator.from, s.accumulator.to))
			waiting[s.stream] = append(waiting[s.stream], s)
		}
	}
	err := r.ledger.ScanChunks(ctx, selections, click.Whole, func(chunk *ledger.Chunk) error {
		for _, s := range waiting[chunk.Stream] {
			s.unsummarised = append(s.unsummarised, chunk.Packed())
		}
		r.memory.packs += chunk.Clicks.Size()
		r.memory.streamed += chunk.Clicks.Size()
		return r.memory.check(ctx)
	})
	if err != nil {
		return err
	}
	for _, s := range streamQueries {
		if len(s.wanted) == 0 || !s.accumulator.countsVisitors() {
			continue
		}
		s.unsummarisedDays = map[int64]bool{}
		for packs := range slices.Chunk(s.unsummarised, packsAtOnce) {
			if err := r.unpack(packs, click.View{}); err != nil {
				return err
			}
			for i := range r.clicks.Rows {
				s.unsummarisedDays[ledger.Floor(r.clicks.Rows[i].At, ledger.Day)] = true
			}
		}
	}
	return nil
}

func (r *reader) readSummaries(ctx context.Context, streamQueries []*streamQuery) error {
	waiting := map[ledger.Period][]*streamQuery{}
	var parts ledger.Parts
	for _, s := range streamQueries {
		for _, period := range s.wanted {
			waiting[period] = append(waiting[period], s)
		}
		s.wanted = nil
		parts.Breakdowns = parts.Breakdowns || s.accumulator.counts != nil
		parts.Visitors = parts.Visitors || s.accumulator.countsVisitors()
		if len(waiting) > MaxSummaries {
			return errTooManySummaries
		}
	}
	return r.ledger.ScanSummaries(ctx, slices.Collect(maps.Keys(waiting)), parts, func(summary *ledger.Summary) error {
		sketches := 0
		for _, sketch := range summary.Sketches {
			sketches += len(sketch)
		}
		r.memory.streamed += sketches + len(summary.Breakdowns)
		for _, s := range waiting[summary.Period] {
			if r.sketchBytes += sketches; r.sketchBytes > maxSketchBytes {
				return errTooManyVisitors
			}
			if err := s.addSummary(summary); err != nil {
				return err
			}
			if err := r.memory.track(ctx, s.accumulator); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *reader) scanChunks(ctx context.Context, streamQueries []*streamQuery) error {
	var selections []ledger.Selection
	var needed click.View
	waiting := map[ledger.Stream][]*streamQuery{}
	for _, s := range streamQueries {
		if len(s.toScan) > 0 && s.accumulator.err == nil {
			waiting[s.stream], selections, needed = append(waiting[s.stream], s), append(selections, s.selections()...), needed.Union(s.view())
		}
	}
	countScanned := func(s *streamQuery) error {
		defer func() { s.scanned = nil }()
		return r.count(ctx, s, s.scanned, s.wantsScanned)
	}
	held := 0
	err := r.ledger.ScanChunks(ctx, selections, needed, func(chunk *ledger.Chunk) error {
		r.memory.streamed += chunk.Clicks.Size()
		for _, s := range waiting[chunk.Stream] {
			if !s.head.Holds(chunk) {
				continue
			}
			s.scanned, held = append(s.scanned, chunk.Packed()), held+chunk.Clicks.Size()
			if s.byLink == nil || chunk.Clicks.Rows == nil || held > unmarkedBytes {
				if err := countScanned(s); err != nil {
					return err
				}
				held = 0
			}
		}
		return nil
	})
	for _, s := range streamQueries {
		if err == nil && s.scanned != nil {
			err = countScanned(s)
		}
	}
	return err
}

// count adds the packed clicks that match the filter, and that wanted takes, to the query.
func (r *reader) count(ctx context.Context, s *streamQuery, packs []click.Packed, wanted func(*click.Row) bool) error {
	if err := r.unpack(packs, s.view()); err != nil {
		return err
	}
	if r.clicks.Keep(wanted); len(r.clicks.Rows) == 0 {
		return nil
	}
	if s.byLink != nil {
		if err := r.ledger.Mark(ctx, &r.clicks); err != nil {
			return err
		}
		if err := s.byLink.lookUp(ctx, &r.clicks); err != nil {
			return err
		}
	}
	s.add(&r.clicks)
	if s.byLink != nil {
		r.memory.links = s.byLink.bytes()
	}
	return r.memory.track(ctx, s.accumulator)
}

func (r *reader) unpack(packs []click.Packed, view click.View) error {
	r.clicks.Reset()
	for _, packed := range packs {
		if r.scanned += packed.Size(); r.scanned > maxScanned {
			return errTooManyClicks
		}
		if err := r.clicks.Unpack(packed, view); err != nil {
			return fmt.Errorf("read clicks: %w", err)
		}
	}
	return nil
}
