// Package cli has the commands that are clients of a running server: shorten, import and export.
//
// They use the REST API alone, and open no database. Results go to standard output and all else to
// standard error. A file that they write is whole or absent. While the server or its MongoDB is
// down, a call that is safe to repeat is repeated for a while, and then the command fails.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// The exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
	// exitRowsFailed is for an import that ran to its end, but not for every row.
	exitRowsFailed  = 3
	exitInterrupted = 130
)

// Command is one of the client commands. It takes flags of its own, and none of the server's.
type Command struct {
	Name string
	// Args names the arguments, for a list of commands.
	Args    []string
	Summary string
	// define adds the command's flags, and returns what to do once they are parsed.
	define func(*flag.FlagSet) action
}

type action func(ctx context.Context, server *client, console Console, args []string) error

// Commands returns them all.
func Commands() []Command {
	return []Command{
		{"shorten", []string{"URL"}, "Make a link on a running server, and print its short URL.", defineShorten},
		{"import", []string{"FILE"}, "Import links into a running server from CSV, TSV, xlsx or JSON.", defineImport},
		{"export", []string{"[links|clicks|stats]"}, "Export from a running server as CSV or JSON Lines.", defineExport},
	}
}

// Main is [Command.Run] in this process. It handles Ctrl-C by itself.
func (c Command) Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends a command that is blocked on its input.
	context.AfterFunc(ctx, stop)
	return c.Run(ctx, args, System())
}

// Run takes the arguments that follow the command's name, and returns the exit status.
func (c Command) Run(ctx context.Context, args []string, console Console) int {
	err := c.run(ctx, args, console)
	if err == nil {
		return 0
	}
	status := exitFailed
	if known, ok := errors.AsType[*exitError](err); ok {
		status = known.status
	} else if ctx.Err() != nil {
		status, err = exitInterrupted, errors.New("interrupted")
	}
	console.say("hopline %s: %v", c.Name, err)
	return status
}

func (c Command) run(ctx context.Context, args []string, console Console) error {
	flags := flag.NewFlagSet(c.Name, flag.ContinueOnError)
	baseURL := flags.String("base-url", "", "The server's `URL`, in place of HOPLINE_BASE_URL.")
	act := c.define(flags)
	args, err := parse(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = io.WriteString(console.Out, c.help(flags))
		return err
	}
	if err != nil {
		return usage("%v; `hopline %s --help` lists the flags", err, c.Name)
	}
	server, err := connect(*baseURL, console)
	if err != nil {
		return err
	}
	defer server.http.CloseIdleConnections()
	return act(ctx, server, console, args)
}

// An exitError is a failure with an exit status of its own.
type exitError struct {
	status  int
	message string
}

func (e *exitError) Error() string { return e.message }

func exit(status int, format string, args ...any) error {
	return &exitError{status, fmt.Sprintf(format, args...)}
}

func usage(format string, args ...any) error { return exit(exitUsage, format, args...) }
