package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hopline/internal/dev/harness"
)

// fourWorkers runs the soak load on a server whose clicks four other processes count.
func fourWorkers(ctx context.Context, r *testbed) {
	s := r.install(ctx, noWorker, r.newBlockList())
	workers := make([]process, 4)
	for i := range workers {
		workers[i] = r.startProgram(ctx, "hopline-worker", s.shared...)
	}
	s.awaitListAndPool(ctx)
	links := s.createLinks(ctx, 10_000, plainInput)
	v := r.visit(ctx, s, s.url(), load{paths: zipfPaths(links), length: 6 * r.length})

	var sum float64
	var shares []string
	seconds := make([]float64, len(workers))
	for i, w := range workers {
		seconds[i] = must(harness.Metric(ctx, w.ops, "hopline_fold_duration_seconds_sum"))
		sum += seconds[i]
	}
	for _, of := range seconds {
		shares = append(shares, fmt.Sprintf("%.0f%%", 100*of/sum))
	}
	r.results.add("Four workers under the soak load", "none does over 40% of the fold", slices.Max(seconds) <= 0.4*sum && v.catchUp < 15*time.Second,
		"%v of %.0f s; %d clicks counted %.1f s after the end", shares, sum, v.requests, v.catchUp.Seconds())
}
