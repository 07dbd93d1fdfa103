// Package app builds Hopline's server and worker from the other areas, and starts and stops their parts in order.
//
// This area holds wiring only: this package, the settings (config) and the command line (cli).
// Rules about links, clicks or users belong in the areas below it, none of which imports it.
//
// [Server] and [Worker] are ordinary values, so tests run the same wiring as production. Either can
// start while MongoDB or Redis is down, and recovers without a restart. Until it has migrated MongoDB
// it answers 503 and writes nothing there, since a write would create a collection without its options.
package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"
	_ "time/tzdata" // Statistics take any IANA zone, and a container may have none.

	"hopline/internal/app/config"
	"hopline/internal/auth/password"
	"hopline/internal/platform/telemetry/span"
)

// Options are the settings, output, logger and clock that a process runs with.
type Options struct {
	Config *config.Config
	// Out receives text for the person who started the process. The log goes to Logger.
	Out    io.Writer
	Logger *slog.Logger
	Now    func() time.Time

	// Only tests change these, so they are not settings. For the last two, zero means the default.
	PasswordCost    password.Cost
	ChallengeEffort int
	AdmissionWait   time.Duration

	// tracer is off in a command that is neither a server nor a worker, and shortened is nil outside a server.
	tracer    span.Tracer
	shortened func(time.Duration)
}

// background runs loops that are stopped together, at their own point in the shutdown.
type background struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func newBackground() *background {
	ctx, cancel := context.WithCancel(context.Background())
	return &background{ctx: ctx, cancel: cancel}
}

func (b *background) run(loop func(context.Context)) { b.running.Go(func() { loop(b.ctx) }) }

func (b *background) stop() {
	b.cancel()
	b.running.Wait()
}

// run serves on the listeners while live starts the process, runs it and shuts it down.
// A listener that fails ends the context of live.
func run(stop context.Context, live func(context.Context) error, listeners ...*listener) error {
	ctx, fail := context.WithCancelCause(stop)
	defer fail(nil)
	for _, l := range listeners {
		l.serve(fail)
		defer l.close()
	}
	err := live(ctx)
	if stop.Err() == nil {
		return cmp.Or(err, context.Cause(ctx))
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(stop)) {
		// Being stopped while waiting for a store is no failure.
		return nil
	}
	return err
}
