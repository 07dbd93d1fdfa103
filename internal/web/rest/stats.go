package rest

import (
	"math"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/platform/sliceutil"
)

const usualSlices = 10

// report reads the range from the two parameters named, and answers for the request's link.
// A handler reads its other parameters first.
func (a *api) report(r *request, fromName, toName string, want stats.Want) (*stats.Report, *time.Location, error) {
	q, zone, err := a.linkQuery(r, fromName, toName, want)
	if err != nil {
		return nil, nil, err
	}
	reports, errs := a.Analytics.Links(r.Context(), r.caller, []stats.LinkQuery{q})
	return reports[0], zone, errs[0]
}

func (a *api) linkQuery(r *request, fromName, toName string, want stats.Want) (stats.LinkQuery, *time.Location, error) {
	zoneName, zone := r.query.zone()
	q := stats.Query{TimeZone: zoneName, Want: want}
	q.From, q.To = r.query.period(fromName, toName, zone)
	found, err := a.locate(r, auth.ReadStats)
	return stats.LinkQuery{ID: found.ID, Created: found.CreatedAt, Query: q}, zone, err
}

// breakdown is report for the routes that count clicks by one dimension.
func (a *api) breakdown(r *request, by click.Dimension, limit int, visitors bool) (*stats.Report, []stats.Slice, error) {
	report, _, err := a.report(r, "start_date", "end_date", stats.Want{Breakdowns: by.Set(), Visitors: visitors})
	if err != nil {
		return nil, nil, err
	}
	slices, err := report.Breakdown(by, limit)
	return report, slices, err
}

func (a *api) summary(r *request) (reply, error) {
	report, slices, err := a.breakdown(r, click.Country, r.query.limit(usualSlices, stats.MaxSlices), true)
	if err != nil {
		return reply{}, err
	}
	type country struct {
		Country string `json:"country"`
		Clicks  int64  `json:"clicks"`
	}
	countries := sliceutil.Map(slices, func(slice stats.Slice) country { return country{slice.Name, slice.Clicks} })
	return ok(struct {
		TotalClicks    int64     `json:"total_clicks"`
		UniqueVisitors int64     `json:"unique_visitors"`
		TopCountries   []country `json:"top_countries"`
	}{report.Clicks, report.UniqueVisitors, countries}), nil
}

func (a *api) timeline(r *request) (reply, error) {
	report, zone, err := a.report(r, "start_date", "end_date", stats.Want{Timelines: stats.Day})
	if err != nil {
		return reply{}, err
	}
	type day struct {
		Date   string `json:"date"`
		Clicks int64  `json:"clicks"`
	}
	days := []day{}
	for _, p := range report.Timeline(stats.Day) {
		days = append(days, day{p.Start.In(zone).Format(time.DateOnly), p.Clicks})
	}
	return ok(map[string]any{"data": days}), nil
}

func (a *api) referrers(r *request) (reply, error) {
	_, slices, err := a.breakdown(r, click.Referrer, r.query.limit(usualSlices, stats.MaxSlices), false)
	type referrer struct {
		Referrer string `json:"referrer"`
		Clicks   int64  `json:"clicks"`
	}
	referrers := sliceutil.Map(slices, func(slice stats.Slice) referrer { return referrer{slice.Name, slice.Clicks} })
	return ok(map[string]any{"data": referrers}), err
}

func (a *api) devices(r *request) (reply, error) {
	_, slices, err := a.breakdown(r, click.Device, stats.MaxSlices, false)
	percent := map[string]float64{"desktop": 0, "mobile": 0, "tablet": 0, "unknown": 0}
	for _, slice := range slices {
		name := slice.Name
		if name == click.Unknown {
			name = "unknown"
		}
		percent[name] = math.Round(slice.Share*10_000) / 100
	}
	return ok(percent), err
}
