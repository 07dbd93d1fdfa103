package main

import (
	"context"
	"fmt"
	"time"

	"hopline/internal/dev/harness"
)

// hotLinks starts a server with 10,000 links that it has each served once.
func (r *testbed) hotLinks(ctx context.Context) (*server, []shortLink) {
	s := r.startServer(ctx)
	links := s.createLinks(ctx, 10_000, plainInput)
	r.visit(ctx, s, s.url(), load{paths: pathsOf(links), length: time.Minute, once: true})
	return s, links
}

func hotRedirects(ctx context.Context, r *testbed) {
	s, links := r.hotLinks(ctx)
	nginx := r.startNginx(ctx, links)
	bare := r.startBare(ctx, links)
	spread, viral := load{paths: zipfPaths(links), length: r.length}, load{paths: pathsOf(links[:1]), length: r.length}
	r.compare(ctx, "10,000 links, Zipf 0.9", s, s.url(), func(int) load { return spread },
		baseline{"nginx", "http://" + nginx, 0.40}, baseline{"bare net/http", "http://" + bare, 0.85})
	r.compare(ctx, "One viral link", s, s.url(), func(int) load { return viral }, baseline{"nginx", "http://" + nginx, 0.45})
}

func connectionEach(ctx context.Context, r *testbed) {
	s, links := r.hotLinks(ctx)
	spread := load{paths: zipfPaths(links), length: r.length, reconnect: true}
	r.compare(ctx, "One connection for each visit, Zipf", s, s.url(), func(int) load { return spread },
		baseline{"nginx", "http://" + r.startNginx(ctx, links), 0.90}, baseline{name: "bare net/http", url: "http://" + r.startBare(ctx, links)})

	certificate := newCertificate()
	secure := r.startHTTPS(ctx, s, certificate)
	r.visit(ctx, s, secure, load{paths: pathsOf(links), length: time.Minute, once: true})
	r.compare(ctx, "The same over HTTPS", s, secure, func(int) load { return spread },
		baseline{"nginx", r.startSecureNginx(ctx, links, certificate), 0.90})
}

func (s *server) url() string { return "http://" + s.address }

// baseline is another server of the same links, and the share of its rate that Hopline is to reach, if any.
type baseline struct {
	name, url string
	target    float64
}

// compare loads each baseline and Hopline in turn, and reports the median ratio to each baseline.
func (r *testbed) compare(ctx context.Context, name string, s *server, url string, loadOf func(run int) load, baselines ...baseline) {
	var ours []float64
	var cpu [3][]time.Duration
	theirs := make([][]float64, len(baselines))
	for run := range r.runs {
		l := loadOf(run)
		for i, y := range baselines {
			other := r.wrk(ctx, y.url, load{paths: l.paths, length: r.length, reconnect: l.reconnect})
			harness.Progress("    %s: %.0f/s", y.name, other.rate())
			theirs[i] = append(theirs[i], other.rate())
		}
		v := r.visit(ctx, s, url, l)
		harness.Progress("    Hopline: %.0f/s, counted %.1f s later", v.rate(), v.catchUp.Seconds())
		for i, used := range v.cpu {
			cpu[i] = append(cpu[i], used*1000/time.Duration(v.requests))
		}
		ours = append(ours, v.rate())
	}
	peak := must(harness.PeakMegabytes(s.pid))
	costs := fmt.Sprintf("; CPU per 1,000: server %s, MongoDB %s, Redis %s; peak %.0f MB", ms(median(cpu[0])), ms(median(cpu[1])), ms(median(cpu[2])), peak)
	for i, y := range baselines {
		ratios := make([]float64, r.runs)
		for run := range ratios {
			ratios[run] = ours[run] / theirs[i][run]
		}
		target := fmt.Sprintf("at least %.2f of %s", y.target, y.name)
		if y.target == 0 {
			target = "none; beside " + y.name
		}
		r.results.add(name, target, median(ratios) >= y.target,
			"%.2f (%.0f/s beside %.0f/s)%s", median(ratios), median(ours), median(theirs[i]), costs)
		costs = ""
	}
}

// countedRun is a run on Hopline whose every click has been counted.
type countedRun struct {
	wrkResult
	// catchUp is from the end of the load until the statistics had every click.
	catchUp time.Duration
	// cpu is the server's, MongoDB's and Redis's, until all the work that the clicks caused was done.
	cpu [3]time.Duration
}

// visit returns once the load's clicks have been counted, and all the work that they caused is done.
func (r *testbed) visit(ctx context.Context, s *server, url string, l load) countedRun {
	before := s.cpuTime()
	v := s.countClicks(ctx, func() wrkResult { return r.wrk(ctx, url, l) })
	s.awaitIdle(ctx)
	for i, used := range s.cpuTime() {
		v.cpu[i] = used - before[i]
	}
	return v
}

// countClicks fails unless the clicks counted are the redirects that run was served.
func (s *server) countClicks(ctx context.Context, run func() wrkResult) (v countedRun) {
	before, _ := s.clicks(ctx)
	v.wrkResult = run()

	ended, total := time.Now(), before
	await(ctx, 5*time.Minute, "every click is counted", func() bool {
		now, asOf := s.clicks(ctx)
		if now != total {
			total, v.catchUp = now, time.Since(ended)
		}
		return asOf.After(ended)
	})
	counted := total - before
	require(counted >= v.requests && counted <= v.requests+v.unread, "%d redirects were served, and %d clicks counted", v.requests, counted)
	return v
}

func soak(ctx context.Context, r *testbed) {
	s, links := r.hotLinks(ctx)
	v := r.visit(ctx, s, s.url(), load{paths: zipfPaths(links), length: 6 * r.length})
	peak := must(harness.PeakMegabytes(s.pid))
	r.results.add(fmt.Sprintf("%.0f s at full Zipf load", v.took.Seconds()), "all counted within 15 s; under 250 MB", v.catchUp < 15*time.Second && peak < 250,
		"%d clicks (%.0f/s) counted %.1f s after the end; peak %.0f MB", v.requests, v.rate(), v.catchUp.Seconds(), peak)

	size := s.clickBytes(ctx)
	perClick := size / float64(v.requests+int64(len(links)))
	r.results.add("Storage, Zipf load", "under 50 bytes a click", perClick < 50, "%.1f bytes", perClick)
}
