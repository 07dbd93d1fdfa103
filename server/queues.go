package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"hopline/internal/app"
	"hopline/internal/platform/queue"
)

var queuesCommand = app.Command{
	Name: "queues", Args: []string{"[ACTION]", "[QUEUE]", "[ID]"}, Run: queues,
	Summary: "Show the background jobs. ACTION is workers, failed, pause, resume, run, retry, delete or clear.",
}

var errQueuesUsage = errors.New(`write one of these, and any flags after it:
  hopline queues
  hopline queues workers
  hopline queues failed|pause|resume|run|clear QUEUE
  hopline queues retry|delete QUEUE ID`)

func queues(ctx context.Context, opts app.Options) error {
	var words [3]string
	given := copy(words[:], opts.Args)
	name, id, out := words[1], words[2], opts.Out
	action, known := map[string]struct {
		words int
		run   func(*queue.Queue) error
		done  string
	}{
		"":        {0, func(q *queue.Queue) error { return listQueues(ctx, q, out, opts.Now()) }, ""},
		"workers": {1, func(q *queue.Queue) error { return listWorkers(ctx, q, out) }, ""},
		"failed":  {2, func(q *queue.Queue) error { return listFailures(ctx, q, out, name) }, ""},
		"pause":   {2, func(q *queue.Queue) error { return q.Pause(ctx, name) }, "paused"},
		"resume":  {2, func(q *queue.Queue) error { return q.Resume(ctx, name) }, "resumed"},
		"run":     {2, func(q *queue.Queue) error { return q.RunNow(ctx, name) }, "a run is queued"},
		"clear":   {2, func(q *queue.Queue) error { return q.ClearFailures(ctx, name) }, "the failures are deleted"},
		"retry":   {3, func(q *queue.Queue) error { return q.Retry(ctx, name, id) }, "a run is queued"},
		"delete":  {3, func(q *queue.Queue) error { return q.DeleteFailure(ctx, name, id) }, "the failure is deleted"},
	}[words[0]]
	if !known || given != action.words {
		return errQueuesUsage
	}
	err := app.WithQueue(opts, action.run)
	if err == nil && action.done != "" {
		_, err = fmt.Fprintf(out, "%s: %s\n", name, action.done)
	}
	return err
}

func listQueues(ctx context.Context, q *queue.Queue, out io.Writer, now time.Time) error {
	all, err := q.Statuses(ctx)
	if err != nil {
		return err
	}
	const header = "QUEUE\tSTATE\tWAITING\tRUNNING\tLATENCY\tPER MINUTE\tFAILED\tWORKERS\tEVERY\tLAST SUCCESS"
	return printTable(out, header, "There are no queues, since no worker has run on this Redis.", all, func(s queue.Status) string {
		state, every, success := "active", "-", "never"
		if s.Paused {
			state = "paused"
		} else if s.Workers == 0 {
			state = "no worker"
		}
		if s.Every > 0 {
			every = s.Every.String()
		}
		if !s.LastSuccess.IsZero() {
			success = max(now.Sub(s.LastSuccess), 0).Round(time.Second).String() + " ago"
		}
		return fmt.Sprintf("%s\t%s\t%d\t%d\t%s\t%d\t%d\t%d\t%s\t%s",
			s.Name, state, s.Waiting, s.Running, s.Latency.Round(time.Millisecond), s.PerMinute, s.Failures, s.Workers, every, success)
	})
}

func listWorkers(ctx context.Context, q *queue.Queue, out io.Writer) error {
	workers, err := q.Workers(ctx)
	if err != nil {
		return err
	}
	return printTable(out, "HOST\tPID\tSTARTED\tQUEUES", "No worker is running.", workers, func(w queue.Worker) string {
		return fmt.Sprintf("%s\t%d\t%s\t%d", w.Host, w.PID, w.Started.UTC().Format(time.RFC3339), len(w.Jobs))
	})
}

func listFailures(ctx context.Context, q *queue.Queue, out io.Writer, name string) error {
	failures, err := q.Failures(ctx, name)
	if err != nil {
		return err
	}
	return printTable(out, "ID\tFAILED\tERROR", "There are no failed tasks.", failures, func(f queue.Failure) string {
		// An error may quote a stranger's text, which must not steer the terminal.
		return fmt.Sprintf("%s\t%s\t%q", f.ID, f.At.Format(time.RFC3339), f.Error)
	})
}

func printTable[T any](out io.Writer, header, empty string, items []T, row func(T) string) error {
	lines := []string{header}
	if len(items) == 0 {
		lines[0] = empty
	}
	for _, item := range items {
		lines = append(lines, row(item))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(table, strings.Join(lines, "\n"))
	return errors.Join(err, table.Flush())
}
