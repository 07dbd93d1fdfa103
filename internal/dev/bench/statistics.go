package main

import (
	"context"
	"reflect"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/harness"
	"hopline/internal/dev/oldledger"
)

// figures is what the dashboard asks for at first, with the breakdowns of its other tabs for referrers, places and devices.
const figures = `fragment Figures on Stats {
  clicks botClicks scans uniqueVisitors conversions conversionRate revenue { ...M } goals { name conversions } abTest { verdict }
  timeline { start clicks uniqueVisitors conversions revenue { ...M } } referrers { ...S } devices { ...S } browsers { ...S }
  operatingSystems { ...S } countries { ...S } cities { ...S } sources { ...S } variants { ...S }
  channels: breakdown(dimension: CHANNEL) { ...S } campaigns: breakdown(dimension: UTM_CAMPAIGN) { ...S } domains: breakdown(dimension: DOMAIN) { ...S }
} fragment S on Slice { name clicks share conversions conversionRate revenue { ...M } } fragment M on Money { currency amount }`

const dashboardQuery = `query($code: String, $from: DateTime, $zone: String!, $filter: ClickFilter) {
  link(code: $code) { stats(from: $from, timeZone: $zone, filter: $filter) { ...Figures } }
}` + figures

// twoFilters matches about one made-up click in twelve.
var twoFilters = object{"country": "C0", "device": "mobile"}

type linkStats struct {
	Stats struct {
		Clicks, Conversions int
		Timeline            []struct{ Clicks int }
	}
}

func statistics(ctx context.Context, r *testbed) {
	s := r.startServer(ctx)
	named := s.createLinks(ctx, 3, plainInput)
	others := s.createLinks(ctx, 100, plainInput)
	campaign := s.createLinks(ctx, 100, plainInput)
	clicks := map[string]int{named[0].code: 10 * r.million, named[1].code: 10_000, named[2].code: r.million}
	seeder, reference := newClickSeeder(s), r.startDuckDB(ctx)
	r.migration(ctx, s, named[0], others, func() { seeder.add(ctx, named[:1], clicks[named[0].code], 90, reference.add) })
	r.restart(ctx, s, func() {
		seeder.merge = true
		seeder.add(ctx, named[1:2], clicks[named[1].code], 90, nil)
		seeder.addUTM() // The first release's clicks have none, and so nor have those that they are compared with.
		seeder.add(ctx, named[2:], clicks[named[2].code], 90, nil)
		seeder.add(ctx, campaign, 8000, 30, nil)
	})

	from := time.Now().AddDate(0, 0, -91)
	var out struct{ Link linkStats }
	for _, zone := range []string{"UTC", "Asia/Kathmandu"} {
		var times [2][]time.Duration
		for range 21 {
			for i, l := range named[:2] {
				took := s.call(ctx, dashboardQuery, object{"code": l.code, "from": from, "zone": zone}, &out)
				require(out.Link.Stats.Clicks == clicks[l.code], "the dashboard shows %d clicks of %d", out.Link.Stats.Clicks, clicks[l.code])
				times[i] = append(times[i], took)
			}
		}
		large, small := median(times[0]), median(times[1])
		r.results.add("Dashboard, 10M clicks over 90 days, in "+zone, "under 50 ms; at most 3 times that for 10,000", large < 50*time.Millisecond && large <= 3*small,
			"%s; %.1f times %s", ms(large), large.Seconds()/small.Seconds(), ms(small))
	}

	filtered := func(l shortLink, filter object) time.Duration {
		return s.timeCalls(ctx, 7, dashboardQuery, object{"code": l.code, "from": from, "zone": "UTC", "filter": filter}, &out)
	}
	took := filtered(named[2], twoFilters)
	r.results.add("The same with two filters, 1M clicks in a trickle", "under 500 ms", took < 500*time.Millisecond, "%s (%d clicks match)", ms(took), out.Link.Stats.Clicks)
	matches, theirs := reference.dashboard(ctx)
	took = filtered(named[0], twoFilters)
	require(out.Link.Stats.Clicks == matches, "%d clicks match the filters, and %d in DuckDB", out.Link.Stats.Clicks, matches)
	r.results.add("The same on 10M clicks", "under 1 s", took < time.Second, "%s beside DuckDB's %s (%d clicks match)", ms(took), ms(theirs), matches)
	harness.Progress("    with a value that no click has: %s", ms(filtered(named[0], object{"city": "Nowhere"})))
	r.timelines(ctx, s)

	seeder.convert(ctx, named[2], r.million/10, 90)
	took = filtered(named[2], nil)
	require(out.Link.Stats.Conversions == r.million/10, "the dashboard shows %d conversions", out.Link.Stats.Conversions)
	r.results.add("Dashboard, 1M clicks with 100,000 conversions", "under 1 s", took < time.Second, "%s", ms(took))

	r.restart(ctx, s, func() { seeder.add(ctx, named[:1], 40*r.million, 90, nil) })
	check(s.db.Client().Database("admin").RunCommand(ctx, bson.M{"fsync": 1}).Err()) // MongoDB is still writing them out.
	first := s.call(ctx, dashboardQuery, object{"code": named[0].code, "from": from, "zone": "UTC", "filter": twoFilters}, &out)
	took = filtered(named[0], twoFilters)
	r.results.add("Dashboard with two filters, 50M clicks", "answers", out.Link.Stats.Clicks > 4*matches,
		"%s, and %s the first time (%d clicks match)", ms(took), ms(first), out.Link.Stats.Clicks)
}

