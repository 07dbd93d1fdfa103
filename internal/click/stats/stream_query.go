package stats

import (
	"math"
	"slices"
	"time"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/sliceutil"
)

// streamQuery reads one stream into one accumulator. It takes each period from the coarsest record
// that answers exactly: the day's summary, else its hours' summaries, else the single clicks.
type streamQuery struct {
	stream      ledger.Stream
	accumulator *accumulator
	head        *ledger.Head

	// unsummarised holds the packed clicks past the head's Summarised, and unsummarisedDays the days they fall on.
	unsummarised     []click.Packed
	unsummarisedDays map[int64]bool
	// wanted lists the summaries to read next.
	wanted []ledger.Period
	// ahead has the Through of each summary that was used and that a round under way has moved past
	// the head's Summarised.
	ahead map[ledger.Period]int64
	// toScan lists the spans that no summary answers, whose single clicks must be read.
	toScan []span

	// scanned holds chunks of those spans that have been read and not counted yet.
	scanned []click.Packed

	// sawFirstClick says that a link's first click by a person was counted.
	sawFirstClick bool
	// byLink, unless it is nil, takes a workspace's single clicks link by link.
	byLink *linkScan
}

type span struct{ from, to int64 }

// start adds what the head answers by itself, and reports whether more must be read. If so, it asks for
// the days that may have clicks in the range, or with a filter for the single clicks.
func (s *streamQuery) start() bool {
	t, head := s.accumulator, s.head
	if t.from == t.to || head.Earliest >= t.to || head.Latest < t.from {
		return false
	}
	if t.totalsOnly() && s.byLink == nil && t.covers(head.Earliest) && t.covers(head.Latest) {
		t.addSlot(t.from, head.Clicks())
		s.finish()
		return false
	}
	s.unsummarised = head.PackedTail()
	switch {
	case head.Summarised == 0 && head.ExpiredBefore == 0: // A moved link can bring summaries alone.
	case s.byLink != nil:
		s.needScan(span{max(t.from, s.byLink.from), t.to})
	case t.filtered():
		s.needScan(span{t.from, t.to})
	default:
		for day := ledger.Floor(max(t.from, head.Earliest), ledger.Day); day < t.to && day <= head.Latest; day += ledger.Day {
			s.wanted = append(s.wanted, ledger.PeriodAt(s.stream, day, ledger.Day))
		}
	}
	return true
}

func (s *streamQuery) needScan(within span) {
	if within.from < s.head.ExpiredBefore && within.to > s.head.Earliest {
		s.accumulator.err = pastRetention(s.head, "a filter, a timeline by the minute, or a range that starts or ends within a UTC hour",
			"whole hours without a filter")
		return
	}
	s.toScan = append(s.toScan, within)
}

func pastRetention(head *ledger.Head, needer, instead string) error {
	return fault.New(fault.PastRetention, "Single clicks before %s are no longer kept, and %s needs them. Start the range later, or ask for %s.",
		ledger.Time(ledger.Floor(head.ExpiredBefore-1, ledger.Day)+ledger.Day).Format(time.DateOnly), needer, instead)
}

// addSummary adds the summary to the accumulator if it answers exactly. Otherwise it asks for a day's
// hours, or for an hour's single clicks.
func (s *streamQuery) addSummary(summary *ledger.Summary) error {
	t := s.accumulator
	series, width := summary.Quarters, ledger.Quarter
	if len(summary.Minutes) > 0 {
		series, width = summary.Minutes, ledger.Minute
	}
	within := s.openRange()
	var inside, outside, cut bool
	for slot := range series.All {
		switch start := summary.Start + slot.Index*width; {
		case start >= within.from && start+width <= within.to:
			inside = true
		case start >= within.to || start+width <= within.from:
			outside = true
		default:
			cut = true
		}
	}
	if !inside && !cut {
		return nil
	}

	if cut || outside && t.needsDetails() || t.byMinute() && width != ledger.Minute || !s.hasVisitors(summary) || !s.hasBreakdowns(summary) {
		if summary.Length == ledger.Hour {
			s.needScan(span{summary.Start, summary.Start + ledger.Hour})
			return nil
		}
		for _, hour := range summary.Hours() {
			if hour.Start < t.to && hour.Start+ledger.Hour > t.from {
				s.wanted = append(s.wanted, hour)
			}
		}
		return nil
	}

	if summary.Through > s.head.Summarised {
		if s.ahead == nil {
			s.ahead = map[ledger.Period]int64{}
		}
		s.ahead[summary.Period] = summary.Through
	}
	for slot := range series.All {
		if start := summary.Start + slot.Index*width; start >= within.from && start < within.to {
			t.addSlot(start, slot)
		}
	}
	return t.addDetails(summary)
}

