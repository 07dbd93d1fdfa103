package main

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"hopline/internal/dev/harness"
)

// faultsShown keeps one cause, seen by many visits, from filling the screen.
const faultsShown = 8

type result struct {
	scenario
	findings
	progress
	mayLose int
	notes   string
}

type table struct{ rows []result }

func (t *table) add(r result) {
	t.rows = append(t.rows, r)
	for _, fault := range r.faults[:min(len(r.faults), faultsShown)] {
		harness.Progress("  FAULT: %s", fault)
	}
	if more := len(r.faults) - faultsShown; more > 0 {
		harness.Progress("  and %d more, the last of them: %s", more, r.faults[len(r.faults)-1])
	}
}

func (t *table) print(to io.Writer) {
	fmt.Fprintf(to, "\n%d cores, %s\n\n", runtime.NumCPU(), runtime.Version())
	fmt.Fprintln(to, "| Scenario | Writes | Redirects | Not served | Slowest | Stalest | Clicks lost (allowed) | Counted twice | Also | Passed |")
	fmt.Fprintln(to, "|---|---|---|---|---|---|---|---|---|---|")
	for _, r := range t.rows {
		notes, passed := r.notes, "yes"
		if r.slowestRefusal > 0 {
			notes += "; writes refused within " + seconds(r.slowestRefusal)
		}
		if len(r.faults) > 0 {
			passed = "NO"
		}
		fmt.Fprintf(to, "| %s | %d | %d | %d | %d ms | %d ms | %d (%d) | %d | %s | %s |\n",
			r.title, r.created+r.edited, r.served, r.unserved, r.slowest.Milliseconds(), r.stalest.Milliseconds(),
			r.lost, r.mayLose, r.twice, strings.TrimPrefix(notes, "; "), passed)
	}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }
