package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"hopline/internal/dev/harness"
)

const steadyRate = 5000

func latency(ctx context.Context, r *testbed) {
	s, links := r.hotLinks(ctx)
	nginx := r.startNginx(ctx, links)
	paths := zipfPaths(links)
	var ours, theirs []time.Duration
	for range r.runs {
		times := steady(ctx, nginx, paths, r.length)
		theirs = append(theirs, percentile(times, 99))
		s.countClicks(ctx, func() wrkResult {
			times = steady(ctx, s.address, paths, r.length)
			return wrkResult{requests: int64(len(times)), took: r.length}
		})
		s.awaitIdle(ctx)
		ours = append(ours, percentile(times, 99))
		harness.Progress("    p99 %s beside nginx's %s", ms(ours[len(ours)-1]), ms(theirs[len(theirs)-1]))
	}
	r.results.add("p99 at a steady 5,000 redirects a second", "under 5 ms", median(ours) < 5*time.Millisecond,
		"%s beside nginx's %s", ms(median(ours)), ms(median(theirs)))
}

// steady sends requests on a fixed schedule, which wrk cannot. Each is timed from when it was due,
// so a stall counts against every request that it held up.
func steady(ctx context.Context, address string, paths []string, length time.Duration) []time.Duration {
	times := make([]time.Duration, int(length.Seconds()*steadyRate))
	start := time.Now().Add(100 * time.Millisecond)
	parallel(ctx, connections, connections, func(ctx context.Context, first int) {
		conn := must(new(net.Dialer).DialContext(ctx, "tcp", address))
		defer conn.Close()
		check(conn.SetDeadline(start.Add(2 * length)))
		answers := bufio.NewReader(conn)
		for i := first; i < len(times) && ctx.Err() == nil; i += connections {
			due := start.Add(time.Duration(i) * time.Second / steadyRate)
			time.Sleep(time.Until(due))
			redirected(conn, answers, paths[i%len(paths)])
			times[i] = time.Since(due)
		}
		check(ctx.Err())
	})
	return times
}

func redirected(conn net.Conn, answers *bufio.Reader, path string) {
	must(fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: localhost\r\nUser-Agent: %s\r\nReferer: %s\r\n\r\n", path, userAgent, referer))
	response, err := http.ReadResponse(answers, nil)
	check(err)
	require(response.StatusCode == http.StatusFound, "%s was answered %s", path, response.Status)
	check(response.Body.Close())
}
