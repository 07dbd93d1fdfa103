package main

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"hopline/internal/dev/harness"
)

// row is one target and what was measured against it.
type row struct {
	name, target, measured string
	met                    bool
	// stolen is the share of the machine's CPU time that its host withheld since the row before.
	stolen float64
}

type table struct {
	rows []row
	// ticks and stolenTicks are the machine's when the last row was added.
	ticks, stolenTicks int64
}

// stolenShare returns the share of CPU time that was stolen since the last call.
func (t *table) stolenShare() float64 {
	ticks, stolen, err := machineTicks()
	if err != nil {
		return math.NaN()
	}
	if ticks-t.ticks < 100 && len(t.rows) > 0 { // Rows from one measurement.
		return t.rows[len(t.rows)-1].stolen
	}
	share := float64(stolen-t.stolenTicks) / float64(ticks-t.ticks)
	t.ticks, t.stolenTicks = ticks, stolen
	return share
}

func (t *table) add(name, target string, met bool, format string, args ...any) {
	r := row{name, target, fmt.Sprintf(format, args...), met, t.stolenShare()}
	t.rows = append(t.rows, r)
	harness.Progress("  %s: %s (%.0f%% of CPU time stolen)", name, r.measured, 100*r.stolen)
}

func (t *table) missed() (n int) {
	for _, r := range t.rows {
		if !r.met {
			n++
		}
	}
	return n
}

func (t *table) print() {
	fmt.Printf("\n%d cores, %s\n\n| Benchmark | Target | Measured | Met | CPU time stolen |\n|---|---|---|---|---|\n", runtime.NumCPU(), runtime.Version())
	for _, r := range t.rows {
		fmt.Printf("| %s | %s | %s | %s | %.0f%% |\n", r.name, r.target, r.measured, map[bool]string{true: "yes", false: "NO"}[r.met], 100*r.stolen)
	}
}

func median[T cmp.Ordered](values []T) T { return percentile(values, 50) }

func percentile[T cmp.Ordered](values []T, p int) T {
	return slices.Sorted(slices.Values(values))[(len(values)-1)*p/100]
}

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
