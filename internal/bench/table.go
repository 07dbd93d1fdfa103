package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"

	"hopline/internal/harness"
)

// row is one target and what was measured against it.
type row struct {
	name, target, measured string
	met                    bool
}

type table struct{ rows []row }

func (t *table) add(name, target string, met bool, format string, args ...any) {
	t.rows = append(t.rows, row{name, target, fmt.Sprintf(format, args...), met})
	harness.Progress("  %s: %s", name, t.rows[len(t.rows)-1].measured)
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
	fmt.Printf("\n%d cores, %s\n\n| Benchmark | Target | Measured | Met |\n|---|---|---|---|\n", runtime.NumCPU(), runtime.Version())
	for _, r := range t.rows {
		fmt.Printf("| %s | %s | %s | %s |\n", r.name, r.target, r.measured, map[bool]string{true: "yes", false: "NO"}[r.met])
	}
}

func median[T cmp.Ordered](values []T) T { return percentile(values, 50) }

func percentile[T cmp.Ordered](values []T, p int) T {
	return slices.Sorted(slices.Values(values))[(len(values)-1)*p/100]
}

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
