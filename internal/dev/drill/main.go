// Command drill breaks the parts of a running Hopline, and checks that it keeps its promises.
//
// Two servers, a worker and their stores run as real processes on loopback, under a light load. A
// history records every write that was acknowledged and every redirect that was served, and after
// each scenario the installation is compared with it. docs/failures.md gives the figures.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hopline/internal/dev/harness"
)

// longest bounds the whole run.
const longest = 40 * time.Minute

type settings struct {
	bin string
	// timed says whether a missed time limit fails a scenario. The times are always measured.
	timed bool
}

func main() {
	var s settings
	only := flag.String("only", "", "run only these scenarios, separated by commas: "+names(scenarios))
	short := flag.Bool("short", false, "run the few scenarios meant for CI; implies -untimed")
	untimed := flag.Bool("untimed", false, "let no time limit fail a scenario, for a busy machine")
	flag.StringVar(&s.bin, "bin", "bin", "the folder of hopline and hopline-worker")
	flag.Parse()
	s.timed = !*short && !*untimed

	chosen, err := choose(*only, *short)
	if err == nil {
		err = run(s, chosen)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "drill:", err)
		os.Exit(1)
	}
}

func run(s settings, chosen []scenario) (err error) {
	if s.bin, err = filepath.Abs(s.bin); err != nil {
		return err
	}
	if err := clearEnvironment(); err != nil {
		return err
	}
	ctx, cancel := harness.RunContext(longest)
	defer cancel()

	var (
		results table
		in      *installation
		failed  []scenario
	)
	for _, sc := range chosen {
		if ctx.Err() != nil {
			break
		}
		harness.Progress("%s", sc.name)
		// Scenarios follow each other on one installation, as failures do in life.
		if in != nil && in.topology != sc.topology {
			in.close(false)
			in = nil
		}
		if in == nil {
			in, err = install(ctx, s.bin, sc.topology)
		}
		r := result{scenario: sc}
		if err == nil {
			r = sc.perform(ctx, in, s.timed)
		} else {
			r.faults = []string{"install: " + err.Error()}
		}
		results.add(r)
		if len(r.faults) > 0 {
			failed = append(failed, sc)
			in.close(true)
			in = nil
		}
	}
	in.close(false)
	results.print(os.Stdout)
	if len(failed) > 0 {
		err = fmt.Errorf("these scenarios failed: %s", names(failed))
	}
	return errors.Join(err, ctx.Err())
}

// clearEnvironment unsets the user's own settings, so that the drill never touches their stores,
// mail server or collector.
func clearEnvironment() (err error) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "HOPLINE_") || strings.HasPrefix(name, "OTEL_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	return err
}
