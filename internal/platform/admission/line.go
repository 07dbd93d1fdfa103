package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"hopline/internal/platform/fault"
)

const (
	// defaultWait is how long one request waits in all, which leaves time to refuse it within a second.
	defaultWait = 500 * time.Millisecond
	// minWait lets a request that has used up its wait still take a turn that is free.
	minWait = 20 * time.Millisecond
)

type waitKey struct{}

// WithWait returns the context of a request that waits so long in lines. Zero means the default.
// Any other context waits until it ends.
func WithWait(ctx context.Context, wait time.Duration) context.Context {
	left := new(atomic.Int64)
	left.Store(int64(cmp.Or(wait, defaultWait)))
	return context.WithValue(ctx, waitKey{}, left)
}

// RenewWait gives back to a request the time that it has waited, since refusing it now would waste work.
func RenewWait(ctx context.Context) {
	if left, limited := ctx.Value(waitKey{}).(*atomic.Int64); limited {
		left.Store(max(left.Load(), int64(defaultWait)))
	}
}

// countWait takes a wait that has just ended off those that the request has left.
func countWait(ctx context.Context, began time.Time) {
	if left, limited := ctx.Value(waitKey{}).(*atomic.Int64); limited {
		left.Add(-int64(time.Since(began)))
	}
}

// Line gives requests turns at some work, and refuses one that would wait too long.
type Line struct {
	turns   *Turns
	refusal *fault.Error
}

// OwnLine gives each holder that many turns at once. A request's waits in such lines add up.
// The refusal is RATE_LIMITED, with the message.
func OwnLine(each int, message string) Line {
	return Line{NewTurns(math.MaxInt, each), retryLater(fault.RateLimited, "%s", message)}
}

// SharedLine is for the turns of the whole server, of which a holder gets each. A wait here is
// caused by others, so it does not shorten the request's later ones. The refusal is UNAVAILABLE.
func SharedLine(all, each int, message string) Line {
	return Line{NewTurns(all, each), retryLater(fault.Unavailable, "%s", message)}
}

// Wait returns when it is the holder's turn, which lasts until done is called.
func (l Line) Wait(ctx context.Context, holder string) (done func(), err error) {
	waiting := ctx
	if left, limited := ctx.Value(waitKey{}).(*atomic.Int64); limited {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, max(time.Duration(left.Load()), minWait))
		defer cancel()
	}
	if l.refusal.Code == fault.RateLimited {
		defer countWait(ctx, time.Now())
	}
	switch done, err := l.turns.Wait(waiting, holder); {
	case err == nil:
		return done, nil
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, fmt.Errorf("wait for a turn: %w", ctx.Err())
	default:
		return nil, l.refusal
	}
}
