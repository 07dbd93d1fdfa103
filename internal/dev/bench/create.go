package main

import (
	"context"
	"slices"
	"time"
)

func creates(ctx context.Context, r *testbed) {
	s := r.startServer(ctx)
	million := newBulkCreate(r.million, campaignInput)
	before := s.cpuTime()
	started := time.Now()
	s.send(ctx, million)
	rate := float64(r.million) / time.Since(started).Seconds()
	after := s.cpuTime()
	perThousand := func(i int) string { return ms((after[i] - before[i]) * 1000 / time.Duration(r.million)) }
	r.results.add("`createLinks`, 1M links", "10,000 links a second", rate >= 10_000,
		"%.0f a second; CPU per 1,000: server %s, MongoDB %s, Redis %s", rate, perThousand(0), perThousand(1), perThousand(2))
	r.singleCreates(ctx, s)
}

func (r *testbed) singleCreates(ctx context.Context, s *server) {
	times := make([][]time.Duration, 16)
	end := time.Now().Add(r.length)
	parallel(ctx, len(times), len(times), func(ctx context.Context, connection int) {
		for i := 0; time.Now().Before(end); i++ {
			var out struct {
				CreateLink struct{ Link *struct{ Code string } }
			}
			const mutation = `mutation($input: CreateLinkInput!) { createLink(input: $input) { link { code } } }`
			took := s.call(ctx, mutation, object{"input": campaignInput(i)}, &out)
			require(out.CreateLink.Link != nil, "a link was refused")
			times[connection] = append(times[connection], took)
		}
	})
	all := slices.Concat(times...)
	r.results.add("`createLink` at 16 connections", "p99 under 100 ms", percentile(all, 99) < 100*time.Millisecond,
		"p99 %s at %.0f a second", ms(percentile(all, 99)), float64(len(all))/r.length.Seconds())
}
