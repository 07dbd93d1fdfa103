package stats

import (
	"cmp"
	"slices"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
)

// accumulator adds up one query's results, from the summaries and single clicks of any number of streams.
type accumulator struct {
	from, to   int64
	conditions conditions
	// manyStreams means that a visitor may appear in several streams, so visitor counts cannot simply be added.
	manyStreams bool

	total     *buckets
	timelines map[Interval]*buckets
	// all holds total and the timelines.
	all                []*buckets
	bots, clickedLinks int64
	// counts has the dimensions of breakdowns, and is nil if there are none.
	breakdowns click.DimensionSet
	counts     *ledger.Counts
	// results is nil unless conversions are wanted.
	results *results
	// bytes is the size at which [memory.track] last counted this accumulator.
	bytes int

	// err is why this query cannot be answered. Other queries of the same call may still be.
	err error
}

func newAccumulator(from, to int64, conditions conditions, withVisitors bool) *accumulator {
	total := newBuckets([]int64{from}, withVisitors)
	return &accumulator{from: from, to: to, conditions: conditions, total: total, all: []*buckets{total}, timelines: map[Interval]*buckets{}}
}

// accumulatorFor authorises and validates a query, and returns an empty accumulator for it.
func (a *Analytics) accumulatorFor(caller auth.Caller, q Query) (*accumulator, error) {
	if err := caller.Require(auth.ReadStats); err != nil {
		return nil, err
	}
	zone, problem := ParseZone(q.TimeZone)
	if problem != nil {
		return nil, problem
	}
	from, to, err := q.bounds(a.now(), zone)
	if err != nil {
		return nil, err
	}
	conditions, err := q.Filter.conditions(a.labeller)
	if err != nil {
		return nil, err
	}
	t := newAccumulator(from, to, conditions, q.Want.Visitors)
	if t.breakdowns = q.Want.Breakdowns; q.Want.ABTest {
		t.breakdowns |= click.Variant.Set()
	}
	if t.breakdowns != 0 {
		t.counts = ledger.NewCounts(t.breakdowns)
	}
	t.results = newResults(q.Want)
	for interval := Minute; interval <= Month; interval <<= 1 {
		if (q.Want.Timelines|q.Want.TimelineVisitors)&interval == 0 {
			continue
		}
		starts, err := interval.starts(t.from, t.to, zone)
		if err != nil {
			return nil, err
		}
		t.timelines[interval] = newBuckets(starts, q.Want.TimelineVisitors&interval != 0 && interval != Minute)
		if t.all = append(t.all, t.timelines[interval]); q.Want.Visitors && t.timelines[interval].countsVisitors() {
			t.total.finer = t.timelines[interval]
		}
	}
	return t, nil
}

func (t *accumulator) filtered() bool { return len(t.conditions) > 0 }

func (t *accumulator) byMinute() bool { return t.timelines[Minute] != nil }

func (t *accumulator) countsVisitors() bool {
	return slices.ContainsFunc(t.all, (*buckets).countsVisitors)
}

// needsDetails reports whether the query needs breakdowns or visitors. A summary has those only for its
// whole period, so it is of use only if all its clicks are in the range.
func (t *accumulator) needsDetails() bool { return t.counts != nil || t.countsVisitors() }

// view returns what the query needs of single clicks.
func (t *accumulator) view() click.View {
	return click.View{Texts: t.breakdowns.Columns(), Visitors: t.countsVisitors(), Where: t.conditions.where()}
}

// totalsOnly reports whether the query needs only the number of clicks.
func (t *accumulator) totalsOnly() bool {
	return !t.filtered() && !t.needsDetails() && len(t.timelines) == 0
}

// canSplit reports whether a day's [ledger.Splits] give all the visitor counts that the query needs of it.
func (t *accumulator) canSplit(day int64) bool {
	return !t.manyStreams && !slices.ContainsFunc(t.all, func(b *buckets) bool { return b.countsVisitors() && !b.canSplit(day) })
}

func (t *accumulator) covers(at int64) bool { return t.from <= at && at < t.to }

// addClicks counts clicks that are in the range and match the filter.
func (t *accumulator) addClicks(clicks *click.List) {
	for i := range clicks.Rows {
		if clicks.Rows[i].Bot {
			t.bots++
		}
	}
	for _, b := range t.all {
		b.addClicks(clicks.Rows)
	}
	if t.counts != nil {
		t.counts.Add(clicks, clicks.Rows)
	}
}

func (t *accumulator) addSlot(start int64, slot ledger.Slot) {
	t.bots += slot.Bots
	for _, b := range t.all {
		b.clicks[b.at(start)] += slot.People
	}
}

// addDetails adds the breakdowns and visitors of a summary whose clicks are all in the range.
func (t *accumulator) addDetails(s *ledger.Summary) error {
	if t.counts != nil {
		s.AddBreakdowns(t.counts)
	}
	for _, b := range t.all {
		if b.countsVisitors() && s.Length == ledger.Day {
			b.addSplits(s.Start, s.Splits)
		}
	}
	if s.Length == ledger.Day || !t.countsVisitors() {
		return nil
	}
	for quarter := range ledger.Hour / ledger.Quarter {
		visitors, err := s.Visitors(quarter)
		if err != nil {
			return err
		}
		for _, b := range t.all {
			if visitors != nil && b.gathersVisitors() {
				if err := b.merge(s.Start+quarter*ledger.Quarter, visitors, 2*len(s.Sketches[quarter])); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *reader) report(t *accumulator) (*Report, error) {
	if t.err != nil {
		return nil, t.err
	}
	for _, b := range t.all {
		b.finish()
	}
	report := &Report{
		AsOf: r.asOf, From: time.UnixMilli(t.from).UTC(), To: time.UnixMilli(t.to).UTC(), Clicks: t.total.clicks[0], BotClicks: t.bots, ClickedLinks: t.clickedLinks,
		timelines: t.timelines, counts: cmp.Or(t.counts, &ledger.Counts{}), results: cmp.Or(t.results, &results{}), labeller: r.labeller,
	}
	report.Tally, report.Scans = t.total.tally(0), report.counts[click.Source][click.Scanned]
	if t.total.countsVisitors() {
		report.UniqueVisitors = t.total.visitors[0]
	}
	return report, nil
}
