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
	// defaultWait is the total time that one request may wait, which leaves time to refuse it within a
	// second.
	defaultWait = 500 * time.Millisecond
	// minWait lets a request that has used up its wait still take a turn that is free.
	minWait = 20 * time.Millisecond
)

type waitKey struct{}

// WithWait returns a context whose waits in each [Queue] are limited to that much in total. Zero
// means the default. Any other context waits until it ends.
func WithWait(ctx context.Context, wait time.Duration) context.Context {
	left := new(atomic.Int64)
	left.Store(int64(cmp.Or(wait, defaultWait)))
	return context.WithValue(ctx, waitKey{}, left)
}

// RenewWait resets the time that a request may still wait. Call it when refusing the request would
// waste work already done.
func RenewWait(ctx context.Context) {
	if left, limited := ctx.Value(waitKey{}).(*atomic.Int64); limited {
		left.Store(max(left.Load(), int64(defaultWait)))
	}
}

// CountWait subtracts the time since began from what the request may still wait.
func CountWait(ctx context.Context, began time.Time) {
	if left, limited := ctx.Value(waitKey{}).(*atomic.Int64); limited {
		left.Add(-int64(time.Since(began)))
	}
}

// Queue is a [FairSemaphore] that refuses a request which would wait too long.
type Queue struct {
	turns   *FairSemaphore
	refusal *fault.Error
}

// PerHolderQueue gives each holder that many turns at once. A request's waits in such queues add
// up. The refusal is RATE_LIMITED, with the message.
func PerHolderQueue(each int, message string) Queue {
	return Queue{NewFairSemaphore(math.MaxInt, each), retryLater(fault.RateLimited, "%s", message)}
}

// SharedQueue gives all turns at once in the whole server, and at most each to one holder. A wait here is
// caused by others, so it does not shorten the request's later ones. The refusal is UNAVAILABLE.
func SharedQueue(all, each int, message string) Queue {
	return Queue{NewFairSemaphore(all, each), retryLater(fault.Unavailable, "%s", message)}
}

// Wait returns when it is the holder's turn, which lasts until done is called.
func (l Queue) Wait(ctx context.Context, holder string) (done func(), err error) {
	waiting := ctx
	if left, limited := ctx.Value(waitKey{}).(*atomic.Int64); limited {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, max(time.Duration(left.Load()), minWait))
		defer cancel()
	}
	if l.refusal.Code == fault.RateLimited {
		defer CountWait(ctx, time.Now())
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
