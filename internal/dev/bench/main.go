// Command bench measures Hopline's speed against its targets, on the real binaries and stores.
//
// Everything runs on loopback and stops by itself. It needs Linux, wrk, nginx and DuckDB.
// docs/performance.md gives the method and the figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"hopline/internal/dev/harness"
)

// runTimeout bounds the whole run.
const runTimeout = 2 * time.Hour

// settings can shorten a run while tuning. The defaults are the method.
type settings struct {
	runs    int
	length  time.Duration
	million int
	// before is the hopline of an earlier commit, to compare plain redirects with. It may be empty.
	before string
}

// suite is a group of rows that share their data. Each gets empty stores of its own.
type suite struct {
	name string
	run  func(context.Context, *testbed)
}

var suites = []suite{
	{"redirects", hotRedirects},
	{"tracked", trackedRedirects},
	{"before", againstBefore},
	{"connections", connectionEach},
	{"latency", latency},
	{"soak", soak},
	{"workers", fourWorkers},
	{"statistics", statistics},
	{"create", creates},
	{"first-clicks", firstClicks},
	{"million", millionLinks},
	{"reputation", largeLists},
	{"import", imports},
	{"import-clicks", importedClicks},
	{"idle", idle},
}

func main() {
	var s settings
	only := flag.String("only", "", "run only these suites, separated by commas: redirects, tracked, before, connections, latency, soak, workers, statistics, create, first-clicks, million, reputation, import, import-clicks, idle")
	flag.IntVar(&s.runs, "runs", 5, "how many runs a redirect figure is the median of")
	flag.DurationVar(&s.length, "length", 10*time.Second, "the length of one such run")
	flag.IntVar(&s.million, "million", 1_000_000, "the number that stands for a million links or clicks")
	flag.StringVar(&s.before, "before", "", "the `path` of another build of hopline, for the suite before")
	bare := flag.String("bare", "", "serve the bare handler at this address, with the links on standard input, as the suites do")
	flag.Parse()
	if *bare != "" {
		log.Fatal(serveBare(*bare, os.Stdin))
	}

	if err := run(s, *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(s settings, only string) error {
	if runtime.GOOS != "linux" {
		return errors.New("it reads CPU time and memory from /proc, so it needs Linux")
	}
	for _, program := range []string{"wrk", "nginx"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is not on PATH; on Debian, run: apt-get install wrk nginx-light", program)
		}
	}
	chosen := suites
	if only != "" {
		chosen = nil
		for name := range strings.SplitSeq(only, ",") {
			i := slices.IndexFunc(suites, func(s suite) bool { return s.name == name })
			if i < 0 {
				return fmt.Errorf("there is no suite %q; -help lists them", name)
			}
			chosen = append(chosen, suites[i])
		}
	}

	ctx, cancel := harness.RunContext(runTimeout)
	defer cancel()

	var results table
	results.stolenShare()
	defer results.print()
	for _, suite := range chosen {
		harness.Progress("%s", suite.name)
		if err := withTestbed(ctx, s, &results, suite.run); err != nil {
			return fmt.Errorf("%s: %w", suite.name, err)
		}
	}
	if missed := results.missed(); missed > 0 {
		return fmt.Errorf("%d targets were missed", missed)
	}
	return nil
}
