package stats

import (
	"time"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/platform/fault"
)

// MaxSlices is the longest breakdown.
const MaxSlices = 250

// Report holds the statistics that a [Query] asked for. They are computed in one pass, so they agree.
// It is safe for concurrent use.
type Report struct {
	// AsOf is a time up to which every click is counted, except those of a server that cannot reach MongoDB.
	AsOf time.Time
	// ClickedLinks counts the links whose first click by a person is in the range and matches the filter.
	Clicks, BotClicks, ClickedLinks, UniqueVisitors int64
	// Scans is how many of Clicks came from a QR code. It is worked out with the breakdowns.
	Scans int64

	timelines map[Interval]*buckets
	counts    *ledger.Counts
}

// Point is one bucket of a timeline.
type Point struct {
	Start  time.Time
	Clicks int64
	// UniqueVisitors is nil in a timeline by the minute, and where it was not asked for.
	UniqueVisitors *int64
}

// Timeline returns every bucket in the range.
func (r *Report) Timeline(interval Interval) []Point {
	b := r.timelines[interval]
	if b == nil {
		return nil
	}
	points := make([]Point, len(b.starts))
	for i, start := range b.starts {
		points[i] = Point{Start: time.UnixMilli(start).UTC(), Clicks: b.clicks[i]}
		if b.countsVisitors() {
			points[i].UniqueVisitors = &b.visitors[i]
		}
	}
	return points
}

// Slice is one value of a breakdown.
type Slice struct {
	Name   string
	Clicks int64
	Share  float64
}

// Breakdown returns the first values by clicks, then one slice for all the rest, if there are any.
func (r *Report) Breakdown(d click.Dimension, first int) ([]Slice, error) {
	if first < 1 || first > MaxSlices {
		return nil, fault.New(fault.BadRequest, "A breakdown has 1 to %d slices, not %d.", MaxSlices, first).On("first")
	}
	if r.counts == nil {
		return nil, nil
	}
	values, rest := r.counts.Top(d, first)
	slices := make([]Slice, 0, len(values)+1)
	add := func(name string, clicks int64) {
		slices = append(slices, Slice{Name: name, Clicks: clicks, Share: float64(clicks) / float64(r.Clicks)})
	}
	for _, value := range values {
		add(d.Label(value), r.counts[d][value])
	}
	if rest > 0 {
		add(ledger.Other, rest)
	}
	return slices, nil
}
