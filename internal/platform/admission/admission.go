// Package admission shares a server's memory, time and connections among its callers.
//
// Each share belongs to a holder: a user with all their keys, or the IP address of an
// unauthenticated caller. No holder can take what the others need for ordinary requests. The
// package uses no store, and each server counts for itself.
package admission

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"hopline/internal/platform/fault"
)

// DefaultMemory keeps a server under 400 MB.
const DefaultMemory = 128 << 20

const (
	// maxRunning is how many requests of one holder run at once, and maxWaiting how many more may wait.
	maxRunning, maxWaiting = 64, 1000
	// smallRequest is the most that a request may expect to need, and still go ahead of large ones.
	smallRequest = 256 << 10
	// smallHolder is the most that a holder may hold and still use the last eighth of the memory, which
	// is kept for light callers.
	smallHolder = 4 << 20
	// storeBatch is the largest batch that MongoDB sends. Its size cannot be counted until it has arrived.
	storeBatch = 16 << 20
)

// Options are a [Budget]'s settings. A zero field takes its default.
type Options struct {
	// Memory is the bytes that all requests may hold together. One holder gets three quarters at most.
	Memory int
	// Wait is the total time that a request may wait for memory and in each [Queue].
	Wait time.Duration
}

// Budget admits requests. It is safe for concurrent use.
type Budget struct {
	memory, share int
	wait          time.Duration
	turns         map[Work]*FairSemaphore

	mu sync.Mutex
	// heldUnauthenticated is the part of held that unauthenticated callers have. It is capped, since
	// one such caller can have many addresses.
	held, heldUnauthenticated int
	holders                   map[string]*holder
	waiting                   []*reservation
}

type holder struct {
	// held is the bytes reserved for the holder, and used the part of them that its running requests
	// have used.
	held, used int
	// streamed is the part of held that belongs to its streams.
	streamed         int
	running, waiting int
}

// New returns a budget that is all free.
func New(opts Options) *Budget {
	memory := cmp.Or(opts.Memory, DefaultMemory)
	return &Budget{
		memory: memory, share: memory / 4 * 3, wait: cmp.Or(opts.Wait, defaultWait), holders: map[string]*holder{},
		turns: map[Work]*FairSemaphore{
			Compute:   NewFairSemaphore(math.MaxInt, max(runtime.GOMAXPROCS(0)/2, 2)),
			SmallCall: NewFairSemaphore(math.MaxInt, maxRunning),
			LargeCall: NewFairSemaphore(memory/storeBatch, memory/storeBatch/2),
		},
	}
}

// Held returns the bytes that requests hold now.
func (b *Budget) Held() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.held
}

// Caller is who makes a request.
type Caller interface {
	// Holder names whose share the request uses.
	Holder() string
	// Unknown reports whether the request came with no key or token.
	Unknown() bool
}

// Admit sets aside the bytes that a request is expected to need, and waits briefly if they are not
// free. It returns the context to run the request in, and a function to call when that has ended.
// The error is RATE_LIMITED if the holder has used up its share, and UNAVAILABLE if others have the rest.
func (b *Budget) Admit(ctx context.Context, caller Caller, bytes int) (_ context.Context, end func(), _ error) {
	r := &reservation{budget: b, name: caller.Holder(), unauthenticated: caller.Unknown(), expected: min(bytes, b.share), admitted: make(chan struct{})}
	began := time.Now()
	if b.enqueue(r) {
		timeout := time.NewTimer(b.wait)
		defer timeout.Stop()
		select {
		case <-r.admitted:
		case <-timeout.C:
		case <-ctx.Done():
		}
	}
	if err := b.dequeue(r); err != nil {
		return ctx, nil, err
	}
	return WithWait(context.WithValue(ctx, reservationKey{}, r), max(b.wait-time.Since(began), minWait)), r.end, nil
}

// guest is a holder that several unauthenticated callers share.
type guest string

func (g guest) Holder() string { return string(g) }
func (guest) Unknown() bool    { return true }

