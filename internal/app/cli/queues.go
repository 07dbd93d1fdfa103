package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"hopline/internal/app"
	"hopline/internal/app/config"
	"hopline/internal/platform/queue"
)

// A queueAction is the body of `hopline queues` or of one of its subcommands.
type queueAction func(ctx context.Context, q *queue.Queue, opts app.Options, args []string) error

func (b builder) queues() *cobra.Command {
	command := func(use, short string, run queueAction) *cobra.Command {
		cmd := b.local(use, short, func(ctx context.Context, opts app.Options, args []string) error {
			return app.WithQueue(opts, func(q *queue.Queue) error { return run(ctx, q, opts, args) })
		}, "data-dir", "redis-url")
		cmd.ValidArgsFunction = b.completeQueue
		return cmd
	}
	cmd := command("queues", "Show and control the background jobs", listQueues)
	cmd.AddCommand(
		command("workers", "List the running workers", listWorkers),
		command("failed QUEUE", "List a queue's failed tasks", listFailures),
		command("pause QUEUE", "Stop a queue's tasks from running", onQueue((*queue.Queue).Pause, "paused")),
		command("resume QUEUE", "Let a paused queue's tasks run again", onQueue((*queue.Queue).Resume, "resumed")),
		command("run QUEUE", "Run a periodic job now", onQueue((*queue.Queue).RunNow, "a run is queued")),
		command("clear QUEUE", "Delete the records of all a queue's failures", onQueue((*queue.Queue).ClearFailures, "the failures are deleted")),
		command("retry QUEUE ID", "Run a periodic job in place of a run that failed", onFailure((*queue.Queue).Retry, "a run is queued")),
		command("delete QUEUE ID", "Delete the record of one failure", onFailure((*queue.Queue).DeleteFailure, "the failure is deleted")),
	)
	return cmd
}

// onQueue returns an action that calls the method with the QUEUE argument, and then prints done.
func onQueue(method func(*queue.Queue, context.Context, string) error, done string) queueAction {
	return func(ctx context.Context, q *queue.Queue, opts app.Options, args []string) error {
		return confirm(opts.Out, args[0], done, method(q, ctx, args[0]))
	}
}

// onFailure is [onQueue] for a method that also takes the ID argument.
func onFailure(method func(*queue.Queue, context.Context, string, string) error, done string) queueAction {
	return func(ctx context.Context, q *queue.Queue, opts app.Options, args []string) error {
		return confirm(opts.Out, args[0], done, method(q, ctx, args[0], args[1]))
	}
}

func confirm(out io.Writer, name, done string, err error) error {
	if err == nil {
		_, err = fmt.Fprintf(out, "%s: %s\n", name, done)
	}
	return err
}

// completeQueue offers the names in Redis for a QUEUE argument. A shell has no place to show an
// error, so a failure offers none.
func (b builder) completeQueue(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	cfg, err := config.Load(b.program, cmd.Flags(), b.console.Environ)
	if err == nil && len(args) == 0 && strings.Contains(cmd.Use, " QUEUE") {
		_ = app.WithQueue(app.Options{Config: cfg}, func(q *queue.Queue) error {
			all, err := q.Statuses(cmd.Context())
			for _, status := range all {
				names = append(names, status.Name)
			}
			return err
		})
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func listQueues(ctx context.Context, q *queue.Queue, opts app.Options, _ []string) error {
	all, err := q.Statuses(ctx)
	if err != nil {
		return err
	}
	const header = "QUEUE\tSTATE\tWAITING\tRUNNING\tLATENCY\tPER MINUTE\tFAILED\tWORKERS\tEVERY\tLAST SUCCESS"
	return printTable(opts.Out, header, "There are no queues, since no worker has run on this Redis.", all, func(s queue.Status) string {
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
			success = max(opts.Now().Sub(s.LastSuccess), 0).Round(time.Second).String() + " ago"
		}
		return fmt.Sprintf("%s\t%s\t%d\t%d\t%s\t%d\t%d\t%d\t%s\t%s",
			s.Name, state, s.Waiting, s.Running, s.Latency.Round(time.Millisecond), s.PerMinute, s.Failures, s.Workers, every, success)
	})
}

func listWorkers(ctx context.Context, q *queue.Queue, opts app.Options, _ []string) error {
	workers, err := q.Workers(ctx)
	if err != nil {
		return err
	}
	return printTable(opts.Out, "HOST\tPID\tSTARTED\tQUEUES", "No worker is running.", workers, func(w queue.Worker) string {
		return fmt.Sprintf("%s\t%d\t%s\t%d", w.Host, w.PID, w.Started.UTC().Format(time.RFC3339), len(w.Jobs))
	})
}

func listFailures(ctx context.Context, q *queue.Queue, opts app.Options, args []string) error {
	failures, err := q.Failures(ctx, args[0])
	if err != nil {
		return err
	}
	return printTable(opts.Out, "ID\tFAILED\tERROR", "There are no failed tasks.", failures, func(f queue.Failure) string {
		// An error may quote untrusted text, so %q escapes its control characters.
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
