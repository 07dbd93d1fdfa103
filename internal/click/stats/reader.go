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
	// MaxScanned is the most single clicks that one call reads, which takes a few seconds.
	MaxScanned = 25_000_000
	// MaxSummaries is the most summaries that one step asks for.
	MaxSummaries = 100_000
	// maxSketchBytes is the most bytes of visitor sketches that one call merges: three months of busy hours.
	maxSketchBytes = 150 << 20
	// streamsAtOnce bounds a reader's memory, and the size of its database queries.
	streamsAtOnce = 1000
)

var (
	errTooManySummaries = fault.New(fault.TooComplex, "This query would read more than %d hourly or daily summaries. Narrow the range, or ask about fewer links.", MaxSummaries)
	errTooManyVisitors  = fault.New(fault.TooComplex, "This query would merge more than %d MB of visitors. Narrow the range, count them by the day, or leave them out.", maxSketchBytes>>20)
)

// reader fills the accumulators of one call from the ledger. Each step is one database query for all the
// streams: heads, unsummarised chunks, days, hours, and the chunks of spans that no summary answers.
type reader struct {
	ledger *ledger.Ledger
	caller auth.Caller
	asOf   time.Time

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
	return &reader{ledger: a.ledger, caller: caller, asOf: asOf.UTC()}, nil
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
		if err := r.each(ctx, s.accumulator, s.unsummarised, s.accumulator.readsText(), s.addUnsummarised); err != nil {
			return err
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
		if s.head = heads[s.stream]; visible(s.head, r.caller) && s.head.Length > 0 && s.start() {
			clicked = append(clicked, s)
			for _, packed := range s.unsummarised {
				r.memory.packs += len(packed)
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
			selections = append(selections, ledger.ChunksAfter(s.stream, s.head.Summarised, s.accumulator.from, s.accumulator.to))
			waiting[s.stream] = append(waiting[s.stream], s)
		}
	}
	err := r.ledger.ScanChunks(ctx, selections, func(chunk *ledger.Chunk) error {
		for _, s := range waiting[chunk.Stream] {
			if chunk.End <= s.head.Chunked {
				s.unsummarised = append(s.unsummarised, chunk.Clicks)
			}
		}
		r.memory.packs += len(chunk.Clicks)
		r.memory.streamed += len(chunk.Clicks)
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
		if err := r.each(ctx, s.accumulator, s.unsummarised, false, func(c *click.Click) { s.unsummarisedDays[ledger.Floor(c.At, ledger.Day)] = true }); err != nil {
			return err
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
	waiting := map[ledger.Stream][]*streamQuery{}
	for _, s := range streamQueries {
		if len(s.toScan) == 0 || s.accumulator.err != nil {
			continue
		}
		waiting[s.stream] = append(waiting[s.stream], s)
		for _, within := range s.toScan {
			selections = append(selections, ledger.ChunksDuring(s.stream, within.from, within.to))
		}
	}
	return r.ledger.ScanChunks(ctx, selections, func(chunk *ledger.Chunk) error {
		r.memory.streamed += len(chunk.Clicks)
		for _, s := range waiting[chunk.Stream] {
			if err := r.each(ctx, s.accumulator, [][]byte{chunk.Clicks}, s.accumulator.readsText(), s.addScanned); err != nil {
				return err
			}
		}
		return nil
	})
}

// each calls visit for every packed click, and tracks the memory that this adds to the accumulator.
func (r *reader) each(ctx context.Context, into *accumulator, packs [][]byte, withText bool, visit func(*click.Click)) error {
	unpack := r.clicks.UnpackWithoutText
	if withText {
		unpack = r.clicks.Unpack
	}
	for _, packed := range packs {
		r.clicks.Reset()
		if err := unpack(packed); err != nil {
			return fmt.Errorf("read clicks: %w", err)
		}
		if r.scanned += r.clicks.Len(); r.scanned > MaxScanned {
			return fault.New(fault.TooComplex, "This query would read more than %d single clicks. Narrow the range, or drop the filter.", MaxScanned)
		}
		for _, c := range r.clicks.All {
			visit(c)
		}
		if err := r.memory.track(ctx, into); err != nil {
			return err
		}
	}
	return nil
}
