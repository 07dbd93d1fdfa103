package stats

import (
	"slices"
	"strings"
	"time"

	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/visitor"
)

// Query says which clicks to report on, and what to work out.
type Query struct {
	// From is inclusive and To exclusive. Both are floored to the minute.
	// A zero From means DefaultFrom, and a zero To the end of the current minute.
	From, To, DefaultFrom time.Time
	// TimeZone is an IANA name. It decides where the buckets of a timeline begin.
	TimeZone string
	// Earlier, unless it is empty, asks for the period that the range is compared with, in its place.
	Earlier Earlier
	Filter  Filter
	Want    Want
}

// Filter takes the labels that breakdowns give, in any case. An empty field matches every click.
type Filter click.Labels

// Want says what to compute besides clicks and bot clicks. The rest of the [Report] stays zero.
type Want struct {
	Breakdowns             click.DimensionSet
	Visitors, ClickedLinks bool
	// Conversions adds them to the totals, the timelines and the breakdowns. NoRevenue leaves out their amounts.
	Conversions, NoRevenue bool
	// ABTest is what [Report.ABTest] needs.
	ABTest bool
	// Timelines are the intervals to return a timeline for, and TimelineVisitors those that also count visitors.
	Timelines, TimelineVisitors Intervals
}

// bounds returns the range in Unix milliseconds.
func (q Query) bounds(now time.Time, zone *time.Location) (from, to int64, err error) {
	if !q.From.IsZero() && !q.To.IsZero() && q.From.After(q.To) {
		return 0, 0, fault.New(fault.BadRequest, "The range starts after it ends. Swap its start and its end.").On("from")
	}
	if q.From.IsZero() {
		q.From = q.DefaultFrom
	}
	if q.To.IsZero() {
		q.To = now.Add(time.Minute)
	}
	from, to = ledger.Floor(q.From.UnixMilli(), ledger.Minute), ledger.Floor(q.To.UnixMilli(), ledger.Minute)
	if from = min(from, to); q.Earlier != "" {
		start, end := q.Earlier.of(time.UnixMilli(from).In(zone), time.UnixMilli(to).In(zone), now)
		from, to = start.UnixMilli(), end.UnixMilli()
	}
	return from, to, nil
}

// condition is one field of a filter.
type condition struct {
	dimension click.Dimension
	value     string
}

type conditions []condition

func (f Filter) conditions(labeller click.Labeller) (conditions, error) {
	var all conditions
	for d := range click.Dimensions {
		switch label := *(*click.Labels)(&f).In(d); {
		case label == "":
		case label == click.Other:
			return nil, fault.New(fault.BadRequest, "%q stands for many values and cannot be filtered on. Ask for a longer breakdown and pick one.", label)
		case d == click.Channel && !visitor.IsChannel(labeller.Value(d, label)):
			return nil, fault.New(fault.BadRequest, "%.40q is not a channel. Use paid, email, sms, social, search, qr, referral or direct.", label)
		default:
			all = append(all, condition{d, labeller.Value(d, label)})
		}
	}
	return all, nil
}

func (all conditions) match(traits *click.Traits) bool {
	return !slices.ContainsFunc(all, func(one condition) bool { return !strings.EqualFold(traits[one.dimension], one.value) })
}

// Matcher returns the filter as a test of a single click's or conversion's labels.
func (a *Analytics) Matcher(f Filter) (func(*click.Labels) bool, error) {
	all, err := f.conditions(a.labeller)
	return func(labels *click.Labels) bool {
		var traits click.Traits
		for _, one := range all {
			traits[one.dimension] = a.labeller.Value(one.dimension, *labels.In(one.dimension))
		}
		return all.match(&traits)
	}, err
}

// where returns the conditions as they are tested on packed clicks.
func (all conditions) where() []click.Condition {
	return sliceutil.Map(all, func(one condition) click.Condition {
		return click.Condition{Column: one.dimension.Column(), Matches: func(value string) bool { return strings.EqualFold(value, one.value) }}
	})
}

// values returns what a block must have for any of its clicks to match.
func (all conditions) values() []ledger.Value {
	return sliceutil.Map(all, func(one condition) ledger.Value { return ledger.ValueOf(one.dimension, one.value) })
}
