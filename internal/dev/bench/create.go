package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

func creates(ctx context.Context, r *testbed) error {
	s, err := r.startServer(ctx)
	if err != nil {
		return err
	}
	million, err := newBulkCreate(r.million, campaignInput)
	if err != nil {
		return err
	}
	before, err := s.cpuTime()
	if err != nil {
		return err
	}
	started := time.Now()
	if err := s.send(ctx, million); err != nil {
		return err
	}
	rate := float64(r.million) / time.Since(started).Seconds()
	after, err := s.cpuTime()
	if err != nil {
		return err
	}
	perThousand := func(i int) string { return ms((after[i] - before[i]) * 1000 / time.Duration(r.million)) }
	r.results.add("`createLinks`, 1M links", "10,000 links a second", rate >= 10_000,
		"%.0f a second; CPU per 1,000: server %s, MongoDB %s, Redis %s", rate, perThousand(0), perThousand(1), perThousand(2))
	return r.singleCreates(ctx, s)
}

func (r *testbed) singleCreates(ctx context.Context, s *server) error {
	times := make([][]time.Duration, 16)
	end := time.Now().Add(r.length)
	group, ctx := errgroup.WithContext(ctx)
	for connection := range times {
		group.Go(func() error {
			for i := 0; time.Now().Before(end); i++ {
				var out struct {
					CreateLink struct{ Link *struct{ Code string } }
				}
				const mutation = `mutation($input: CreateLinkInput!) { createLink(input: $input) { link { code } } }`
				took, err := s.call(ctx, mutation, object{"input": campaignInput(i)}, &out)
				if err != nil || out.CreateLink.Link == nil {
					return cmp.Or(err, errors.New("a link was refused"))
				}
				times[connection] = append(times[connection], took)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	all := slices.Concat(times...)
	r.results.add("`createLink` at 16 connections", "p99 under 100 ms", percentile(all, 99) < 100*time.Millisecond,
		"p99 %s at %.0f a second", ms(percentile(all, 99)), float64(len(all))/r.length.Seconds())
	return nil
}
