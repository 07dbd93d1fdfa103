// Package wake lets a polling loop sleep while it has no work.
//
// A loop waits on a [Signal] between two polls. The signal says only that there may be work: the
// loop still finds that work in its store, so a lost or repeated signal cannot make it wrong.
// Each process has one [Stream], which turns writes to MongoDB into signals.
package wake

import (
	"context"
	"time"

	"hopline/internal/platform/mongodb"
)

// backoff sets how a loop slows down: it waits for 1/backoff of the time since it was last woken.
// Work that falls due some time after a write, such as a retry, is therefore late by at most
// that share of its delay, and needs no timer of its own.
const backoff = 4

// Signal wakes one loop. Any goroutine may call Wake, and only the loop may call Wait.
type Signal struct {
	woken   chan struct{}
	wokenAt time.Time
	// stream is nil if the signal does not come from MongoDB.
	stream *Stream
}

// NewSignal returns a signal for work that arises within this process.
func NewSignal() *Signal { return &Signal{woken: make(chan struct{}, 1), wokenAt: time.Now()} }

// Wake ends the loop's current wait, or else its next one. It never blocks.
func (s *Signal) Wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// Wait returns when the loop should poll again, or with an error when ctx ends.
//
// It waits for at least shortest, and for no more than that while the signal's stream is closed.
// Otherwise the wait grows towards longest while nothing happens, and [Signal.Wake] cuts it short.
func (s *Signal) Wait(ctx context.Context, shortest, longest time.Duration) error {
	began, wait := time.Now(), shortest
	if s.stream == nil || s.stream.open.Load() {
		wait = max(shortest, min(began.Sub(s.wokenAt)/backoff, longest))
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(wait):
		return nil
	case <-s.woken:
		s.wokenAt = time.Now()
		return mongodb.Pause(ctx, shortest-time.Since(began))
	}
}
