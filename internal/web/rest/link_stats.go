package rest

import (
	"cmp"
	"time"

	"hopline/internal/click"
	"hopline/internal/click/abtest"
	"hopline/internal/click/conversion"
	"hopline/internal/click/stats"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/web/middleware"
)

var intervals = map[string]stats.Interval{
	"minute": stats.Minute, "hour": stats.Hour, "day": stats.Day, "week": stats.Week, "month": stats.Month,
}

// statsRequest is what a request for statistics wants shown.
type statsRequest struct {
	interval   stats.Interval
	breakdowns click.DimensionSet
	limit      int
	// conversion is the name of the conversions to count, or empty for all.
	conversion string
	// earlier is the period to compare with, or empty.
	earlier stats.Earlier
	abTest  bool
}

type statsBody struct {
	From           time.Time   `json:"from"`
	To             time.Time   `json:"to"`
	Clicks         []pointBody `json:"clicks"`
	TotalClicks    int64       `json:"total_clicks"`
	BotClicks      int64       `json:"bot_clicks"`
	UniqueVisitors int64       `json:"unique_visitors_approx"`
	AsOf           time.Time   `json:"as_of"`
	earnings
	Breakdowns map[string][]sliceBody `json:"breakdowns,omitempty"`
	ABTest     *abTestBody            `json:"ab_test,omitempty"`
	Comparison *statsBody             `json:"comparison,omitempty"`
}

type earnings struct {
	Conversions    int64              `json:"conversions"`
	ConversionRate *float64           `json:"conversion_rate"`
	Revenue        []conversion.Money `json:"revenue"`
}

type pointBody struct {
	Start  time.Time `json:"start"`
	Clicks int64     `json:"clicks"`
	earnings
}

type sliceBody struct {
	Name   string `json:"name"`
	Clicks int64  `json:"clicks"`
	earnings
}

type abTestBody struct {
	Winner   *string   `json:"winner"`
	Verdict  string    `json:"verdict"`
	Variants []armBody `json:"variants"`
}

type armBody struct {
	ID        string  `json:"id"`
	Clicks    int64   `json:"clicks"`
	Converted int64   `json:"converted"`
	Rate      float64 `json:"rate"`
	Low       float64 `json:"low"`
	High      float64 `json:"high"`
}

func readStatsRequest(q *query) statsRequest {
	granularity := cmp.Or(choose(&q.input, "granularity", q.text("granularity"), "minute", "hour", "day", "week", "month"), "day")
	return statsRequest{
		interval: intervals[granularity], breakdowns: q.dimensions("breakdown"), limit: q.limit(usualSlices, stats.MaxSlices),
		conversion: q.text("conversion"), earlier: choose(&q.input, "compare", q.text("compare"), stats.PeriodBefore, stats.YearBefore),
	}
}

func (s statsRequest) want() stats.Want {
	return stats.Want{Visitors: true, Timelines: s.interval, Breakdowns: s.breakdowns, Conversions: true, ABTest: s.abTest}
}

func (a *api) linkStats(r *request) (reply, error) {
	shown, filter := readStatsRequest(r.query), r.query.clickFilter()
	shown.abTest = shown.breakdowns.Has(click.Variant)
	q, _, err := a.linkQuery(r, "from", "to", shown.want())
	if err != nil {
		return reply{}, err
	}
	q.Query.Filter = filter
	queries := []stats.LinkQuery{q}
	if q.Query.Earlier = shown.earlier; shown.earlier != "" {
		queries = append(queries, q)
	}
	reports, errs := a.Analytics.Links(r.Context(), r.caller, queries)
	if err := cmp.Or(errs...); err != nil {
		return reply{}, err
	}
	body, err := shown.show(reports[0])
	if err == nil && shown.earlier != "" {
		body.Comparison, err = shown.show(reports[1])
	}
	return ok(body), err
}

func (s statsRequest) earnings(tally conversion.Tally, clicks int64) earnings {
	return earnings{tally.Conversions(s.conversion), tally.Rate(s.conversion, clicks), tally.Revenue(s.conversion)}
}

func (s statsRequest) show(report *stats.Report) (*statsBody, error) {
	body := &statsBody{
		From: report.From, To: report.To, Clicks: []pointBody{}, TotalClicks: report.Clicks, BotClicks: report.BotClicks, UniqueVisitors: report.UniqueVisitors,
		AsOf: report.AsOf.UTC(), earnings: s.earnings(report.Tally, report.Clicks), Breakdowns: map[string][]sliceBody{},
	}
	for _, p := range report.Timeline(s.interval) {
		body.Clicks = append(body.Clicks, pointBody{p.Start, p.Clicks, s.earnings(p.Tally, p.Clicks)})
	}
	for d := range s.breakdowns.All {
		all, err := report.Breakdown(d, s.limit)
		if err != nil {
			return nil, err
		}
		body.Breakdowns[middleware.SnakeCase(d.Describe().Column)] = sliceutil.Map(all, func(slice stats.Slice) sliceBody {
			return sliceBody{slice.Name, slice.Clicks, s.earnings(slice.Tally, slice.Clicks)}
		})
	}
	if s.abTest {
		test := report.ABTest(s.conversion)
		body.ABTest = &abTestBody{ptr.OrNil(test.Winner), test.Verdict, sliceutil.Map(test.Variants, func(v abtest.Variant) armBody {
			return armBody{v.ID, v.Clicks, v.Converted, v.Rate(), v.Low(), v.High()}
		})}
	}
	return body, nil
}
