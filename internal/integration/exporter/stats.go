package exporter

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

// StatsExport asks for a link's figures, a tag's, or with neither the whole workspace's.
type StatsExport struct {
	Format Format
	Link   *link.ID
	Tag    string
	// From is inclusive and To exclusive. To defaults to now, and From to the start of the last 30 days
	// in the time zone, or of the week or month in which they begin.
	From, To time.Time
	// TimeZone is an IANA name, and says where periods are cut. Empty means UTC.
	TimeZone string
	// By says what a row is: a period such as "day", the default, a "link", or a dimension such as "country".
	By string
}

const defaultDays = 30

var intervals = map[string]stats.Interval{"hour": stats.Hour, "day": stats.Day, "week": stats.Week, "month": stats.Month}

// ExportStats writes clicks by people, summed as the export asks.
func (svc *Service) ExportStats(ctx context.Context, caller auth.Caller, w io.Writer, q StatsExport) error {
	if err := svc.checkSubject(ctx, caller, q.Link, q.Tag); err != nil {
		return err
	}
	zone, err := exportZone(q.TimeZone)
	if err != nil {
		return err
	}
	w = svc.opts.Recheck.Writer(ctx, caller, svc.opts.Now, w)
	// Every page of links must have the same range.
	to := cmp.Or(q.To, svc.opts.Now().Add(time.Minute))
	interval, timeline := intervals[cmp.Or(q.By, "day")]
	query := stats.Query{From: q.From, To: to, DefaultFrom: defaultFrom(to, cmp.Or(interval, stats.Day), zone), TimeZone: zone.String()}
	if timeline {
		return svc.exportTimeline(ctx, caller, w, q, query, interval)
	}
	if d := slices.Index(dimensionColumns, q.By); d >= 0 {
		return svc.exportBreakdown(ctx, caller, w, q, query, click.Dimension(d))
	}
	if q.By == "link" {
		return svc.exportByLink(ctx, caller, w, q, query)
	}
	last := len(dimensionColumns) - 1
	return fault.New(fault.BadRequest, "Statistics cannot be summed by %.40q. Use hour, day, week, month, link, %s or %s.",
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

func (svc *Service) figures(ctx context.Context, caller auth.Caller, q StatsExport, query stats.Query) (*stats.Report, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch {
	case q.Link != nil:
		if _, err := svc.oneLink(ctx, caller, *q.Link); err != nil {
			return nil, err
		}
		reports, errs := svc.opts.Analytics.Links(ctx, caller, []stats.LinkQuery{{ID: *q.Link, Query: query}})
		return reports[0], errs[0]
	case q.Tag != "":
		return svc.opts.Analytics.Tag(ctx, caller, q.Tag, query)
	default:
		return svc.opts.Analytics.Workspace(ctx, caller, query)
	}
}

// oneLink keeps a mistyped id from giving a file of zeros.
func (svc *Service) oneLink(ctx context.Context, caller auth.Caller, id link.ID) (*link.Link, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	found, err := svc.opts.Links.FindLiveLinks(ctx, caller.Workspace, []link.ID{id})
	if err == nil && found[id] == nil {
		return nil, fault.New(fault.NotFound, "The workspace has no link with this id.").On("linkId")
	}
	return found[id], err
}

type exportedPoint struct {
	Start          time.Time `json:"start"`
	Clicks         int64     `json:"clicks"`
	UniqueVisitors *int64    `json:"uniqueVisitors"`
	// Partial says that the period is not over, or that the range has only a part of it.
	Partial bool `json:"partial"`
}

func (p exportedPoint) cells() []string {
	return []string{timeCell(p.Start), countCell(&p.Clicks), countCell(p.UniqueVisitors), strconv.FormatBool(p.Partial)}
}

func (svc *Service) exportTimeline(ctx context.Context, caller auth.Caller, w io.Writer, q StatsExport, query stats.Query, interval stats.Interval) error {
	out, err := newTable(w, q.Format, []string{"start", "clicks", "uniqueVisitors", "partial"})
	if err != nil {
		return err
	}
	query.Want = stats.Want{Timelines: interval, TimelineVisitors: interval}
	report, err := svc.figures(ctx, caller, q, query)
	if err != nil {
		return err
	}
	zone, _ := stats.Zone(query.TimeZone) // The query has checked the name.
	for _, point := range report.Timeline(interval) {
		start, end := interval.Around(point.Start, zone)
		partial := start.Before(q.From.Truncate(time.Minute)) || end.After(query.To) || end.After(svc.opts.Now())
		if err := out.add(exportedPoint{start, point.Clicks, point.UniqueVisitors, partial}); err != nil {
			return err
		}
	}
	return out.finish(nil)
}

type exportedSlice struct {
	Name   string  `json:"name"`
	Clicks int64   `json:"clicks"`
	Share  float64 `json:"share"`
}

func (s exportedSlice) cells() []string {
	return []string{s.Name, countCell(&s.Clicks), strconv.FormatFloat(s.Share, 'f', -1, 64)}
}

func (svc *Service) exportBreakdown(ctx context.Context, caller auth.Caller, w io.Writer, q StatsExport, query stats.Query, d click.Dimension) error {
	out, err := newTable(w, q.Format, []string{"name", "clicks", "share"})
	if err != nil {
		return err
	}
	query.Want.Breakdowns = true
	report, err := svc.figures(ctx, caller, q, query)
	if err != nil {
		return err
	}
	breakdown, err := report.Breakdown(d, stats.MaxSlices)
	for _, slice := range breakdown {
		if err := out.add(exportedSlice(slice)); err != nil {
			return err
		}
	}
	return out.finish(err)
}

type exportedTotals struct {
	LinkID         string `json:"linkId"`
	ShortURL       string `json:"shortUrl"`
	URL            string `json:"url"`
	ExternalID     string `json:"externalId"`
	Clicks         int64  `json:"clicks"`
	BotClicks      int64  `json:"botClicks"`
	UniqueVisitors int64  `json:"uniqueVisitors"`
}

func (e exportedTotals) cells() []string {
	return []string{e.LinkID, e.ShortURL, e.URL, e.ExternalID, countCell(&e.Clicks), countCell(&e.BotClicks), countCell(&e.UniqueVisitors)}
}

func (svc *Service) exportByLink(ctx context.Context, caller auth.Caller, w io.Writer, q StatsExport, query stats.Query) error {
	out, err := newTable(w, q.Format, []string{"linkId", "shortUrl", "url", "externalId", "clicks", "botClicks", "uniqueVisitors"})
	if err = cmp.Or(caller.Require(auth.ReadLinks), err); err != nil {
		return err
	}
	query.Want.Visitors = true
	if q.Link != nil {
		l, err := svc.oneLink(ctx, caller, *q.Link)
		if err != nil {
			return err
		}
		return out.finish(svc.addTotals(ctx, caller, out, []*link.Link{l}, query))
	}
	return out.finish(search.New(svc.opts.Links).Each(ctx, caller, search.Filter{Tag: q.Tag}, func(links []*link.Link) error {
		for page := range slices.Chunk(links, paging.MaxSize) {
			if err := svc.addTotals(ctx, caller, out, page, query); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (svc *Service) addTotals(ctx context.Context, caller auth.Caller, out *table, links []*link.Link, query stats.Query) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	queries := make([]stats.LinkQuery, len(links))
	for i, l := range links {
		queries[i] = stats.LinkQuery{ID: l.ID, Query: query}
	}
	reports, errs := svc.opts.Analytics.Links(ctx, caller, queries)
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for i, l := range links {
		r := reports[i]
		if err := out.add(exportedTotals{l.ID.Public(), l.ShortURL, l.URL, l.ExternalID, r.Clicks, r.BotClicks, r.UniqueVisitors}); err != nil {
			return err
		}
	}
	return nil
}
