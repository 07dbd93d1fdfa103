// Package app builds Hopline's processes from their parts, and starts and stops them in order.
//
// A process is a value, so tests run the same wiring as production. It starts with a store down
// and recovers without a restart. Until it has migrated MongoDB it answers 503 and writes nothing
// there, since a write would create a collection without its options.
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

// Options are what a process takes from its surroundings.
type Options struct {
	Config *config.Config
	// Out gets what is meant for the person who started the process, and no log.
	Out    io.Writer
	Logger *slog.Logger
	Now    func() time.Time

	// Only tests change these, so they are not settings. Zero is the standard value of the last two.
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

// run answers on the listeners for as long as a process lives, which includes its start.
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