// openRange returns the query's range, with each end unbounded if the stream has no clicks beyond it.
// A range that starts at a link's creation then needs no single clicks for its first quarter-hour.
func (s *streamQuery) openRange() span {
	within := span{s.accumulator.from, s.accumulator.to}
	if within.from <= s.head.Earliest {
		within.from = math.MinInt64
	}
	if within.to > s.head.Latest {
		within.to = math.MaxInt64
	}
	return within
}

// hasVisitors reports whether the summary gives what the query needs of its visitors. A day has only
// counts of visitors and no sketches, so unsummarised clicks cannot be added to it.
func (s *streamQuery) hasVisitors(summary *ledger.Summary) bool {
	return summary.Length == ledger.Hour || !s.accumulator.countsVisitors() ||
		len(summary.Splits) > 0 && !s.unsummarisedDays[summary.Start] && s.accumulator.canSplit(summary.Start)
}

// hasBreakdowns reports whether the summary has the dimensions that the query wants, or is all that is left of its clicks.
func (s *streamQuery) hasBreakdowns(summary *ledger.Summary) bool {
	return summary.Complete || s.accumulator.breakdowns&click.Derived == 0 || summary.Start < s.head.ExpiredBefore
}

// view returns what the query needs of single clicks.
func (s *streamQuery) view() click.View {
	view := s.accumulator.view()
	if s.byLink != nil {
		view.Texts = view.Texts.With(s.byLink.columns()...)
	}
	return view
}

// selections picks the chunks that may have a click to count in the spans that no summary answers.
func (s *streamQuery) selections() []ledger.Selection {
	values := s.accumulator.conditions.values()
	if s.byLink != nil {
		values = append(values, s.byLink.values()...)
	}
	return sliceutil.Map(s.toScan, func(within span) ledger.Selection {
		return ledger.ChunksDuring(s.stream, within.from, within.to).Having(values)
	})
}

// wantsUnsummarised takes a click at or past the head's Summarised, unless a summary that was used has it already.
func (s *streamQuery) wantsUnsummarised(c *click.Row) bool {
	if len(s.ahead) > 0 {
		day, hour := ledger.PeriodAt(s.stream, c.At, ledger.Day), ledger.PeriodAt(s.stream, c.At, ledger.Hour)
		if c.Position < max(s.ahead[day], s.ahead[hour]) {
			return false
		}
	}
	return s.accumulator.covers(c.At)
}

// wantsScanned takes a summarised click, if it is in a span that no summary answered.
func (s *streamQuery) wantsScanned(c *click.Row) bool {
	for _, within := range s.toScan {
		if within.from <= c.At && c.At < within.to {
			return c.Position < s.head.Summarised && s.accumulator.covers(c.At)
		}
	}
	return false
}

// add counts clicks that are in the range and match the filter.
func (s *streamQuery) add(clicks *click.List) {
	if s.byLink != nil {
		s.byLink.add(clicks)
	} else if s.accumulator.filtered() && !s.sawFirstClick {
		s.sawFirstClick = slices.ContainsFunc(clicks.Rows, func(c click.Row) bool { return c.At == s.head.FirstPerson && !c.Bot })
	}
	s.accumulator.addClicks(clicks)
}

// finish counts a link as clicked if its first click is among those reported.
func (s *streamQuery) finish() {
	if s.sawFirstClick || !s.accumulator.filtered() && s.head.FirstPerson != 0 && s.accumulator.covers(s.head.FirstPerson) {
		s.accumulator.clickedLinks++
	}
}
