package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"hopline/internal/click/stats"
)

// unvisited is how many of a campaign's links nobody clicks. They are the oldest, which is the hard case.
const unvisited = 1000

// campaignInput is a link for one recipient of a text message. One in 400 has a title to search for.
func campaignInput(i int) object {
	input := plainInput(i)
	input["tags"], input["externalId"] = []string{"sms"}, fmt.Sprint("customer-", i)
	if i < stats.TagLimit {
		input["tags"] = []string{"sms", "early"}
	}
	if i%400 == 0 {
		input["title"] = "Voucher"
	}
	return input
}

func millionLinks(ctx context.Context, r *testbed) {
	large := r.startServer(ctx)
	links := large.createLinks(ctx, r.million+unvisited, campaignInput)
	r.coldRedirects(ctx, large, links[unvisited:])
	r.largeTag(ctx, large)

	small := r.startServer(ctx)
	links = small.createLinks(ctx, r.million/10+unvisited, campaignInput)
	r.visit(ctx, small, load{paths: pathsOf(links[unvisited:]), length: 5 * time.Minute, once: true})
	r.listings(ctx, large, small)
}

// coldRedirects gives each run its own share of the links, in random order.
func (r *testbed) coldRedirects(ctx context.Context, s *server, links []shortLink) {
	nginx := r.startNginx(ctx, links)
	paths := pathsOf(links)
	rand.New(rand.NewPCG(3, 3)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	r.compare(ctx, "1M links, each visited once, caches cold", s, func(run int) load {
		return load{paths: paths[run*len(paths)/r.runs : (run+1)*len(paths)/r.runs], length: 5 * time.Minute, once: true}
	}, baseline{"nginx", nginx, 0.10})
}

func (r *testbed) largeTag(ctx context.Context, s *server) {
	var out struct {
		Stats struct{ Clicks, ClickedLinks int }
		Links struct{ Nodes []struct{ Code string } }
	}
	totals := s.timeCalls(ctx, 5, `{ stats(tag: "sms") { clicks clickedLinks } }`, nil, &out)
	page := s.timeCalls(ctx, 11, `{ links(first: 100, filter: {tag: "sms", clicked: false}) { nodes { code externalId } } }`, nil, &out)
	require(out.Stats.Clicks == r.million && out.Stats.ClickedLinks == r.million && len(out.Links.Nodes) == 100,
		"the tag has %+v, and a page of %d links not clicked", out.Stats, len(out.Links.Nodes))
	r.results.add("`clicks` and `clickedLinks` for a tag on 1M links", "under 2 s", totals < 2*time.Second, "%s", ms(totals))
	r.results.add("A page of those not clicked", "under 200 ms", page < 200*time.Millisecond, "%s", ms(page))

	full := s.timeCalls(ctx, 5, `{ stats(tag: "early") { clicks uniqueVisitors timeline { clicks uniqueVisitors } referrers { clicks } } }`, nil, &out)
	r.results.add(fmt.Sprintf("Every figure for a tag on %d links, the limit", stats.TagLimit), "under 2 s", full < 2*time.Second, "%s", ms(full))
}
