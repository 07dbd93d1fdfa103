// Package doctor examines an installation's stores and disk, and says what to fix.
//
// An examination changes no data and prints no password. A store that is down or frozen is reported
// within seconds, and the other checks still run. Running servers use [Proxies] to record in
// MongoDB what only they can see.
package doctor

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// connectTimeout bounds the wait for a store's first answer.
const connectTimeout = 5 * time.Second

// Level says how much a finding matters.
type Level string

// A Warning is a risk, and a Problem is something that does not work.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "PROBLEM"
)

// Finding is the result of one check.
type Finding struct {
	Level   Level
	Subject string
	Found   string
	// Fix is empty if the level is OK.
	Fix string
}

// Report collects findings.
type Report []Finding

// Pass adds a check that found nothing wrong.
func (r *Report) Pass(subject, found string) { *r = append(*r, Finding{OK, subject, found, ""}) }

// Warn adds a risk.
func (r *Report) Warn(subject, found, fix string) {
	*r = append(*r, Finding{Warning, subject, found, fix})
}

// Fail adds something that does not work.
func (r *Report) Fail(subject, found, fix string) {
	*r = append(*r, Finding{Problem, subject, found, fix})
}

// Print writes the findings, and returns an error if any is a [Problem].
func (r *Report) Print(out io.Writer) error {
	var b strings.Builder
	problems := 0
	for _, f := range *r {
		fmt.Fprintf(&b, "%-8s %-9s %s\n", f.Level, f.Subject, f.Found)
		if f.Fix != "" {
			fmt.Fprintf(&b, "%18s Fix: %s\n", "", f.Fix)
		}
		if f.Level == Problem {
			problems++
		}
	}
	if _, err := io.WriteString(out, b.String()); err != nil {
		return fmt.Errorf("print the report: %w", err)
	}
	if problems > 0 {
		return fmt.Errorf("problems found: %d", problems)
	}
	return nil
}

func size(bytes int64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%d MB", bytes>>20)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/(1<<30))
}
