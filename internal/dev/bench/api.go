package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/harness"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

type object = map[string]any

// call runs a GraphQL operation, decodes its data into out, and returns how long the answer took.
func (s *server) call(ctx context.Context, query string, variables object, out any) time.Duration {
	return must(harness.Call(ctx, s.address, s.key, query, variables, out))
}

// timeCalls returns the median time of a query, after one call that warms the caches.
func (s *server) timeCalls(ctx context.Context, calls int, query string, variables object, out any) time.Duration {
	times := make([]time.Duration, calls+1)
	for i := range times {
		times[i] = s.call(ctx, query, variables, out)
	}
	return median(times[1:])
}

// shortLink is a link that the benchmark made. Its destination is never requested.
type shortLink struct{ code, url string }

func plainInput(i int) object {
	return object{"url": fmt.Sprintf("https://shop.example.com/orders/%d?utm_source=sms", i)}
}

// bulkCreate holds createLinks calls that are already encoded, so that encoding takes no CPU from a timed server.
type bulkCreate struct {
	links []shortLink
	// calls holds the inputs of each call.
	calls []json.RawMessage
}

func newBulkCreate(n int, input func(i int) object) bulkCreate {
	o := bulkCreate{links: make([]shortLink, n)}
	for start := 0; start < n; start += link.MaxBulk {
		inputs := make([]object, min(link.MaxBulk, n-start))
		for i := range inputs {
			inputs[i] = input(start + i)
			o.links[start+i].url = inputs[i]["url"].(string)
		}
		o.calls = append(o.calls, must(json.Marshal(inputs)))
	}
	return o
}

func (s *server) createLinks(ctx context.Context, n int, input func(i int) object) []shortLink {
	o := newBulkCreate(n, input)
	s.send(ctx, o)
	return o.links
}

// send makes the links, 1,000 a call over 4 connections, and notes their codes in o.
func (s *server) send(ctx context.Context, o bulkCreate) {
	parallel(ctx, len(o.calls), 4, func(ctx context.Context, n int) {
		var out struct {
			CreateLinks struct {
				Results []struct{ Link *struct{ Code string } }
			}
		}
		const mutation = `mutation($inputs: [CreateLinkInput!]!) { createLinks(inputs: $inputs) { results { link { code } } } }`
		s.call(ctx, mutation, object{"inputs": o.calls[n]}, &out)
		links := o.links[n*link.MaxBulk:]
		for i, result := range out.CreateLinks.Results {
			if result.Link == nil {
				check(fmt.Errorf("the link to %s was refused", links[i].url))
			}
			links[i].code = result.Link.Code
		}
	})
}

// clicks returns the workspace's clicks, and the time up to which they are complete.
func (s *server) clicks(ctx context.Context) (int64, time.Time) {
	var out struct {
		Stats struct {
			Clicks int64
			AsOf   time.Time
		}
	}
	s.call(ctx, `{ stats { clicks asOf } }`, nil, &out)
	return out.Stats.Clicks, out.Stats.AsOf
}

// awaitIdle waits until the server has no work left over, so that none falls into another run.
func (s *server) awaitIdle(ctx context.Context) {
	now := time.Now()
	await(ctx, 10*time.Minute, "the server is idle", func() bool {
		if must(s.db.Collection("click_backlog").EstimatedDocumentCount(ctx)) > 0 {
			return false // Asking the server meanwhile would add to the CPU time that is measured.
		}
		_, asOf := s.clicks(ctx)
		return !asOf.Before(now) && must(s.db.Collection("click_backlog").EstimatedDocumentCount(ctx)) == 0 && !s.merging(ctx)
	})
}

// merging reports whether any stream's chunks have still to be merged into blocks.
func (s *server) merging(ctx context.Context) bool {
	return must(harness.Metric(ctx, s.ops, "hopline_click_streams_unmerged")) > 0
}

// awaitScored waits until every link has its spam score, which is work that creating them left over.
func (s *server) awaitScored(ctx context.Context) {
	await(ctx, 20*time.Minute, "the new links have been scored for spam", func() bool {
		check(mongodb.Pause(ctx, time.Second))
		scored := must(mongodb.FindOne[struct{ After link.Stamp }](ctx, s.db.Collection("moderation_progress"), bson.M{"_id": "scorer"}, nil))
		return must(mongodb.FindOne[bson.M](ctx, s.db.Collection("links"), bson.M{"screenedAt": bson.M{"$gt": scored.After}}, nil)) == nil
	})
}
