package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"hopline/internal/dev/harness"
)

const steadyRate = 5000

func latency(ctx context.Context, r *testbed) {
	s, links := r.hotLinks(ctx)
	nginx := r.startNginx(ctx, links)
	paths := zipfPaths(links)
	var ours, theirs []time.Duration
	for range r.runs {
		times := must(steady(ctx, nginx, paths, r.length))
		theirs = append(theirs, percentile(times, 99))
		s.countClicks(ctx, func() wrkResult {
			times = must(steady(ctx, s.address, paths, r.length))
			return wrkResult{requests: int64(len(times)), took: r.length}
		})
		ours = append(ours, percentile(times, 99))
		harness.Progress("    p99 %s beside nginx's %s", ms(ours[len(ours)-1]), ms(theirs[len(theirs)-1]))
	}
	r.results.add("p99 at a steady 5,000 redirects a second", "under 5 ms", median(ours) < 5*time.Millisecond,
		"%s beside nginx's %s", ms(median(ours)), ms(median(theirs)))
}

// steady sends requests on a fixed schedule, which wrk cannot. Each is timed from when it was due,
// so a stall counts against every request that it held up.
func steady(ctx context.Context, address string, paths []string, length time.Duration) ([]time.Duration, error) {
	times := make([]time.Duration, int(length.Seconds()*steadyRate))
	start := time.Now().Add(100 * time.Millisecond)
	group, ctx := errgroup.WithContext(ctx)
	for first := range connections {
		group.Go(func() error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if err != nil {
				return err
			}
			defer conn.Close()
			if err := conn.SetDeadline(start.Add(2 * length)); err != nil {
				return err
			}
			answers := bufio.NewReader(conn)
			for i := first; i < len(times) && ctx.Err() == nil; i += connections {
				due := start.Add(time.Duration(i) * time.Second / steadyRate)
				time.Sleep(time.Until(due))
				if err := redirected(conn, answers, paths[i%len(paths)]); err != nil {
					return err
				}
				times[i] = time.Since(due)
			}
			return ctx.Err()
		})
	}
	return times, group.Wait()
}

func redirected(conn net.Conn, answers *bufio.Reader, path string) error {
	_, err := fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: localhost\r\nUser-Agent: %s\r\nReferer: %s\r\n\r\n", path, userAgent, referer)
	if err != nil {
		return err
	}
	response, err := http.ReadResponse(answers, nil)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusFound {
		return fmt.Errorf("%s was answered %s", path, response.Status)
	}
	return response.Body.Close()
}
