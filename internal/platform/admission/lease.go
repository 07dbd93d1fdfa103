package admission

import (
	"context"
	"time"

	"hopline/internal/platform/fault"
)

// A lease is one request's part of a budget. The budget's lock guards it.
type lease struct {
	budget   *Budget
	name     string
	stranger bool
	holder   *holder
	admitted chan struct{}

	// held begins as expected, and grows once kept passes it.
	expected, held, kept int
	running              bool
	// refusal is why the request could not grow. Its remaining work is then not begun.
	refusal error
}

type leaseKey struct{}

// leaseOf returns nil outside an admitted request, as in a worker.
func leaseOf(ctx context.Context) *lease {
	l, _ := ctx.Value(leaseKey{}).(*lease)
	return l
}

// Keep counts bytes that the request of ctx holds until it ends. The error is TOO_COMPLEX if no
// request may hold so much, and otherwise as in [Budget.Admit]. It does nothing outside a request.
func Keep(ctx context.Context, bytes int) error {
	l := leaseOf(ctx)
	if l == nil {
		return nil
	}
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if !l.running || l.refusal != nil {
		return l.refusal
	}
	switch more := l.kept + bytes - l.held; {
	case l.kept+bytes > b.share:
		l.refusal = fault.New(fault.TooComplex, "The request needs more than the %d MB of memory that one may take. Send less, or ask for less, at a time.", b.share>>20)
	case more > 0 && !b.fits(l, more):
		l.refusal = b.shortage(l, more)
	default:
		l.kept += bytes
		l.holder.kept += bytes
		l.resize(max(l.held, l.kept))
	}
	return l.refusal
}

// KeepStored is [Keep] for documents that take so many bytes in MongoDB, and more once they are decoded.
func KeepStored(ctx context.Context, bytes int) error { return Keep(ctx, bytes+bytes/2) }

// Stream marks a request that goes on for long in constant memory, as a subscription or a download does.
// It holds what it has kept so far, and [Keep] adds no more. It no longer counts as running.
func Stream(ctx context.Context) {
	if l := leaseOf(ctx); l != nil {
		l.budget.mu.Lock()
		defer l.budget.mu.Unlock()
		l.stop(min(l.kept, l.held))
	}
}

func (l *lease) end() {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	l.stop(0)
}

// stop leaves the request holding so much as a stream.
func (l *lease) stop(held int) {
	if l.running {
		l.running = false
		l.holder.running--
		l.holder.kept -= l.kept
	} else {
		l.holder.streamed -= l.held
	}
	l.holder.streamed += held
	l.resize(held)
	l.budget.release(l)
}

func (l *lease) resize(held int) {
	more := held - l.held
	l.held = held
	l.holder.held += more
	if l.budget.held += more; l.stranger {
		l.budget.heldByStrangers += more
	}
}

// Work is a kind of step that a holder takes only a few of at once.
type Work int

// The kinds. A step that has a turn must not wait for another of its own kind.
const (
	// Compute keeps a core busy.
	Compute Work = iota
	// SmallCall reads or writes a few documents, and takes one of MongoDB's connections.
	SmallCall
	// LargeCall is a page, a bulk write or a statistic, which also takes much memory for a moment.
	LargeCall
)

var errNoTurn = fault.New(fault.Unavailable, "The request did not get its turn in time, since only a few of one caller's run at once. Send fewer at once.")

// Turn waits until the request of ctx may take a step, which lasts until done is called.
// The error is UNAVAILABLE if ctx ends first, or else as in [Keep].
func Turn(ctx context.Context, work Work) (done func(), err error) {
	l := leaseOf(ctx)
	if l == nil {
		return func() {}, nil
	}
	defer countWait(ctx, time.Now())
	if done, err = l.budget.turns[work].Wait(ctx, l.name); err != nil {
		return nil, errNoTurn
	}
	if err := l.mayBegin(work); err != nil {
		done()
		return nil, err
	}
	return done, nil
}

// mayBegin spares the work of a read that would run out of memory. A request that expected to be large has its own room.
func (l *lease) mayBegin(work Work) error {
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if l.refusal == nil && work == LargeCall && l.expected <= smallRequest && l.holder.kept-l.kept > b.share/2 {
		return b.shareUsedUp()
	}
	return l.refusal
}
