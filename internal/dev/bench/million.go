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
	r.analyticsPages(ctx, large)

	small := r.startServer(ctx)
	links = small.createLinks(ctx, r.million/10+unvisited, campaignInput)
	r.visit(ctx, small, small.url(), load{paths: pathsOf(links[unvisited:]), length: 5 * time.Minute, once: true})
	r.listings(ctx, large, small)
}

// firstClicks visits each of 200,000 links once, when nothing else is left to do.
func firstClicks(ctx context.Context, r *testbed) {
	s := r.startServer(ctx)
	links := s.createLinks(ctx, r.million/5, campaignInput)
	s.awaitScored(ctx)
	paths := shuffled(pathsOf(links))
	nginx := r.wrk(ctx, "http://"+r.startNginx(ctx, links), load{paths: paths, length: r.length})
	v := r.visit(ctx, s, s.url(), load{paths: paths, length: 5 * time.Minute, once: true})
	each := (v.cpu[0] + v.cpu[1] + v.cpu[2]) / time.Duration(v.requests)
	r.results.add("CPU time of a first click among 200,000, with all later work", "at most 20 answers of nginx", each.Seconds()*nginx.rate() <= 20,
		"%.1f (%d µs, of which MongoDB %d; nginx %.0f/s; %.0f clicks/s)", each.Seconds()*nginx.rate(), each.Microseconds(), v.cpu[1].Microseconds()/v.requests, nginx.rate(), v.rate())
}

func shuffled(paths []string) []string {
	rand.New(rand.NewPCG(3, 3)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	return paths
}

// coldRedirects gives each run its own share of the links, in random order.
func (r *testbed) coldRedirects(ctx context.Context, s *server, links []shortLink) {
	nginx := r.startNginx(ctx, links)
	paths := shuffled(pathsOf(links))
	r.compare(ctx, "1M links, each visited once, caches cold", s, s.url(), func(run int) load {
		return load{paths: paths[run*len(paths)/r.runs : (run+1)*len(paths)/r.runs], length: 5 * time.Minute, once: true}
	}, baseline{"nginx", "http://" + nginx, 0.20})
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
	r.results.add(fmt.Sprintf("Every figure for a tag on %d links, the most that are read one by one", stats.TagLimit), "under 2 s", full < 2*time.Second, "%s", ms(full))
}

// analyticsPages sends the two queries of the dashboard's analytics page at once, as a browser does, and adds clickedLinks.
func (r *testbed) analyticsPages(ctx context.Context, s *server) {
	queries := []string{
		`query($tag: String, $filter: ClickFilter) { stats(tag: $tag, filter: $filter) { clickedLinks ...Figures } }` + figures,
		`query($tag: String, $filter: ClickFilter) { topLinks(first: 100, tag: $tag, filter: $filter) { entries { clicks link { id code title } } } }`,
	}
	for _, of := range []struct {
		name string
		tag  any
	}{{"workspace", nil}, {"tag", "sms"}} {
		var times [2][]time.Duration
		for range 5 {
			for i, filter := range []object{nil, {"device": "mobile", "referrer": "news.example.org"}} { // Every click matches.
				var out struct {
					Stats    struct{ Clicks, ClickedLinks int }
					TopLinks struct{ Entries []struct{ Clicks int } }
				}
				began := time.Now()
				parallel(ctx, len(queries), len(queries), func(ctx context.Context, n int) {
					s.call(ctx, queries[n], object{"tag": of.tag, "filter": filter}, &out)
				})
				times[i] = append(times[i], time.Since(began))
				require(out.Stats.Clicks == r.million && out.Stats.ClickedLinks == r.million && len(out.TopLinks.Entries) == 100,
					"the %s has %+v, and %d top links", of.name, out.Stats, len(out.TopLinks.Entries))
			}
		}
		r.results.add("The analytics page of a "+of.name+" of 1M clicked links", "under 2 s, with and without a filter", max(median(times[0]), median(times[1])) < 2*time.Second,
			"%s; %s with a filter", ms(median(times[0])), ms(median(times[1])))
	}
}
