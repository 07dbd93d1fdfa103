package stats

import (
	"cmp"
	"slices"
	"time"

	"hopline/internal/click"
	"hopline/internal/click/abtest"
	"hopline/internal/click/conversion"
	"hopline/internal/click/ledger"
)

// Report holds the statistics that a [Query] asked for. They are computed in one pass, so they agree.
// It is safe for concurrent use.
type Report struct {
	// AsOf is a time up to which every click is counted, except those of a server that cannot reach MongoDB.
	AsOf time.Time
	// From and To are the range, as it was floored, or moved to an [Earlier] period.
	From, To time.Time
	// ClickedLinks counts the links whose first click by a person is in the range and matches the filter.
	Clicks, BotClicks, ClickedLinks, UniqueVisitors int64
	// Scans is how many of Clicks came from a QR code. It is worked out with the breakdown by source.
	Scans int64
	conversion.Tally

	timelines map[Interval]*buckets
	counts    *ledger.Counts
	results   *results
	labeller  click.Labeller
}

// ConversionRate is [conversion.Tally.Rate].
func (r *Report) ConversionRate(name string) *float64 { return r.Rate(name, r.Clicks) }

// Point is one bucket of a timeline.
type Point struct {
	Start  time.Time
	Clicks int64
	// UniqueVisitors is nil in a timeline by the minute, and where it was not asked for.
	UniqueVisitors *int64
	conversion.Tally
}

// ConversionRate is [conversion.Tally.Rate].
func (p Point) ConversionRate(name string) *float64 { return p.Rate(name, p.Clicks) }

// Timeline returns every bucket in the range.
func (r *Report) Timeline(interval Interval) []Point {
	b := r.timelines[interval]
	if b == nil {
		return nil
	}
	points := make([]Point, len(b.starts))
	for i, start := range b.starts {
		points[i] = Point{Start: time.UnixMilli(start).UTC(), Clicks: b.clicks[i], Tally: b.tally(i)}
		if b.countsVisitors() {
			points[i].UniqueVisitors = &b.visitors[i]
		}
	}
	return points
}

// Goal is the conversions of one name.
type Goal struct {
	Name        string
	Conversions int64
	// ConversionRate is nil where there are no clicks.
	ConversionRate *float64
	Revenue        []conversion.Money
}

// Goals returns the first names by their conversions.
func (r *Report) Goals(first int) ([]Goal, error) {
	if err := checkLength(first); err != nil {
		return nil, err
	}
	var goals []Goal
	for name, tally := range r.ByName() {
		goals = append(goals, Goal{name, tally.Conversions(""), tally.Rate("", r.Clicks), tally.Revenue("")})
	}
	slices.SortFunc(goals, func(a, b Goal) int {
		return cmp.Or(cmp.Compare(b.Conversions, a.Conversions), cmp.Compare(a.Name, b.Name))
	})
	return goals[:min(first, len(goals))], nil
}

// ABTest compares the variants by how many of their clicks in the range led to a conversion with
// that name, or with any if it is empty.
func (r *Report) ABTest(name string) abtest.Result {
	converted := map[string]map[uint64]bool{}
	for c := range r.results.converted {
		if name == "" || name == c.name {
			if converted[c.variant] == nil {
				converted[c.variant] = map[uint64]bool{}
			}
			converted[c.variant][c.number] = true
		}
	}
	ids, _ := r.counts.Top(click.Variant, MaxSlices)
	var variants []abtest.Variant
	for _, id := range ids {
		// A conversion may be counted before its click is.
		if clicks := r.counts[click.Variant][id]; id != "" {
			variants = append(variants, abtest.Variant{ID: id, Clicks: clicks, Converted: min(int64(len(converted[id])), clicks)})
		}
	}
	return abtest.Compare(variants)
}
