package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

const (
	// Polls begin quick, for a small file, and slow down to spare the key's request rate.
	firstPoll, slowestPoll = 50 * time.Millisecond, time.Second
	shownProblems          = 10
)

// The statuses that the command acts on.
const (
	queued    = "queued"
	running   = "running"
	done      = "done"
	cancelled = "cancelled"
)

// A job is an import as the server last told of it.
type job struct {
	ID, Status string
	Preview    struct {
		Source    string
		Columns   []string
		Mapping   []assignment
		Encodings []struct {
			Encoding string
			Cells    []string
		}
	}
	Settings struct {
		DryRun bool `json:"dry_run"`
	}
	TotalRows     int64 `json:"total_rows"`
	Counts        counts
	Remarks       []string
	Failure       *string
	FailureFields []string   `json:"failure_fields"`
	WaitingUntil  *time.Time `json:"waiting_until"`
}

type counts struct{ Created, Updated, Unchanged, Skipped, Failed int64 }

func (c counts) rows() int64 { return c.Created + c.Updated + c.Unchanged + c.Skipped + c.Failed }

func (j *job) path() string { return "/imports/" + url.PathEscape(j.ID) }

func (j *job) underWay() bool { return j.Status == queued || j.Status == running }

func (j *job) refresh(ctx context.Context, server *client, patience time.Duration) error {
	j.FailureFields = nil // The server leaves out an empty list, so decoding would keep an earlier run's.
	return server.call(ctx, patience, http.MethodGet, j.path(), nil, j)
}

// describe shows what was detected, so that a column which is left out is seen to be.
func (j *job) describe(console Console) {
	var pairs []string
	unused := slices.Clone(j.Preview.Columns)
	for _, m := range j.Preview.Mapping {
		pairs = append(pairs, m.Field+"="+m.Column)
		unused = slices.DeleteFunc(unused, func(column string) bool { return column == m.Column })
	}
	console.say("Import %s", j.ID)
	if j.Preview.Source != "" {
		console.say("  Format:        %s", j.Preview.Source)
	}
	if len(pairs) > 0 {
		console.say("  Detected:      %s", strings.Join(pairs, ", "))
	}
	if len(unused) > 0 {
		console.say("  Other columns: %s", strings.Join(unused, ", "))
	}
}

// follow returns once the import has ended.
func (j *job) follow(ctx context.Context, server *client) error {
	progress := &bar{console: server.console}
	defer progress.end()
	for pause := firstPoll; j.underWay(); pause = min(2*pause, slowestPoll) {
		j.show(progress)
		if err := server.console.pause(ctx, pause); err != nil {
			return err
		}
		if err := j.refresh(ctx, server, patiently); err != nil {
			return fmt.Errorf("%w\nThe import may still be running: `hopline import --id %s` takes it up again", err, j.ID)
		}
	}
	if j.Status == done {
		j.show(progress)
	}
	return nil
}

func (j *job) show(progress *bar) {
	doing := "Importing"
	switch {
	case j.WaitingUntil != nil:
		doing = "Waiting for quota until " + j.WaitingUntil.Local().Format("15:04")
	case j.Status == queued && j.TotalRows == 0:
		progress.show("Waiting for a worker", 0, 0, "")
		return
	case j.TotalRows == 0:
		progress.show("Reading the file", 0, 0, "")
		return
	case j.Settings.DryRun:
		doing = "Checking"
	}
	progress.show(doing, j.Counts.rows(), j.TotalRows, fmt.Sprintf("%d of %d rows", j.Counts.rows(), j.TotalRows))
}

// cancel stops the import after Ctrl-C, which has already ended ctx.
func (j *job) cancel(ctx context.Context, server *client) error {
	if err := server.call(context.WithoutCancel(ctx), 0, http.MethodPost, j.path()+"/cancel", nil, j); err != nil {
		return exit(exitInterrupted, "interrupted, but import %s could not be cancelled: %v", j.ID, err)
	}
	return exit(exitInterrupted, "interrupted; import %s is %s after %d rows. Links made so far stay, and running it again makes no duplicates.", j.ID, j.Status, j.Counts.rows())
}

func (j *job) listProblems(ctx context.Context, server *client) error {
	var page struct {
		Data []struct {
			Line                   int
			Outcome, Field, Detail string
		}
		Next string `json:"next_cursor"`
	}
	if err := server.call(ctx, patiently, http.MethodGet, fmt.Sprintf("%s/problems?limit=%d", j.path(), shownProblems), nil, &page); err != nil {
		return err
	}
	for _, remark := range j.Remarks {
		server.console.say("%s", remark)
	}
	for _, p := range page.Data {
		if p.Field != "" {
			p.Detail += " (field " + p.Field + ")"
		}
		server.console.say("Line %d, %s: %s", p.Line, p.Outcome, p.Detail)
	}
	if page.Next != "" {
		server.console.say("There are more. --errors FILE writes them all.")
	}
	return nil
}

func (j *job) summarise(to io.Writer) error {
	lead, c := "", j.Counts
	if j.Settings.DryRun {
		lead = "Dry run: "
	}
	_, err := fmt.Fprintf(to, "%s%d created, %d updated, %d unchanged, %d skipped, %d failed\n", lead, c.Created, c.Updated, c.Unchanged, c.Skipped, c.Failed)
	return err
}

// verdict is nil for an import that ran to its end with no row failing.
func (j *job) verdict(flags *pflag.FlagSet) error {
	switch {
	case j.Failure != nil:
		message := *j.Failure
		for _, field := range j.FailureFields {
			message += flagHint(flags, field)
		}
		return errors.New(message)
	case j.Status == cancelled:
		return errors.New("the import was cancelled on the server")
	case j.Status != done:
		return fmt.Errorf("the import is %q", j.Status)
	case j.Counts.Failed > 0:
		return exit(exitRowsFailed, "%d of %d rows failed", j.Counts.Failed, j.Counts.rows())
	}
	return nil
}
