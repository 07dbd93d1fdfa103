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
	// maxSketchBytes is three months of the busiest hours.
	maxSketchBytes = 150 << 20
	// sourcesAtOnce bounds a reading's memory, and the size of its queries.
	sourcesAtOnce = 1000
)

var (
	errTooManySummaries = fault.New(fault.TooComplex, "This query would read more than %d hourly or daily summaries. Narrow the range, or ask about fewer links.", MaxSummaries)
	errTooManyVisitors  = fault.New(fault.TooComplex, "This query would merge more than %d MB of visitors. Narrow the range, count them by the day, or leave them out.", maxSketchBytes>>20)
)

// reading fills tallies from the ledger. Each step is one query for all its sources:
// heads, fresh chunks, days, hours, and the chunks of what no summary answered.
type reading struct {
	ledger *ledger.Ledger
	caller auth.Caller
	asOf   time.Time

	clicks               click.List
	scanned, sketchBytes int
	memory               memory
}

func (a *Analytics) newReading(ctx context.Context, caller auth.Caller) (*reading, error) {
	// This comes before any figure is read, so the figures have at least that much.
	asOf, err := a.ledger.Inbox.FoldedThrough(ctx)
	if err != nil {
		return nil, err
	}
	return &reading{ledger: a.ledger, caller: caller, asOf: asOf.UTC()}, nil
}

// read adds the sources to their tallies. It empties the slice.
func (r *reading) read(ctx context.Context, all []*source) error {
	for some := range slices.Chunk(all, sourcesAtOnce) {
		// Retention may be moving clicks into summaries meanwhile.
		if err := r.ledger.Snapshot(ctx, func(ctx context.Context) error { return r.readSome(ctx, some) }); err != nil {
			return err
		}
		r.memory.packs = 0
		clear(some) // A large tag's heads and clicks need not all be held at once.
	}
	return nil
}

func (r *reading) readSome(ctx context.Context, sources []*source) error {
	sources, err := r.readHeads(ctx, sources)
	if err != nil {
		return err
	}
	for _, step := range []func(context.Context, []*source) error{r.readFresh, r.readSummaries, r.readSummaries, r.readRaw} {
		if err := step(ctx, sources); err != nil {
			return err
		}
	}
	for _, s := range sources {
		if err := r.each(ctx, s.tally, s.fresh, s.tally.readsText(), s.addFresh); err != nil {
			return err
		}
		s.finish()
	}
	return nil
}

// readHeads returns the sources for which more must be read.
func (r *reading) readHeads(ctx context.Context, sources []*source) ([]*source, error) {
	streams := make([]ledger.Stream, len(sources))
	for i, s := range sources {
		streams[i] = s.stream
	}
	heads, err := r.ledger.Heads(ctx, streams)
	if err != nil {
		return nil, err
	}
	var clicked []*source
	for _, s := range sources {
		if s.head = heads[s.stream]; visible(s.head, r.caller) && s.head.Length > 0 && s.plan() {
			clicked = append(clicked, s)
			for _, packed := range s.fresh {
				r.memory.packs += len(packed)
			}
		}
	}
	return clicked, r.memory.check(ctx)
}

func (r *reading) readFresh(ctx context.Context, sources []*source) error {
	var selections []ledger.Selection
	readers := map[ledger.Stream][]*source{}
	for _, s := range sources {
		if s.head.Chunked > s.head.Summarised {
			selections = append(selections, ledger.ChunksAfter(s.stream, s.head.Summarised, s.tally.from, s.tally.to))
			readers[s.stream] = append(readers[s.stream], s)
		}
	}
	err := r.ledger.ScanChunks(ctx, selections, func(chunk *ledger.Chunk) error {
		for _, s := range readers[chunk.Stream] {
			if chunk.End <= s.head.Chunked {
				s.fresh = append(s.fresh, chunk.Clicks)
			}
		}
		r.memory.packs += len(chunk.Clicks)
		r.memory.streamed += len(chunk.Clicks)
		return r.memory.check(ctx)
	})
	if err != nil {
		return err
	}
	for _, s := range sources {
		if len(s.wanted) == 0 || !s.tally.countsVisitors() {
			continue
		}
		s.freshDays = map[int64]bool{}
		if err := r.each(ctx, s.tally, s.fresh, false, func(c *click.Click) { s.freshDays[ledger.Floor(c.At, ledger.Day)] = true }); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) readSummaries(ctx context.Context, sources []*source) error {
	readers := map[ledger.Period][]*source{}
	var parts ledger.Parts
	for _, s := range sources {
		for _, period := range s.wanted {
			readers[period] = append(readers[period], s)
		}
		s.wanted = nil
		parts.Breakdowns = parts.Breakdowns || s.tally.counts != nil
		parts.Visitors = parts.Visitors || s.tally.countsVisitors()
		if len(readers) > MaxSummaries {
			return errTooManySummaries
		}
	}
	return r.ledger.ScanSummaries(ctx, slices.Collect(maps.Keys(readers)), parts, func(summary *ledger.Summary) error {
		sketches := 0
		for _, sketch := range summary.Sketches {
			sketches += len(sketch)
		}
		r.memory.streamed += sketches + len(summary.Breakdowns)
		for _, s := range readers[summary.Period] {
			if r.sketchBytes += sketches; r.sketchBytes > maxSketchBytes {
				return errTooManyVisitors
			}
			if err := s.take(summary); err != nil {
				return err
			}
			if err := r.memory.follow(ctx, s.tally); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *reading) readRaw(ctx context.Context, sources []*source) error {
	var selections []ledger.Selection
	readers := map[ledger.Stream][]*source{}
	for _, s := range sources {
		if len(s.raw) == 0 || s.tally.refusal != nil {
			continue
		}
		readers[s.stream] = append(readers[s.stream], s)
		for _, within := range s.raw {
			selections = append(selections, ledger.ChunksDuring(s.stream, within.from, within.to))
		}
	}
	return r.ledger.ScanChunks(ctx, selections, func(chunk *ledger.Chunk) error {
		r.memory.streamed += len(chunk.Clicks)
		for _, s := range readers[chunk.Stream] {
			if err := r.each(ctx, s.tally, [][]byte{chunk.Clicks}, s.tally.readsText(), s.addRaw); err != nil {
				return err
			}
		}
		return nil
	})
}

// each shows visit every click in the packs, and counts the memory that it adds to a tally.
func (r *reading) each(ctx context.Context, into *tally, packs [][]byte, withText bool, visit func(*click.Click)) error {
	unpack := r.clicks.UnpackBare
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
		if err := r.memory.follow(ctx, into); err != nil {
			return err
		}
	}
	return nil
}
