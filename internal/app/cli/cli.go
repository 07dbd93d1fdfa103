// Package cli has every command of hopline and hopline-worker. commands.go lists them.
//
// There are two kinds. A local command takes the settings of package config, and opens MongoDB and
// Redis itself. A client command (shorten, import and export) only calls the REST API of a running
// server. Both write results to standard output, and everything else to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hopline/internal/app/config"
)

// The exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
	// exitRowsFailed is for an import that ran to its end, with some rows failing.
	exitRowsFailed  = 3
	exitInterrupted = 130
)

// Main runs the process's command line, and returns the exit status.
func Main(program config.Program) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// With the handler removed, a second Ctrl-C ends a command that is blocked on its input.
	context.AfterFunc(ctx, stop)
	return ExitStatus(Run(ctx, program, os.Args[1:], systemConsole()))
}

// Run runs the command that args name. If that fails, Run prints the error and returns it.
func Run(ctx context.Context, program config.Program, args []string, console Console) error {
	root := builder{program, console}.root()
	root.SetArgs(args)
	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return nil
	}
	if !parsed {
		err = usage("%v; see `%s --help`", err, cmd.CommandPath())
	}
	console.logf("%s: %v", cmd.CommandPath(), err)
	return err
}

// ExitStatus returns the exit status for a result of [Run].
func ExitStatus(err error) int {
	if err == nil {
		return 0
	}
	if known, ok := errors.AsType[*exitError](err); ok {
		return known.status
	}
	return exitFailed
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

// checkArgs requires the arguments that the command's Use names. Unlike cobra's validators, it does
// not print a stray word among flags, which may be a secret that was meant as a flag's value.
func checkArgs(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == len(strings.Fields(cmd.Use))-1:
		return nil
	case !cmd.HasSubCommands():
		return fmt.Errorf("write `%s`", cmd.UseLine())
	case cmd.Flags().NFlag() > 0:
		return errors.New("an argument is neither a command nor a flag's value (write each flag as --name=value)")
	default:
		return fmt.Errorf("there is no command %q", args[0])
	}
}

// explainFlagError replaces pflag's message for -name=value, which would print the value.
func explainFlagError(_ *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		return errors.New("write each flag with two dashes")
	}
	return err
}
