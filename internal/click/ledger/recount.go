package ledger

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"hopline/internal/click"
	"hopline/internal/platform/mongodb"
)

// checkDay compares a day's summaries with its clicks.
func (r rebuilder) checkDay(ctx context.Context, head *Head, day Period) error {
	check, err := r.recount(ctx, head.Stream, day)
	if err != nil || len(check.differing) == 0 {
		return err
	}
	// The fold may have been writing to this day, so recount it while holding its partition's lease.
	return mongodb.WithLease(ctx, r.db, leaseOf(head.Stream.Partition()), func(ctx context.Context) error { return r.correctDay(ctx, day) })
}

// correctDay replaces the day's summaries that differ from its clicks. The caller holds its partition's lease.
func (r rebuilder) correctDay(ctx context.Context, day Period) error {
	check, err := r.recount(ctx, day.Stream, day)
	if err != nil {
		return err
	}
	replacements, obsolete := map[Period]*Summary{}, []string{}
	for _, period := range check.differing {
		stored, counted := check.stored[period], check.counted[period]
		r.report(Difference{Stream: day.Stream, What: period.String(), Stored: describe(stored), Counted: describe(counted)})
		if counted != nil {
			replacements[period] = counted
		} else {
			obsolete = append(obsolete, stored.ID)
		}
	}
	if _, err := r.summaries.DeleteMany(ctx, idIn(obsolete)); err != nil {
		return fmt.Errorf("delete summaries that have no clicks: %w", err)
	}
	return r.writeSummaries(ctx, replacements, check.stored)
}

// dayCheck holds a day's summary and its hours', as stored and as counted afresh.
type dayCheck struct {
	stored, counted map[Period]*Summary
	differing       []Period
}

func (l *Ledger) recount(ctx context.Context, stream Stream, day Period) (*dayCheck, error) {
	heads, err := l.HeadsWithoutTails(ctx, []Stream{stream})
	if err != nil {
		return nil, err
	}
	head := heads[stream]
	periods := []Period{day}
	for hour := day.Start; hour < day.Start+Day; hour += Hour {
		periods = append(periods, PeriodAt(stream, hour, Hour))
	}
	check := &dayCheck{}
	if check.stored, err = l.readSummaries(ctx, periods, allParts); err != nil {
		return nil, err
	}

	summariser := newSummariser(stream, nil)
	err = l.ScanChunks(ctx, []Selection{ChunksDuring(stream, day.Start, day.Start+Day)}, click.Whole, func(chunk *Chunk) error {
		if !head.Holds(chunk) {
			return nil
		}
		return summariser.count(chunk, func(c *click.Row) bool { return c.Position < head.Summarised && Floor(c.At, Day) == day.Start })
	})
	if err != nil {
		return nil, err
	}
	hours, days, err := summariser.finish(head, head.Summarised)
	if err != nil {
		return nil, err
	}
	if counted := days[day]; counted != nil && day.Start < head.OpenDay {
		if counted.Splits, err = splitsOf(counted, hours); err != nil {
			return nil, err
		}
	}
	check.counted = hours
	maps.Copy(check.counted, days)

	for _, period := range periods {
		stored := check.stored[period]
		// A summary that is ahead of its head is in a round under way, which will write it again.
		if (stored == nil || stored.Through <= head.Summarised) && !summariesAgree(stored, check.counted[period]) {
			check.differing = append(check.differing, period)
		}
	}
	return check, nil
}

func summariesAgree(a, b *Summary) bool {
	if a == nil || b == nil {
		return a.clicks() == b.clicks() // A move can leave a summary without clicks.
	}
	return bytes.Equal(a.Quarters, b.Quarters) && bytes.Equal(a.Minutes, b.Minutes) &&
		breakdownsAgree(a, b) && slices.EqualFunc(estimates(a), estimates(b), nearlyEqual)
}

func breakdownsAgree(a, b *Summary) bool {
	compared := click.EveryDimension
	if !a.Complete || !b.Complete {
		compared &^= click.Derived
	}
	ofA, ofB := NewCounts(compared), NewCounts(compared)
	a.Breakdowns.AddTo(ofA)
	b.Breakdowns.AddTo(ofB)
	for d := range compared.All {
		// Which values are among the 1,000 that are kept depends on the order of the clicks. Their sum does not.
		if ofA[d][click.Other] > 0 && ofB[d][click.Other] > 0 {
			_, sumA := ofA.Top(d, 0)
			_, sumB := ofB.Top(d, 0)
			if sumA == sumB {
				continue
			}
		}
		if !maps.Equal(ofA[d], ofB[d]) {
			return false
		}
	}
	return true
}

// estimates lists all of a summary's visitor counts. A sketch that cannot be read gives -1.
func estimates(s *Summary) []int64 {
	var visitors []int64
	for quarter := range s.Length / Quarter {
		before, from := s.Splits.At(quarter)
		var within int64
		if sketch, err := s.Visitors(quarter); err != nil {
			within = -1
		} else if sketch != nil {
			within = int64(sketch.Estimate())
		}
		visitors = append(visitors, before, from, within)
	}
	return visitors
}

// nearlyEqual allows 3%, because a sketch's estimate depends slightly on the order of its input.
func nearlyEqual(a, b int64) bool { return math.Abs(float64(a-b)) <= 0.03*float64(max(a, b)) }

func describe(s *Summary) string {
	if s == nil {
		return "no summary"
	}
	sum := s.clicks()
	return fmt.Sprintf("%d clicks and %d by bots", sum.People, sum.Bots)
}

func (p Period) String() string {
	if p.Length == Day {
		return "day " + time.UnixMilli(p.Start).UTC().Format(time.DateOnly)
	}
	return "hour " + time.UnixMilli(p.Start).UTC().Format("2006-01-02 15:04")
}
