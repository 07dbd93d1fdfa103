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
	// Polling starts fast, for a small file, and slows down to stay within the key's request rate.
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

// clicksKind is the kind of an import whose rows are single clicks.
const clicksKind = "clicks"

// An importState is an import as the server last reported it.
type importState struct {
	ID, Status, Kind string
	Preview          struct {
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

func (s *importState) path() string { return "/imports/" + url.PathEscape(s.ID) }

func (s *importState) inProgress() bool { return s.Status == queued || s.Status == running }

func (s *importState) refresh(ctx context.Context, server *client, retryLimit time.Duration) error {
	s.FailureFields = nil // The server leaves out an empty list, so decoding would keep an earlier run's.
	return server.call(ctx, retryLimit, http.MethodGet, s.path(), nil, s)
}

// describe prints the detected columns, and those that will not be imported.
func (s *importState) describe(console Console) {
	var pairs []string
	unused := slices.Clone(s.Preview.Columns)
	for _, m := range s.Preview.Mapping {
		pairs = append(pairs, m.Field+"="+m.Column)
		unused = slices.DeleteFunc(unused, func(column string) bool { return column == m.Column })
	}
	console.logf("Import %s", s.ID)
	if s.Preview.Source != "" {
		console.logf("  Format:        %s", s.Preview.Source)
	}
	if len(pairs) > 0 {
		console.logf("  Detected:      %s", strings.Join(pairs, ", "))
	}
	if len(unused) > 0 {
		console.logf("  Other columns: %s", strings.Join(unused, ", "))
	}
}

// follow polls the import and shows its progress until it ends.
func (s *importState) follow(ctx context.Context, server *client) error {
	progress := &progressBar{console: server.console}
	defer progress.end()
	for pause := firstPoll; s.inProgress(); pause = min(2*pause, slowestPoll) {
		s.show(progress)
		if err := server.console.pause(ctx, pause); err != nil {
			return err
		}
		if err := s.refresh(ctx, server, longRetryLimit); err != nil {
			return fmt.Errorf("%w\nThe import may still be running: `hopline import --id %s` takes it up again", err, s.ID)
		}
	}
	if s.Status == done {
		s.show(progress)
	}
	return nil
}

func (s *importState) show(progress *progressBar) {
	doing := "Importing"
	switch {
	case s.WaitingUntil != nil:
		doing = "Waiting for quota until " + s.WaitingUntil.Local().Format("15:04")
	case s.Status == queued && s.TotalRows == 0:
		progress.show("Waiting for a worker", 0, 0, "")
		return
	case s.TotalRows == 0:
		progress.show("Reading the file", 0, 0, "")
		return
	case s.Settings.DryRun:
		doing = "Checking"
	}
	progress.show(doing, s.Counts.rows(), s.TotalRows, fmt.Sprintf("%d of %d rows", s.Counts.rows(), s.TotalRows))
}

// cancel stops the import after Ctrl-C, which has already ended ctx.
func (s *importState) cancel(ctx context.Context, server *client) error {
	if err := server.call(context.WithoutCancel(ctx), 0, http.MethodPost, s.path()+"/cancel", nil, s); err != nil {
		return exit(exitInterrupted, "interrupted, but import %s could not be cancelled: %v", s.ID, err)
	}
	return exit(exitInterrupted, "interrupted; import %s is %s after %d rows. What it has imported stays, and running it again makes no duplicates.", s.ID, s.Status, s.Counts.rows())
}

// listProblems prints the remarks and the first problems. forMore says where to find any others.
func (s *importState) listProblems(ctx context.Context, server *client, forMore string) error {
	var page struct {
		Data []struct {
			Line                   int
			Outcome, Field, Detail string
		}
		Next string `json:"next_cursor"`
	}
	if err := server.call(ctx, longRetryLimit, http.MethodGet, fmt.Sprintf("%s/problems?limit=%d", s.path(), shownProblems), nil, &page); err != nil {
		return err
	}
	for _, remark := range s.Remarks {
		server.console.logf("%s", remark)
	}
	for _, p := range page.Data {
		if p.Field != "" {
			p.Detail += " (field " + p.Field + ")"
		}
		server.console.logf("Line %d, %s: %s", p.Line, p.Outcome, p.Detail)
	}
	if page.Next != "" {
		server.console.logf("There are more. %s", forMore)
	}
	return nil
}

func (s *importState) summarise(to io.Writer) error {
	lead, c := "", s.Counts
	if s.Settings.DryRun {
		lead = "Dry run: "
	}
	line := fmt.Sprintf("%d created, %d updated, %d unchanged, %d skipped, %d failed", c.Created, c.Updated, c.Unchanged, c.Skipped, c.Failed)
	if s.Kind == clicksKind {
		line = fmt.Sprintf("%d clicks added, %d there already, %d without a link, %d failed", c.Created, c.Unchanged, c.Skipped, c.Failed)
	}
	_, err := fmt.Fprintln(to, lead+line)
	return err
}

// result returns the error that the command ends with. It is nil if the import finished and no row failed.
func (s *importState) result(flags *pflag.FlagSet) error {
	switch {
	case s.Failure != nil:
		return errors.New(*s.Failure + flagHints(flags, s.FailureFields...))
	case s.Status == cancelled:
		return errors.New("the import was cancelled on the server")
	case s.Status != done:
		return fmt.Errorf("the import is %q", s.Status)
	case s.Counts.Failed > 0:
		return exit(exitRowsFailed, "%d of %d rows failed", s.Counts.Failed, s.Counts.rows())
	}
	return nil
}