// AsGuest is [Budget.Admit] for a part of the request of ctx that needs no credential, and is to use another holder's share.
func AsGuest(ctx context.Context, holder string) (_ context.Context, end func(), _ error) {
	if r := reservationOf(ctx); r != nil {
		return r.budget.Admit(ctx, guest(holder), 0)
	}
	return ctx, func() {}, nil
}

// enqueue admits the request if it can, and otherwise queues it unless the queue is full. It
// reports whether the request has to wait.
func (b *Budget) enqueue(r *reservation) (waits bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.holder = b.holders[r.name]; r.holder == nil {
		r.holder = &holder{}
		b.holders[r.name] = r.holder
	}
	r.holder.waiting++
	if b.start(r) || r.holder.waiting > maxWaiting {
		return false
	}
	b.waiting = append(b.waiting, r)
	return true
}

// dequeue ends a request's wait. It returns nil if the request was admitted, and otherwise the reason.
func (b *Budget) dequeue(r *reservation) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	r.holder.waiting--
	if r.running {
		return nil
	}
	b.waiting = slices.DeleteFunc(b.waiting, func(other *reservation) bool { return other == r })
	defer b.forget(r)
	switch {
	case r.holder.running >= maxRunning:
		return retryLater(fault.RateLimited, "You have %d requests under way, which is the limit. Send fewer at once.", maxRunning)
	case b.needsHeadroom(r):
		return b.shareUsedUp()
	default:
		return b.shortage(r, r.expected)
	}
}

// The methods below need the lock.

// start admits the request if there is room.
func (b *Budget) start(r *reservation) bool {
	if r.holder.running >= maxRunning || b.needsHeadroom(r) || !b.fits(r, r.expected) {
		return false
	}
	r.running = true
	r.holder.running++
	r.resize(r.expected)
	close(r.admitted)
	return true
}

// needsHeadroom reports whether a large request must wait, so that half of the holder's share stays
// free for its running requests to grow into.
func (b *Budget) needsHeadroom(r *reservation) bool {
	return r.expected > smallRequest && r.holder.held-r.holder.streamed > b.share/2
}

func (b *Budget) fits(r *reservation, bytes int) bool {
	room := b.memory
	if r.holder.held+bytes > smallHolder {
		room -= b.memory / 8
	}
	return r.holder.held+bytes <= b.share && b.held+bytes <= room && !b.overUnauthenticatedCap(r, bytes)
}

func (b *Budget) overUnauthenticatedCap(r *reservation, bytes int) bool {
	return r.unauthenticated && b.heldUnauthenticated+bytes > b.memory/4
}

// shortage returns the error that explains why the bytes do not fit.
func (b *Budget) shortage(r *reservation, bytes int) error {
	if b.overUnauthenticatedCap(r, bytes) {
		return retryLater(fault.Unavailable, "Requests without a credential may take %d MB of memory together, and there is no room left. Try again in a moment.", b.memory/4>>20)
	}
	if r.holder.held+bytes > b.share {
		return b.shareUsedUp()
	}
	return retryLater(fault.Unavailable, "This server has no room: the requests under way take its %d MB of memory for them. Try again in a moment.", b.memory>>20)
}

func (b *Budget) shareUsedUp() error {
	return retryLater(fault.RateLimited, "Your requests under way leave no room in the %d MB of memory that one caller may take. Send fewer at once.", b.share>>20)
}

// release admits the waiting requests that fit now that l has shrunk or ended, oldest first.
func (b *Budget) release(r *reservation) {
	b.waiting = slices.DeleteFunc(b.waiting, b.start)
	b.forget(r)
}

func (b *Budget) forget(r *reservation) {
	if *r.holder == (holder{}) && b.holders[r.name] == r.holder {
		delete(b.holders, r.name)
	}
}

func retryLater(code fault.Code, format string, args ...any) *fault.Error {
	return fault.New(code, format, args...).After(time.Second)
}
