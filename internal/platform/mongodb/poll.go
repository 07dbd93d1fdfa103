package mongodb

import (
	"context"
	"log/slog"
	"time"
)

// Pause waits between two calls to a store. It returns early, with the cause, when ctx ends.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// Outage logs when something that is tried again and again begins to fail, and when it recovers.
// It is for one goroutine.
type Outage struct {
	Log          *slog.Logger
	Began, Ended string
	failing      bool
}

// Report takes the result of one try. A try that ctx cut short says nothing.
func (o *Outage) Report(ctx context.Context, err error) {
	if ctx.Err() != nil || o.failing == (err != nil) {
		return
	}
	o.failing = err != nil
	if o.failing {
		o.Log.WarnContext(ctx, o.Began, "error", err)
	} else {
		o.Log.InfoContext(ctx, o.Ended)
	}
}

// Failing reports whether the last try failed.
func (o *Outage) Failing() bool { return o.failing }
