package mcp

import (
	"cmp"
	"context"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/conversion"
	"hopline/internal/click/stats"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/web/middleware"
)

// longestTimeline has room for a year by the day.
const longestTimeline = 400

type figures struct {
	Clicks      int64    `json:"clicks"`
	Conversions int64    `json:"conversions,omitempty"`
	Revenue     []amount `json:"revenue,omitempty" jsonschema:"Sales less refunds, in each currency."`
}

type amount struct {
	Currency string `json:"currency"`
	Amount   string `json:"amount" jsonschema:"In whole units, such as 49.90."`
}

func figuresOf(clicks int64, tally conversion.Tally) figures {
	return figures{clicks, tally.Conversions(""), sliceutil.Map(tally.Revenue(""), func(m conversion.Money) amount { return amount{m.Currency, m.Decimal()} })}
}

type shownReport struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	figures
	UniqueVisitors int64                   `json:"unique_visitors" jsonschema:"An estimate."`
	BotClicks      int64                   `json:"bot_clicks"`
	Timeline       []shownPoint            `json:"timeline,omitempty"`
	Breakdowns     map[string][]shownSlice `json:"breakdowns,omitempty"`
	TopLinks       []shownTopLink          `json:"top_links,omitempty"`
}

type shownPoint struct {
	Start time.Time `json:"start"`
	figures
}

type shownSlice struct {
	Name string `json:"name"`
	figures
}

type shownTopLink struct {
	ShortURL string `json:"short_url"`
	URL      string `json:"url"`
	Title    string `json:"title,omitempty"`
	figures
}

func (e *endpoint) report(ctx context.Context, caller auth.Caller, in reportInput) (out shownReport, err error) {
	q, zone, err := in.query(e.Now())
	if err != nil {
		return out, err
	}
	report, err := e.count(ctx, caller, in, q)
	if err != nil {
		return out, err
	}
	limit := cmp.Or(in.Limit, usualList)
	if out, err = showReport(report, q.Want, zone, limit); err != nil || !in.TopLinks {
		return out, err
	}
	q.From, q.To = report.From, report.To
	top, err := e.Analytics.TopLinks(ctx, caller, in.Tag, q, limit)
	if err != nil {
		return out, err
	}
	out.TopLinks = sliceutil.Map(top.Links, func(l stats.TopLink) shownTopLink {
		return shownTopLink{l.Link.ShortURL, l.Link.URL, l.Link.Title, figuresOf(l.Clicks, l.Tally)}
	})
	return out, nil
}

// count answers the query for the link, the tag or the workspace.
func (e *endpoint) count(ctx context.Context, caller auth.Caller, in reportInput, q stats.Query) (*stats.Report, error) {
	switch {
	case in.Link != "":
		located, err := e.locate(ctx, caller, auth.ReadStats, in.Link)
		if err != nil {
			return nil, err
		}
		reports, errs := e.Analytics.Links(ctx, caller, []stats.LinkQuery{{ID: located.ID, Query: q}})
		return reports[0], errs[0]
	case in.Tag != "":
		report, err := e.Analytics.Tag(ctx, caller, in.Tag, q)
		if err == nil && report.Clicks == 0 && caller.Has(auth.ReadLinks) {
			err = e.checkTag(ctx, caller, in.Tag)
		}
		return report, err
	default:
		return e.Analytics.Workspace(ctx, caller, q)
	}
}

// checkTag refuses a tag that no link has, since a misspelt one would pass for a campaign without clicks.
func (e *endpoint) checkTag(ctx context.Context, caller auth.Caller, tag string) error {
	used, err := e.Links.TagInUse(ctx, caller, auth.ReadLinks, tag)
	if err == nil && !used {
		return fault.New(fault.NotFound, "No link has the tag %.64q. Check its spelling and capitals, or search for it with find_links.", tag).On("tag")
	}
	return err
}

func showReport(report *stats.Report, want stats.Want, zone *time.Location, limit int) (shownReport, error) {
	out := shownReport{
		From: report.From.In(zone), To: report.To.In(zone), figures: figuresOf(report.Clicks, report.Tally),
		UniqueVisitors: report.UniqueVisitors, BotClicks: report.BotClicks, Breakdowns: map[string][]shownSlice{},
	}
	if want.Timelines != 0 {
		out.Timeline = sliceutil.Map(report.Timeline(want.Timelines), func(p stats.Point) shownPoint {
			return shownPoint{p.Start.In(zone), figuresOf(p.Clicks, p.Tally)}
		})
	}
	if len(out.Timeline) > longestTimeline {
		return out, fault.New(fault.TooComplex, "The timeline would have %d points, and the limit is %d. Choose longer periods or a shorter range.",
			len(out.Timeline), longestTimeline).On("timeline")
	}
	for d := range want.Breakdowns.All {
		slices, err := report.Breakdown(d, limit)
		if err != nil {
			return out, err
		}
		shown := []shownSlice{}
		for _, slice := range slices {
			shown = append(shown, shownSlice{slice.Name, figuresOf(slice.Clicks, slice.Tally)})
		}
		out.Breakdowns[middleware.SnakeCase(d.Describe().Column)] = shown
	}
	return out, nil
}
