package exporter

import (
	"cmp"
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/platform/fault"
)

const defaultDays = 30

var intervals = map[string]stats.Interval{"hour": stats.Hour, "day": stats.Day, "week": stats.Week, "month": stats.Month}

// ExportStats writes clicks by people and their conversions, summed as the query asks. Its To defaults to now, and
// its From to the start of the last 30 days in the time zone, or of the week or month in which they begin.
func (svc *Service) ExportStats(ctx context.Context, caller auth.Caller, w io.Writer, q Query) error {
	r, err := svc.begin(ctx, caller, w, q)
	if err != nil {
		return err
	}
	// Every page of links must have the same range.
	to := cmp.Or(q.To, svc.opts.Now().Add(time.Minute))
	interval, timeline := intervals[cmp.Or(q.By, "day")]
	query := stats.Query{
		From: q.From, To: to, DefaultFrom: defaultFrom(to, cmp.Or(interval, stats.Day), r.zone), TimeZone: r.zone.String(),
		Filter: q.Filter, Want: stats.Want{Conversions: true},
	}
	switch d, isDimension := click.DimensionNamed(q.By); {
	case timeline:
		return r.exportTimeline(ctx, query, interval)
	case isDimension:
		return r.exportBreakdown(ctx, query, d)
	case q.By == "link":
		return r.exportByLink(ctx, query)
	case q.By == "tag":
		return r.exportByTag(ctx, query)
	}
	last := len(dimensionColumns) - 1
	return fault.New(fault.BadRequest, "Statistics cannot be summed by %.40q. Use hour, day, week, month, link, tag, %s or %s.",
		q.By, strings.Join(dimensionColumns[:last], ", "), dimensionColumns[last]).On("by")
}

// defaultFrom goes back to the start of a period, so that the first row has all of its clicks.
// The range's last day is one of the 30, as on the dashboard's charts.
func defaultFrom(to time.Time, interval stats.Interval, zone *time.Location) time.Time {
	year, month, lastDay := to.Truncate(time.Minute).Add(-time.Minute).In(zone).Date()
	firstDate := time.Date(year, month, lastDay-defaultDays+1, 0, 0, 0, 0, time.UTC)
	start, _ := interval.Around(stats.StartOfDate(firstDate, zone), zone)
	return start
}

// figures reports on the export's links, or else on the tag, or if that is empty on the workspace.
func (r *run) figures(ctx context.Context, tag string, query stats.Query) (*stats.Report, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if r.links != nil {
		return r.opts.Analytics.Group(ctx, r.caller, r.links, query)
	}
	return r.opts.Analytics.TagOrWorkspace(ctx, r.caller, tag, query)
}

type exportedPoint struct {
	Start          time.Time `json:"start"`
	Clicks         int64     `json:"clicks"`
	UniqueVisitors *int64    `json:"uniqueVisitors"`
	// Partial says that the period is not over, or that the range has only a part of it.
	Partial bool `json:"partial"`
	earnings
}

func (p exportedPoint) cells() []string {
	return []string{timeCell(p.Start), countCell(&p.Clicks), countCell(p.UniqueVisitors), strconv.FormatBool(p.Partial)}
}

func (r *run) exportTimeline(ctx context.Context, query stats.Query, interval stats.Interval) error {
	out, err := r.newStatsTable(ctx, query, "start", "clicks", "uniqueVisitors", "partial")
	if err != nil {
		return err
	}
	query.Want.Timelines, query.Want.TimelineVisitors = interval, interval
	report, err := r.figures(ctx, r.Tag, query)
	if err != nil {
		return err
	}
	for _, point := range report.Timeline(interval) {
		start, end := interval.Around(point.Start, r.zone)
		partial := start.Before(r.From.Truncate(time.Minute)) || end.After(query.To) || end.After(r.opts.Now())
		if err := out.add(exportedPoint{start, point.Clicks, point.UniqueVisitors, partial, r.earnings(point.Tally, point.Clicks)}); err != nil {
			return err
		}
	}
	return out.finish(nil)
}

type exportedSlice struct {
	Name   string  `json:"name"`
	Clicks int64   `json:"clicks"`
	Share  float64 `json:"share"`
	earnings
}

func (s exportedSlice) cells() []string {
	return []string{s.Name, countCell(&s.Clicks), strconv.FormatFloat(s.Share, 'f', -1, 64)}
}

func (r *run) exportBreakdown(ctx context.Context, query stats.Query, d click.Dimension) error {
	out, err := r.newStatsTable(ctx, query, "name", "clicks", "share")
	if err != nil {
		return err
	}
	query.Want.Breakdowns = d.Set()
	report, err := r.figures(ctx, r.Tag, query)
	if err != nil {
		return err
	}
	breakdown, err := report.Breakdown(d, stats.MaxSlices)
	for _, slice := range breakdown {
		if err := out.add(exportedSlice{slice.Name, slice.Clicks, slice.Share, r.earnings(slice.Tally, slice.Clicks)}); err != nil {
			return err
		}
	}
	return out.finish(err)
}
