package main

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"hopline/internal/dev/harness"
)

const (
	clicksPerLink = 100
	historyLength = 5 * 365 * 24 * time.Hour
)

// importedClicks times a file of Shlink's visits from its upload until the statistics have them all.
func importedClicks(ctx context.Context, r *testbed) {
	s := r.startServer(ctx)
	links := s.createLinks(ctx, r.million/clicksPerLink, plainInput)
	file := filepath.Join(r.dir, "visits.jsonl")
	writeVisits(file, links, r.million)
	// The click that is timed meanwhile is another workspace's.
	other := *s
	other.key = s.adminKey
	watched := other.createLinks(ctx, 1, plainInput)

	var took, clickDelay time.Duration
	group, running := errgroup.WithContext(ctx)
	ended := make(chan struct{})
	group.Go(func() error {
		defer close(ended)
		started := time.Now()
		if err := s.importFile(running, file); err != nil {
			return err
		}
		return try(func() {
			counted, _ := s.clicks(running)
			require(counted == int64(r.million), "the statistics have %d clicks after the import, not %d", counted, r.million)
			took = time.Since(started)
		})
	})
	group.Go(func() error { return try(func() { clickDelay = other.slowestClick(running, watched[0], ended) }) })
	check(group.Wait())
	r.results.add("`hopline import`, 1M clicks on 10,000 links over 5 years", "under 2 minutes", took < 2*time.Minute,
		"%.0f s, from the upload until the statistics have them, in %.0f MB", took.Seconds(), must(harness.PeakMegabytes(s.pid)))
	r.results.add("Another workspace's click made meanwhile", "counted within 15 s", clickDelay < 15*time.Second, "%.1f s at worst", clickDelay.Seconds())
}

// writeVisits writes them in no order, which costs an import the most. A few links have most of them.
func writeVisits(path string, links []shortLink, visits int) {
	file := must(os.Create(path))
	defer file.Close()
	w, random, now := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2)), time.Now()
	referrers := []string{"", "", "https://www.google.com/", "https://t.co/abc", "https://news.example.org/story"}
	places := [][2]string{{"GB", "London"}, {"US", "Austin"}, {"DE", "Berlin"}, {"KR", "Seoul"}, {"BR", "Recife"}}
	for range visits {
		link, place := links[int(math.Pow(random.Float64(), 3)*float64(len(links)))], places[random.IntN(len(places))]
		fmt.Fprintf(w, `{"referer":%q,"date":%q,"userAgent":"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36",`+
			`"visitLocation":{"countryCode":%q,"cityName":%q},"potentialBot":false,"visitedUrl":"https://s.example/%s","redirectUrl":%q}`+"\n",
			referrers[random.IntN(len(referrers))], now.Add(-time.Duration(random.Int64N(int64(historyLength)))).Format(time.RFC3339),
			90+random.IntN(50), place[0], place[1], link.code, link.url)
	}
	check(w.Flush())
}
