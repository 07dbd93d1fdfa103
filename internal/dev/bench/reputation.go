package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hopline/internal/dev/harness"
)

const (
	recheckInterval = 5 * time.Second
	// linksPerHost is how many links each block has to find among the others.
	linksPerHost = 100
)

// serverAndWorker is a server with its worker in a separate process, so that each one's memory can be measured.
type serverAndWorker struct {
	*server
	workerPID int
}

func largeLists(ctx context.Context, r *testbed) {
	list := filepath.Join(r.dir, "hosts.txt")
	appendHosts(list, r.million, listedHost)
	plain := r.startServerAndWorker(ctx)
	listed := r.startServerAndWorker(ctx, "HOPLINE_BLOCKLISTS="+list)
	listed.awaitRefusal(ctx, listedHost(r.million-1))
	stored := r.compareCreates(ctx, plain, listed)
	listed.fill(ctx, r.million-stored)
	second := r.startProgram(ctx, "hopline", listed.shared...).address
	r.timeBlocks(ctx, listed.server, second, list)
	// Last, so that the peaks include replacing the list.
	r.compareMemory(plain, listed)
}

// fill stores at least n more links. It is not timed, so it logs up to three failures and tries again.
func (s *server) fill(ctx context.Context, n int) {
	const step = 20_000
	for stalls := 0; n > 0; {
		err := try(func() { s.createLinks(ctx, min(step, n), scatteredInput) })
		if err == nil {
			n -= step
		} else if stalls++; stalls > 3 {
			check(err)
		} else {
			harness.Progress("    trying again after: %v", err)
		}
	}
}

func listedHost(i int) string { return fmt.Sprintf("login-%x.site%d.example", i*7919, i) }

// scatteredInput spreads links over many hosts, as an open installation's are.
func scatteredInput(i int) object {
	return object{"url": fmt.Sprintf("https://www.shop%d.example/orders/%d", i%10_000, i)}
}

func appendHosts(path string, n int, host func(i int) string) {
	file := must(os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	lines := bufio.NewWriter(file)
	for i := range n {
		_, _ = lines.WriteString(host(i) + "\n") // Flush reports it.
	}
	check(errors.Join(lines.Flush(), file.Close()))
}

func (r *testbed) startServerAndWorker(ctx context.Context, settings ...string) (f serverAndWorker) {
	settings = append(settings, noWorker, "HOPLINE_RECHECK_INTERVAL="+recheckInterval.String())
	f.server = r.install(ctx, settings...)
	f.workerPID = r.startProgram(ctx, "hopline-worker", f.shared...).pid
	f.awaitKeyPool(ctx)
	return f
}

func (s *server) awaitRefusal(ctx context.Context, host string) {
	await(ctx, 5*time.Minute, "the server has the list", func() bool {
		var out struct {
			CreateLink struct{ UserErrors []struct{ Code string } }
		}
		const mutation = `mutation($url: String!) { createLink(input: {url: $url}) { userErrors { code } } }`
		s.call(ctx, mutation, object{"url": "https://" + host + "/"}, &out)
		return len(out.CreateLink.UserErrors) == 1 && out.CreateLink.UserErrors[0].Code == "URL_BLOCKED"
	})
}

// compareCreates has the two take turns at going first, and returns how many links each then has.
func (r *testbed) compareCreates(ctx context.Context, plain, listed serverAndWorker) (stored int) {
	each := max(1, r.million/4/r.runs)
	var rates [2][]float64
	for run := range r.runs {
		for turn := range 2 {
			which := (run + turn) % 2
			started := time.Now()
			[]serverAndWorker{plain, listed}[which].createLinks(ctx, each, scatteredInput)
			rates[which] = append(rates[which], float64(each)/time.Since(started).Seconds())
		}
		harness.Progress("    %.0f a second beside %.0f", rates[1][run], rates[0][run])
	}
	without, with := median(rates[0]), median(rates[1])
	r.results.add("`createLinks` with 1M list entries", "at most 10% slower", with >= 0.9*without,
		"%.0f a second beside %.0f with none (%+.1f%%)", with, without, (with/without-1)*100)
	return each * r.runs
}

func (r *testbed) compareMemory(plain, listed serverAndWorker) {
	for _, process := range []struct {
		name          string
		without, with int
	}{{"server", plain.pid, listed.pid}, {"worker", plain.workerPID, listed.workerPID}} {
		without := must(harness.PeakMegabytes(process.without))
		with := must(harness.PeakMegabytes(process.with))
		r.results.add("A "+process.name+"'s peak memory with 1M list entries", "at most 100 MB more", with-without <= 100,
			"%.0f MB beside %.0f MB with none", with, without)
	}
}

// timeBlocks reports the slowest of its runs, since these targets are bounds.
func (r *testbed) timeBlocks(ctx context.Context, s *server, second, list string) {
	var byList, byAdmin []time.Duration
	for run := range r.runs {
		host := fmt.Sprintf("turned%d.example", run)
		took := s.timeBlock(ctx, second, host, func() { appendHosts(list, 1, func(int) string { return host }) })
		harness.Progress("    blocked by the list in %.1f s", took.Seconds())
		byList = append(byList, took)
	}
	r.results.add("A host added to a list file blocks on two servers, among 1M links", "one interval (5 s) and 5 s",
		slices.Max(byList) <= recheckInterval+5*time.Second, "%.1f s at worst", slices.Max(byList).Seconds())

	for run := range r.runs {
		host := fmt.Sprintf("reported%d.example", run)
		took := s.timeBlock(ctx, second, host, func() {
			const mutation = `mutation($host: String!) { takeDown(subject: {host: $host}, reason: "Phishing") { userErrors { code } } }`
			must(harness.Call(ctx, s.address, s.adminKey, mutation, object{"host": host}, nil))
		})
		harness.Progress("    taken down in %s", ms(took))
		byAdmin = append(byAdmin, took)
	}
	r.results.add("A host's takedown acts on two servers, among 1M links", "under 1 s",
		slices.Max(byAdmin) < time.Second, "%s at worst", ms(slices.Max(byAdmin)))
}

// timeBlock makes links below a host, has both servers cache them, and times from the call of block
// until both refuse them all.
func (s *server) timeBlock(ctx context.Context, second, host string, block func()) time.Duration {
	links := s.createLinks(ctx, linksPerHost, func(i int) object { return object{"url": fmt.Sprintf("https://www.%s/%d", host, i)} })
	awaitAll := func(status int) {
		// One at a time, the asking would itself take much of what is being timed.
		addresses := []string{s.address, second}
		parallel(ctx, 2*len(links), 16, func(ctx context.Context, i int) {
			awaitStatus(ctx, "http://"+addresses[i%2]+"/"+links[i/2].code, status)
		})
	}
	awaitAll(http.StatusFound)
	started := time.Now()
	block()
	awaitAll(http.StatusForbidden)
	return time.Since(started)
}

func awaitStatus(ctx context.Context, shortURL string, status int) {
	await(ctx, 2*time.Minute, fmt.Sprint(shortURL, " answers ", status), func() bool {
		response := must(harness.Send(ctx, http.MethodHead, shortURL, http.Header{}, nil)) //nolint:bodyclose // HEAD has none.
		return response.StatusCode == status
	})
}
