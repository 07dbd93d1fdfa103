package main

import (
	"context"
	"fmt"
	"slices"
	"syscall"
	"time"

	"hopline/internal/dev/harness"
)

func trackedRedirects(ctx context.Context, r *testbed) {
	s, plain := r.hotLinks(ctx)
	tracked := s.createLinks(ctx, len(plain), func(i int) object {
		input := plainInput(i)
		input["trackConversions"] = true
		return input
	})
	r.visit(ctx, s, s.url(), load{paths: pathsOf(tracked), length: time.Minute, once: true})
	s.awaitScored(ctx)
	r.comparePair(ctx, "Tracked links, Zipf", "plain links", 0.85, side{s, zipfPaths(tracked)}, side{s, zipfPaths(plain)})

	// With both stores stopped, any call to one would hold a redirect up until wrk counts it as a failure.
	for _, pid := range []int{s.mongoPID, s.redisPID} {
		check(syscall.Kill(pid, syscall.SIGSTOP))
		defer func() { check(syscall.Kill(pid, syscall.SIGCONT)) }()
	}
	alone := r.wrk(ctx, s.url(), load{paths: zipfPaths(tracked), length: 3 * time.Second})
	r.results.add("The same with MongoDB and Redis stopped", "every visit is redirected", alone.requests > 0, "%d redirects, and no failure", alone.requests)
}

// againstBefore shows what a change costs plain redirects. It does nothing without the flag -before.
func againstBefore(ctx context.Context, r *testbed) {
	if r.before == "" {
		return
	}
	now, links := r.hotLinks(ctx)
	r.binary = r.before
	before, theirs := r.hotLinks(ctx)
	now.awaitScored(ctx)
	before.awaitScored(ctx)
	r.comparePair(ctx, "10,000 links, Zipf 0.9", "the build before", 0.95, side{now, zipfPaths(links)}, side{before, zipfPaths(theirs)})
}

// side is one of two loads on Hopline that are compared.
type side struct {
	server *server
	paths  []string
}

// comparePair looks for a small difference, so it takes three times the runs at half their length, and
// changes which side goes first. It reports the median ratio of their rates, and that of their CPU time for a click.
func (r *testbed) comparePair(ctx context.Context, name, otherName string, target float64, own, other side) {
	var rates, costs []float64
	for run := range 3 * r.runs {
		var rate, cost [2]float64
		for turn := range 2 {
			i := (run + turn) % 2
			s := [2]side{own, other}[i]
			v := r.visit(ctx, s.server, s.server.url(), load{paths: s.paths, length: r.length / 2})
			rate[i], cost[i] = v.rate(), (v.cpu[0]+v.cpu[1]+v.cpu[2]).Seconds()/float64(v.requests)
		}
		harness.Progress("    %.0f/s beside %.0f/s; %.1f µs beside %.1f", rate[0], rate[1], cost[0]*1e6, cost[1]*1e6)
		rates, costs = append(rates, rate[0]/rate[1]), append(costs, cost[0]/cost[1])
	}
	r.results.add(name, fmt.Sprintf("at least %.2f of %s", target, otherName), median(rates) >= target,
		"%.2f (runs %.2f to %.2f); %.2f times the CPU time", median(rates), slices.Min(rates), slices.Max(rates), median(costs))
}
