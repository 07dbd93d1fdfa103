package mcp

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/web/middleware"
)

const usualDays = 30

type (
	interval  string
	dimension string
)

var intervals = map[interval]stats.Interval{"hour": stats.Hour, "day": stats.Day, "week": stats.Week, "month": stats.Month}

func dimensions() (names []string) {
	for d := range click.Dimensions {
		names = append(names, middleware.SnakeCase(d.Describe().Column))
	}
	return names
}

type reportInput struct {
	Link       string            `json:"link,omitempty"       jsonschema:"One link's short URL, or its code if it is on the default domain."`
	Tag        string            `json:"tag,omitempty"        jsonschema:"In place of link: all links with this tag."`
	From       string            `json:"from,omitempty"       jsonschema:"The first day, such as 2030-01-01, or a time with its offset. By default the range has 30 days. For all time, give 2000-01-01."`
	To         string            `json:"to,omitempty"         jsonschema:"The last day, which is included, or a time, which is not. Now by default."`
	TimeZone   string            `json:"time_zone,omitempty"  jsonschema:"The IANA zone in which days are meant, such as Europe/Paris. UTC by default."`
	Filter     map[string]string `json:"filter,omitempty"     jsonschema:"Counts only the clicks that have these values. Its keys are the names in breakdowns, and its values are as a breakdown gives them, such as DE for country."`
	Timeline   interval          `json:"timeline,omitempty"   jsonschema:"Adds the figures of each such period."`
	Breakdowns []dimension       `json:"breakdowns,omitempty" jsonschema:"Adds the figures of the most frequent values of each."`
	TopLinks   bool              `json:"top_links,omitempty"  jsonschema:"Adds the most clicked links of the tag or the workspace."`
	Limit      int               `json:"limit,omitempty"      jsonschema:"The length of each breakdown and of the top links: 10 by default, and at most 50."`
}

// query checks the arguments, and returns the query with its time zone.
func (in reportInput) query(now time.Time) (stats.Query, *time.Location, error) {
	q := stats.Query{TimeZone: cmp.Or(in.TimeZone, "UTC"), Want: stats.Want{Visitors: true, Conversions: true, Timelines: intervals[in.Timeline]}}
	zone, unknown := stats.ParseZone(q.TimeZone)
	if unknown != nil {
		return q, nil, unknown.On("timeZone")
	}
	var fromErr, toErr error
	q.From, fromErr = parseBound("from", in.From, 0, zone)
	q.To, toErr = parseBound("to", in.To, 1, zone)
	year, month, day := cmp.Or(q.To, now.Add(1)).Add(-1).In(zone).Date()
	q.From = cmp.Or(q.From, stats.StartOfDate(time.Date(year, month, day+1-usualDays, 0, 0, 0, 0, time.UTC), zone))

	err := errors.Join(fromErr, toErr, checkLength("limit", in.Limit))
	if in.Link != "" && (in.Tag != "" || in.TopLinks) {
		err = errors.Join(err, link.Invalid("link", "A report on one link has no tag and no top links. Leave out the link, or those."))
	}
	for _, name := range in.Breakdowns {
		d, _ := click.DimensionNamed(string(name)) // The schema allows no other name.
		q.Want.Breakdowns |= d.Set()
	}
	for name, label := range in.Filter {
		d, known := click.DimensionNamed(name)
		if !known {
			return q, nil, link.Invalid("filter", "Clicks have no %.40q. Use one of %s.", name, strings.Join(dimensions(), ", "))
		}
		*(*click.Labels)(&q.Filter).In(d) = label
	}
	return q, zone, err
}

// parseBound reads one end of a range. A date stands for the start of the day so many days later.
func parseBound(field, text string, daysLater int, zone *time.Location) (time.Time, error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil && day.Year() > 1 {
		return stats.StartOfDate(day.AddDate(0, 0, daysLater), zone), nil
	}
	t, err := parseTime(field, text)
	if err != nil {
		err = link.Invalid(field, "%.40q is neither a date such as 2030-01-31 nor a time such as 2030-01-31T09:00:00Z.", text)
	}
	return t, err
}
