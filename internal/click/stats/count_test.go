package stats_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/link"
)

// This file is the plain count that reports are held against. It shares no code with them.

func nameOf(value string, d click.Dimension) string {
	if d >= click.UTMSource {
		return cmp.Or(value, "(none)")
	}
	empty := click.Traits{click.Variant: "(none)", click.Source: "link", click.Site: "(direct)", click.Channel: "direct", click.Domain: "hop.example"}
	return cmp.Or(value, empty[d], "(unknown)")
}

// sites has the site and channel of each referrer that is not a referral under its own name.
var sites = map[string][2]string{
	"(direct)": {"(direct)", "direct"}, "": {"(unknown)", "referral"}, "com.google.android.gm": {"Gmail", "email"},
	"m.facebook.com": {"Facebook", "social"}, "l.facebook.com": {"Facebook", "social"},
}

func labelOf(c click.Click, d click.Dimension) string {
	site := cmp.Or(sites[c.Traits[click.Referrer]], [2]string{c.Traits[click.Referrer], "referral"})
	switch d {
	case click.Site:
		return site[0]
	case click.Channel:
		return cmp.Or(map[string]string{"cpc": "paid", "Email": "email"}[c.Traits[click.UTMMedium]], c.Traits[click.Source], site[1])
	case click.Domain:
		return nameOf(c.Link.Host(), d)
	default:
		return nameOf(c.Traits[d], d)
	}
}

func inRange(t time.Time, q stats.Query) bool {
	return !t.Before(q.From.Truncate(time.Minute)) && t.Before(q.To.Truncate(time.Minute))
}

func passes(c click.Click, f stats.Filter) bool {
	for d, name := range []string{
		f.Referrer, f.Device, f.Browser, f.OperatingSystem, f.Country, f.City, f.Variant, f.Source,
		f.Site, f.Channel, f.Domain, f.UTMSource, f.UTMMedium, f.UTMCampaign, f.UTMTerm, f.UTMContent,
	} {
		if name != "" && !strings.EqualFold(name, labelOf(c, click.Dimension(d))) {
			return false
		}
	}
	return true
}

func matches(c click.Click, q stats.Query) bool {
	return inRange(time.UnixMilli(c.At), q) && passes(c, q.Filter)
}

// label names the bucket of a time by what a clock and calendar in the zone show.
func label(t time.Time, interval stats.Interval, zone *time.Location) string {
	t = t.In(zone)
	switch interval {
	case stats.Minute:
		return t.Format("2006-01-02 15:04 -0700")
	case stats.Hour:
		return t.Format("2006-01-02 15 -0700")
	case stats.Day:
		return t.Format(time.DateOnly)
	case stats.Week:
		return fmt.Sprint(t.ISOWeek())
	default:
		return t.Format("2006-01")
	}
}

func visitorDays(clicks []click.Click) int {
	seen := map[[2]uint64]bool{}
	for _, c := range clicks {
		seen[[2]uint64{uint64(c.At / 86_400_000), c.Visitor}] = true
	}
	return len(seen)
}

func requireNear(t *testing.T, want int, got int64, what ...any) {
	t.Helper()
	require.InDelta(t, want, got, 0.02*float64(want), what...)
}

// requireEqualsCount holds each wanted figure of a report against the clicks.
func requireEqualsCount(t *testing.T, clicks []click.Click, q stats.Query, r *stats.Report) {
	t.Helper()
	var people []click.Click
	var bots int64
	for _, c := range clicks {
		if matches(c, q) && c.Bot {
			bots++
		} else if matches(c, q) {
			people = append(people, c)
		}
	}
	require.EqualValues(t, len(people), r.Clicks, "clicks of %+v", q)
	require.Equal(t, bots, r.BotClicks, "bot clicks of %+v", q)
	if q.Want.Visitors {
		requireNear(t, visitorDays(people), r.UniqueVisitors, "visitors of %+v", q)
	}
	if q.Want.ClickedLinks {
		require.Equal(t, clickedLinks(clicks, q), r.ClickedLinks, "clicked links of %+v", q)
	}
	requireBreakdowns(t, people, q, r)
	for interval := stats.Minute; interval <= stats.Month; interval <<= 1 {
		if q.Want.Timelines&interval != 0 {
			requireTimeline(t, people, q, interval, r.Timeline(interval))
		}
	}
}

func clickedLinks(clicks []click.Click, q stats.Query) (clicked int64) {
	firsts := map[link.ID]click.Click{}
	for _, c := range clicks {
		if first, known := firsts[c.Link]; !c.Bot && (!known || c.At < first.At) {
			firsts[c.Link] = c
		}
	}
	for _, first := range firsts {
		if matches(first, q) {
			clicked++
		}
	}
	return clicked
}

func requireBreakdowns(t *testing.T, people []click.Click, q stats.Query, r *stats.Report) {
	t.Helper()
	for d := range q.Want.Breakdowns.All {
		want, got := map[string]int64{}, map[string]int64{}
		for _, c := range people {
			want[labelOf(c, d)]++
		}
		all, err := r.Breakdown(d, stats.MaxSlices)
		require.NoError(t, err)
		for _, s := range all {
			if s.Clicks > 0 || len(s.ByName()) == 0 { // One with only conversions is checked with those.
				got[s.Name] = s.Clicks
			}
		}
		if d == click.Source {
			require.Equal(t, want["qr"], r.Scans, "scans of %+v", q)
		}
		require.Equal(t, want, got, "dimension %d of %+v", d, q)
		require.True(t, slices.IsSortedFunc(all, func(a, b stats.Slice) int { return cmp.Compare(b.Clicks, a.Clicks) }))
	}
}

func requireTimeline(t *testing.T, people []click.Click, q stats.Query, interval stats.Interval, points []stats.Point) {
	t.Helper()
	zone, err := time.LoadLocation(q.TimeZone)
	require.NoError(t, err)
	byLabel := map[string][]click.Click{}
	for _, c := range people {
		name := label(time.UnixMilli(c.At), interval, zone)
		byLabel[name] = append(byLabel[name], c)
	}
	from, to := q.From.Truncate(time.Minute), q.To.Truncate(time.Minute)
	if from.Equal(to) {
		require.Empty(t, points)
		return
	}
	require.Equal(t, label(from, interval, zone), label(points[0].Start, interval, zone), "first bucket of %+v", q)
	require.Equal(t, label(to.Add(-time.Second), interval, zone), label(points[len(points)-1].Start, interval, zone), "last bucket of %+v", q)
	for i, p := range points {
		name, before := label(p.Start, interval, zone), label(p.Start.Add(-time.Second), interval, zone)
		require.NotEqual(t, name, before, "%s starts no bucket", p.Start)
		if i > 0 {
			require.Equal(t, label(points[i-1].Start, interval, zone), before, "a bucket is missing before %s", p.Start)
		}
		require.EqualValues(t, len(byLabel[name]), p.Clicks, "clicks at %s of %+v", name, q)
		if q.Want.TimelineVisitors&interval != 0 && interval != stats.Minute {
			requireNear(t, visitorDays(byLabel[name]), *p.UniqueVisitors, "visitors at %s of %+v", name, q)
		} else {
			require.Nil(t, p.UniqueVisitors)
		}
	}
}
