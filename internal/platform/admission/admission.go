// Package admission shares a server's memory, time and connections among its callers.
//
// A holder is whoever has one share: a user with all their keys, or a stranger's address. No holder
// can take what the others need for ordinary requests. The package uses no store, and each server
// counts for itself.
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
	// smallHolder is the most that a holder may have, and still use the last eighth of the memory.
	smallHolder = 4 << 20
	// storeBatch is the most that MongoDB sends at once, which nobody can count before it has arrived.
	storeBatch = 16 << 20
)

// Options are a [Budget]'s settings. A zero field takes its default.
type Options struct {
	// Memory is the bytes that all requests may hold together. One holder gets three quarters at most.
	Memory int
	// Wait is how long a request waits for room and in lines, together.
	Wait time.Duration
}

// Budget admits requests. It is safe for concurrent use.
type Budget struct {
	memory, share int
	wait          time.Duration
	turns         map[Work]*Turns

	mu sync.Mutex
	// heldByStrangers is the part of held of callers with no credential, who can have many addresses.
	held, heldByStrangers int
	holders               map[string]*holder
	waiting               []*lease
}

type holder struct {
	// kept is the part of held that the running requests have used.
	held, kept int
	// streamed is the part that its streams hold.
	streamed         int
	running, waiting int
}

// New returns a budget that is all free.
func New(opts Options) *Budget {
	memory := cmp.Or(opts.Memory, DefaultMemory)
	return &Budget{
		memory: memory, share: memory / 4 * 3, wait: cmp.Or(opts.Wait, defaultWait), holders: map[string]*holder{},
		turns: map[Work]*Turns{
			Compute:   NewTurns(math.MaxInt, max(runtime.GOMAXPROCS(0)/2, 2)),
			SmallCall: NewTurns(math.MaxInt, maxRunning),
			LargeCall: NewTurns(memory/storeBatch, memory/storeBatch/2),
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
	l := &lease{budget: b, name: caller.Holder(), stranger: caller.Unknown(), expected: min(bytes, b.share), admitted: make(chan struct{})}
	began := time.Now()
	if b.join(l) {
		timeout := time.NewTimer(b.wait)
		defer timeout.Stop()
		select {
		case <-l.admitted:
		case <-timeout.C:
		case <-ctx.Done():
		}
	}
	if err := b.conclude(l); err != nil {
		return ctx, nil, err
	}
	return WithWait(context.WithValue(ctx, leaseKey{}, l), max(b.wait-time.Since(began), minWait)), l.end, nil
}

// join admits the request if it can, and reports whether it is in line instead.
func (b *Budget) join(l *lease) (waits bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if l.holder = b.holders[l.name]; l.holder == nil {
		l.holder = &holder{}
		b.holders[l.name] = l.holder
	}
	l.holder.waiting++
	if b.start(l) || l.holder.waiting > maxWaiting {
		return false
	}
	b.waiting = append(b.waiting, l)
	return true
}

// conclude ends a request's wait, and returns why it has not been admitted.
func (b *Budget) conclude(l *lease) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	l.holder.waiting--
	if l.running {
		return nil
	}
	b.waiting = slices.DeleteFunc(b.waiting, func(other *lease) bool { return other == l })
	defer b.forget(l)
	switch {
	case l.holder.running >= maxRunning:
		return retryLater(fault.RateLimited, "You have %d requests under way, which is the limit. Send fewer at once.", maxRunning)
	case b.crowded(l):
		return b.shareUsedUp()
	default:
		return b.shortage(l, l.expected)
	}
}

// The methods below need the lock.

// start admits the request if there is room.
func (b *Budget) start(l *lease) bool {
	if l.holder.running >= maxRunning || b.crowded(l) || !b.fits(l, l.expected) {
		return false
	}
	l.running = true
	l.holder.running++
	l.resize(l.expected)
	close(l.admitted)
	return true
}

// crowded leaves half of a share for the requests that are running to grow into.
func (b *Budget) crowded(l *lease) bool {
	return l.expected > smallRequest && l.holder.held-l.holder.streamed > b.share/2
}

func (b *Budget) fits(l *lease, bytes int) bool {
	room := b.memory
	if l.holder.held+bytes > smallHolder {
		room -= b.memory / 8
	}
	return l.holder.held+bytes <= b.share && b.held+bytes <= room && !b.strangersLack(l, bytes)
}

func (b *Budget) strangersLack(l *lease, bytes int) bool {
	return l.stranger && b.heldByStrangers+bytes > b.memory/4
}

// shortage says why the bytes do not fit.
func (b *Budget) shortage(l *lease, bytes int) error {
	if b.strangersLack(l, bytes) {
		return retryLater(fault.Unavailable, "Requests without a credential may take %d MB of memory together, and there is no room left. Try again in a moment.", b.memory/4>>20)
	}
	if l.holder.held+bytes > b.share {
		return b.shareUsedUp()
	}
	return retryLater(fault.Unavailable, "This server has no room: the requests under way take its %d MB of memory for them. Try again in a moment.", b.memory>>20)
}

func (b *Budget) shareUsedUp() error {
	return retryLater(fault.RateLimited, "Your requests under way leave no room in the %d MB of memory that one caller may take. Send fewer at once.", b.share>>20)
}

// release admits whoever fits into the room that l has left, in the order in which they came.
func (b *Budget) release(l *lease) {
	b.waiting = slices.DeleteFunc(b.waiting, b.start)
	b.forget(l)
}

func (b *Budget) forget(l *lease) {
	if *l.holder == (holder{}) && b.holders[l.name] == l.holder {
		delete(b.holders, l.name)
	}
}

func retryLater(code fault.Code, format string, args ...any) *fault.Error {
	return fault.New(code, format, args...).After(time.Second)
}