// migration stores the clicks on a link as the first release did, and then times their way into today's
// format. Meanwhile the link's latest week must keep its figures, and visits to other links must be counted.
func (r *testbed) migration(ctx context.Context, s *server, old shortLink, others []shortLink, seed func()) {
	visited := load{paths: pathsOf(others), length: time.Minute, once: true}
	var began time.Time
	r.restart(ctx, s, func() {
		seed()
		check(oldledger.Rewind(ctx, s.db))
		began = time.Now()
	})
	ready, slowest := time.Since(began), time.Duration(0)
	week := object{"code": old.code, "from": time.Now().AddDate(0, 0, -7), "zone": "UTC", "filter": twoFilters}
	var first any
	s.call(ctx, dashboardQuery, week, &first)
	checks := 0
	for ; s.merging(ctx); checks++ {
		slowest = max(slowest, s.countClicks(ctx, func() wrkResult { return r.wrk(ctx, s.url(), visited) }).catchUp)
		var latest any
		s.call(ctx, dashboardQuery, week, &latest)
		require(reflect.DeepEqual(first, latest), "the figures changed from %v to %v", first, latest)
	}
	r.results.add("Migrating the first release's 10M clicks", "figures stay exact; clicks counted within 15 s meanwhile", checks > 0 && slowest < 15*time.Second,
		"%.0f s, of which %.1f s until the server was ready; checked %d times; clicks counted within %.1f s", time.Since(began).Seconds(), ready.Seconds(), checks, slowest.Seconds())
}

func (r *testbed) timelines(ctx context.Context, s *server) {
	const query = `query($from: DateTime) { links(first: 100) { nodes { code stats(from: $from, timeZone: "Asia/Dhaka") { clicks timeline { start clicks } } } } }`
	var out struct{ Links struct{ Nodes []linkStats } }
	took := s.timeCalls(ctx, 11, query, object{"from": time.Now().AddDate(0, 0, -30).Add(2 * time.Hour)}, &out)
	for _, l := range out.Links.Nodes {
		require(len(out.Links.Nodes) == 100 && l.Stats.Clicks >= 7900 && len(l.Stats.Timeline) >= 30,
			"a timeline has %d clicks in %d days", l.Stats.Clicks, len(l.Stats.Timeline))
	}
	r.results.add("100 links with 30-day timelines in Asia/Dhaka", "under 200 ms", took < 200*time.Millisecond, "%s", ms(took))
}

// restart stops the server meanwhile, which keeps its fold, that would cut larger chunks, away from made-up clicks.
func (r *testbed) restart(ctx context.Context, s *server, meanwhile func()) {
	s.stop()
	meanwhile()
	s.process = r.startProgram(ctx, "hopline", s.shared...)
}
