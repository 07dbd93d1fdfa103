package main

import (
	"context"
	"errors"
	"fmt"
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

func statistics(ctx context.Context, r *testbed) error {
	s, err := r.startServer(ctx)
	if err != nil {
		return err
	}
	named, err := s.createLinks(ctx, 3, plainInput)
	if err != nil {
		return err
	}
	campaign, err := s.createLinks(ctx, 100, plainInput)
	if err != nil {
		return err
	}
	clicks := map[string]int{named[0].code: 10 * r.million, named[1].code: 10_000, named[2].code: r.million}
	err = s.whilePaused(ctx, func(h *clickSeeder) error {
		for i, l := range named {
			if err := h.add(ctx, named[i:i+1], clicks[l.code], 90); err != nil {
				return err
			}
		}
		return h.add(ctx, campaign, 8000, 30)
	})
	if err != nil {
		return err
	}

	from := time.Now().AddDate(0, 0, -91)
	var out struct{ Link linkStats }
	for _, zone := range []string{"UTC", "Asia/Kathmandu"} {
		var times [2][]time.Duration
		for range 21 {
			for i, l := range named[:2] {
				took, err := s.call(ctx, dashboardQuery, object{"code": l.code, "from": from, "zone": zone}, &out)
				if err != nil {
					return err
				}
				if out.Link.Stats.Clicks != clicks[l.code] {
					return fmt.Errorf("the dashboard shows %d clicks of %d", out.Link.Stats.Clicks, clicks[l.code])
				}
				times[i] = append(times[i], took)
			}
		}
		large, small := median(times[0]), median(times[1])
		r.results.add("Dashboard, 10M clicks over 90 days, in "+zone, "under 50 ms; at most 3 times that for 10,000", large < 50*time.Millisecond && large <= 3*small,
			"%s; %.1f times %s", ms(large), large.Seconds()/small.Seconds(), ms(small))
	}

	filter := object{"country": "C0", "device": "mobile"}
	took, err := s.timeCalls(ctx, 11, dashboardQuery, object{"code": named[2].code, "from": from, "zone": "UTC", "filter": filter}, &out)
	if err != nil {
		return err
	}
	r.results.add("The same with two filters, 1M clicks in a trickle", "under 500 ms", took < 500*time.Millisecond, "%s (%d clicks match)", ms(took), out.Link.Stats.Clicks)
	return r.timelines(ctx, s)
}

func (r *testbed) timelines(ctx context.Context, s *server) error {
	const query = `query($from: DateTime) { links(first: 100) { nodes { code stats(from: $from, timeZone: "Asia/Dhaka") { clicks timeline { start clicks } } } } }`
	var out struct{ Links struct{ Nodes []linkStats } }
	took, err := s.timeCalls(ctx, 11, query, object{"from": time.Now().AddDate(0, 0, -30).Add(2 * time.Hour)}, &out)
	if err != nil {
		return err
	}
	for _, l := range out.Links.Nodes {
		if len(out.Links.Nodes) != 100 || l.Stats.Clicks < 7900 || len(l.Stats.Timeline) < 30 {
			return fmt.Errorf("a timeline has %d clicks in %d days", l.Stats.Clicks, len(l.Stats.Timeline))
		}
	}
	r.results.add("100 links with 30-day timelines in Asia/Dhaka", "under 200 ms", took < 200*time.Millisecond, "%s", ms(took))
	return nil
}

// whilePaused keeps the server's own fold, which would cut larger chunks, away from the made-up clicks.
func (s *server) whilePaused(ctx context.Context, write func(*clickSeeder) error) error {
	h, err := newClickSeeder(ctx, s)
	if err != nil {
		return err
	}
	if err := syscall.Kill(s.pids[0], syscall.SIGSTOP); err != nil {
		return err
	}
	err = write(h)
	if err := errors.Join(err, syscall.Kill(s.pids[0], syscall.SIGCONT)); err != nil {
		return err
	}
	harness.Client.CloseIdleConnections() // They have timed out meanwhile.
	return s.awaitIdle(ctx)
}
