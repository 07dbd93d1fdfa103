// Package harness has what the benchmark and the drill both need to drive real Hopline processes
// on loopback: addresses, waiting, and a client of the API. No part of the product imports it.
package harness

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"

	"hopline/internal/ops/embedded/child"
	"hopline/internal/platform/mongodb"
)

// Progress prints a line with the time to standard error, since the results go to standard output.
func Progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, time.Now().Format(time.TimeOnly)+" "+format+"\n", args...)
}

// RunContext returns the context of a whole run, which ends after longest or when the run is interrupted.
func RunContext(longest time.Duration) (context.Context, context.CancelFunc) {
	// By default a closed output would kill the process, and leave its servers running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithTimeout(ctx, longest)
	return ctx, func() { cancel(); stop() }
}

// WithPath returns a store's URL, which must be valid, with another database in it.
func WithPath(address, path string) string {
	u, _ := url.Parse(address)
	u.Path = "/" + path
	return u.String()
}

// FreeAddress returns a loopback address that is free now.
func FreeAddress() (string, error) {
	port, err := child.FreePort()
	return child.Address(port), err
}

// Await calls condition until it reports true or fails, or the timeout has passed.
func Await(ctx context.Context, timeout time.Duration, what string, condition func() (bool, error)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("waited %s until %s", timeout, what))
	defer cancel()
	for {
		if held, err := condition(); held || err != nil {
			return err
		}
		if mongodb.Pause(ctx, 100*time.Millisecond) != nil {
			return context.Cause(ctx)
		}
	}
}
