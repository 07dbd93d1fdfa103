package ledger

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hopline/internal/click"
)

// This file is the plain count that the ledger is compared with. It shares no code with the fold.

// requireCountedOnce checks that each stream has exactly the clicks that were sent, and that its
// totals and summaries equal a plain count of them.
func (f *fixture) requireCountedOnce(t require.TestingT) {
	for stream, sent := range f.sent {
		head := f.head(stream)
		stored := f.read(head)
		require.Equal(t, withoutPositions(sent), withoutPositions(stored), "the clicks of %q", stream)
		require.EqualValues(t, len(sent), head.Length)
		for i, c := range stored {
			require.EqualValues(t, i, c.Position)
		}
		require.Equal(t, totalsOf(stream, sent), head.Totals, "the totals of %q", stream)
		f.requireSummaries(t, head, stored[:head.Summarised])
		if stream == f.workspace() {
			f.requireMarks(t, stored)
		}
		require.Less(t, head.Chunked-head.Summarised, int64(f.Sizes.Unsummarised), "%q is due to be summarised", stream)
	}
}

// requireMarks checks that each of a workspace's clicks has its link's tag, which is the link's code, and that
// the marks, once corrected, name exactly the first clicks.
func (f *fixture) requireMarks(t require.TestingT, stored []click.Click) {
	corrections, err := f.TrueFirsts(f.t.Context(), f.owner.Workspace, 0)
	require.NoError(t, err)
	for _, c := range stored {
		if c.Marks == "" && c.Position < f.unmarked {
			continue
		}
		require.Equal(t, []click.TagKey{click.KeyOfTag(c.Link.Code())}, slices.Collect(c.Marks.Tags))
		first := c.Marks.First() && cmp.Or(corrections[c.Link], c.At) == c.At
		require.Equal(t, !c.Bot && c.At == totalsOf(OfLink(c.Link), f.sent[OfLink(c.Link)]).FirstPerson, first, "%+v", c)
	}
}

func totalsOf(stream Stream, clicks []click.Click) (totals Totals) {
	_, ofLink := stream.Link()
	for _, c := range withoutPositions(clicks) {
		totals.Earliest, totals.Latest = cmp.Or(totals.Earliest, c.At), c.At
		if c.Bot {
			totals.Bots++
		} else if totals.People++; ofLink {
			totals.FirstPerson, totals.LastPerson = cmp.Or(totals.FirstPerson, c.At), c.At
		}
	}
	return totals
}

// requireSummaries checks that the stream has a summary of each hour and day of the clicks, and no other.
func (f *fixture) requireSummaries(t require.TestingT, head *Head, clicks []click.Click) {
	byPeriod := map[Period][]click.Click{}
	for _, c := range clicks {
		for _, length := range []int64{Hour, Day} {
			period := Period{head.Stream, c.At - c.At%length, length}
			byPeriod[period] = append(byPeriod[period], c)
		}
	}
	summaries := documentsOf[Summary](f, f.summaries, head.Stream)
	require.Len(t, summaries, len(byPeriod), "the summaries of %q", head.Stream)
	for _, s := range summaries {
		clicks := byPeriod[s.Period]
		require.Equal(t, slotsOf(clicks, s.Start, Quarter), slices.Collect(s.Quarters.All), "the quarters of %s", s.ID)
		if s.Length == Hour && s.Start >= head.ExpiredBefore {
			require.Equal(t, slotsOf(clicks, s.Start, Minute), slices.Collect(s.Minutes.All), "the minutes of %s", s.ID)
		} else {
			require.Empty(t, s.Minutes, s.ID)
		}

		counted, stored := NewCounts(click.EveryDimension), NewCounts(click.EveryDimension)
		for _, c := range clicks {
			for d, value := range c.Traits {
				if !c.Bot {
					counted[d][value]++
				}
			}
		}
		s.AddBreakdowns(stored)
		if !s.Complete && head.IncompleteFrom != 0 {
			// Until such a summary is completed, queries take these from the single clicks.
			for d := range click.Derived.All {
				counted[d], stored[d] = nil, nil
			}
		}
		require.Equal(t, counted, stored, "the breakdowns of %s", s.ID)
		requireVisitors(t, head, &s, clicks)
	}
}

// requireVisitors allows for two of a few dozen visitors falling together in a sketch.
func requireVisitors(t require.TestingT, head *Head, s *Summary, clicks []click.Click) {
	for quarter := range s.Length / Quarter {
		start := s.Start + quarter*Quarter
		if s.Length == Hour {
			sketch, err := s.Visitors(quarter)
			require.NoError(t, err)
			want := visitorsIn(clicks, start, start+Quarter)
			if require.Equal(t, want == 0, sketch == nil, "a sketch of %s", s.ID); sketch != nil {
				require.InDelta(t, want, sketch.Estimate(), 0.02*float64(want), "the visitors of %s", s.ID)
			}
		} else if s.Start < head.OpenDay {
			before, from := s.Splits.At(quarter)
			require.InDelta(t, visitorsIn(clicks, s.Start, start), before, 0.02*float64(before), "the splits of %s", s.ID)
			require.InDelta(t, visitorsIn(clicks, start, s.Start+Day), from, 0.02*float64(from), "the splits of %s", s.ID)
		}
	}
}

func slotsOf(clicks []click.Click, start, width int64) (slots []Slot) {
	for _, c := range withoutPositions(clicks) {
		if index := (c.At - start) / width; len(slots) == 0 || slots[len(slots)-1].Index != index {
			slots = append(slots, Slot{Index: index})
		}
		if last := &slots[len(slots)-1]; c.Bot {
			last.Bots++
		} else {
			last.People++
		}
	}
	return slots
}

func visitorsIn(clicks []click.Click, from, to int64) int {
	seen := map[uint64]bool{}
	for _, c := range clicks {
		if !c.Bot && from <= c.At && c.At < to {
			seen[c.Visitor] = true
		}
	}
	return len(seen)
}

func chunkSizes(t *testing.T, chunks []Chunk) (sizes []int) {
	for _, chunk := range chunks {
		var list click.List
		require.NoError(t, chunk.unpack(&list))
		sizes = append(sizes, len(list.Rows))
	}
	return sizes
}
