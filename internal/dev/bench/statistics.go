package main

import (
	"context"
	"errors"
	"syscall"
	"time"

	"hopline/internal/dev/harness"
)

const dashboardQuery = `query($code: String, $from: DateTime, $zone: String!, $filter: ClickFilter) {
  link(code: $code) { stats(from: $from, timeZone: $zone, filter: $filter) {
    clicks botClicks uniqueVisitors timeline { start clicks uniqueVisitors }
    referrers { ...S } devices { ...S } browsers { ...S } operatingSystems { ...S } countries { ...S } cities { ...S }
  } }
} fragment S on Slice { name clicks share }`

type linkStats struct {
	Stats struct {
		Clicks   int
		Timeline []struct{ Clicks int }
	}
}

func statistics(ctx context.Context, r *testbed) {
	s := r.startServer(ctx)
	named := s.createLinks(ctx, 3, plainInput)
	campaign := s.createLinks(ctx, 100, plainInput)
	clicks := map[string]int{named[0].code: 10 * r.million, named[1].code: 10_000, named[2].code: r.million}
	s.whilePaused(ctx, func(h *clickSeeder) {
		for i, l := range named {
			h.add(ctx, named[i:i+1], clicks[l.code], 90)
		}
		h.add(ctx, campaign, 8000, 30)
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

	filter := object{"country": "C0", "device": "mobile"}
	took := s.timeCalls(ctx, 11, dashboardQuery, object{"code": named[2].code, "from": from, "zone": "UTC", "filter": filter}, &out)
	r.results.add("The same with two filters, 1M clicks in a trickle", "under 500 ms", took < 500*time.Millisecond, "%s (%d clicks match)", ms(took), out.Link.Stats.Clicks)
	r.timelines(ctx, s)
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

// whilePaused keeps the server's own fold, which would cut larger chunks, away from the made-up clicks.
func (s *server) whilePaused(ctx context.Context, write func(*clickSeeder)) {
	h := newClickSeeder(s)
	check(syscall.Kill(s.pids[0], syscall.SIGSTOP))
	err := try(func() { write(h) })
	check(errors.Join(err, syscall.Kill(s.pids[0], syscall.SIGCONT)))
	harness.Client.CloseIdleConnections() // They have timed out meanwhile.
	s.awaitIdle(ctx)
}
