package main

import (
	"context"
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"hopline/internal/ops/demo"
	"hopline/internal/platform/sliceutil"
)

const (
	connections = 64
	userAgent   = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
	referer     = "https://news.example.org/2026/story"
)

//go:embed visits.lua
var visitsScript []byte

// load is what wrk is to request.
type load struct {
	paths  []string
	length time.Duration
	// once stops the run when each path has been requested, if that is sooner.
	once bool
	// reconnect opens a connection for each request, as different visitors do.
	reconnect bool
}

// wrkResult is the outcome of one run of wrk.
type wrkResult struct {
	requests int64
	took     time.Duration
	// unread is how many more may have been under way when wrk stopped.
	unread int64
}

func (s wrkResult) rate() float64 { return float64(s.requests) / s.took.Seconds() }

func (r *testbed) wrk(ctx context.Context, url string, l load) wrkResult {
	script, paths := filepath.Join(r.dir, "visits.lua"), filepath.Join(r.dir, "paths")
	check(os.WriteFile(script, visitsScript, 0o600))
	check(os.WriteFile(paths, []byte(strings.Join(l.paths, "\n")), 0o600))
	cmd := exec.CommandContext(ctx, "wrk", "-t1", "-c"+strconv.Itoa(connections), fmt.Sprintf("-d%.0fs", l.length.Seconds()),
		"-H", "User-Agent: "+userAgent, "-H", "Referer: "+referer, "-s", script)
	if l.reconnect {
		cmd.Args = append(cmd.Args, "-H", "Connection: close")
	}
	cmd.Args = append(cmd.Args, url, "--", paths)
	if l.once {
		cmd.Args = append(cmd.Args, "once")
	}
	output, err := plainOpenSSL(cmd).CombinedOutput()
	require(err == nil, "wrk: %w: %s", err, output)
	var result wrkResult
	var microseconds, failures int64
	_, last, _ := strings.Cut(string(output), "RESULT")
	_, err = fmt.Sscan(last, &result.requests, &microseconds, &failures)
	require(err == nil && failures == 0, "wrk saw failures: %s", output)
	result.took = time.Duration(microseconds) * time.Microsecond
	if l.once {
		// The script waits a second after the last path, and then only fills the time until wrk stops.
		result.requests, result.took = int64(len(l.paths)), result.took-time.Second
	} else {
		result.unread = connections
	}
	return result
}

func pathsOf(links []shortLink) []string {
	return sliceutil.Map(links, func(l shortLink) string { return "/" + l.code })
}

// zipf returns a function that draws from 0 to n-1, with k as likely as 1/(k+1)^0.9.
func zipf(random *rand.Rand, n int) func() int {
	weights := make([]float64, n)
	for k := range weights {
		weights[k] = math.Pow(float64(k+1), -0.9)
	}
	return demo.Weighted(random, weights)
}

// zipfPaths is long enough for the rarest of 10,000 links to be in it.
func zipfPaths(links []shortLink) []string {
	all, draw := pathsOf(links), zipf(rand.New(rand.NewPCG(1, 1)), len(links))
	paths := make([]string, 500_000)
	for i := range paths {
		paths[i] = all[draw()]
	}
	return paths
}
