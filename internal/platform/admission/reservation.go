package admission

import (
	"context"
	"time"

	"hopline/internal/platform/fault"
)

// A reservation is one request's part of a budget. The budget's lock guards it.
type reservation struct {
	budget          *Budget
	name            string
	unauthenticated bool
	holder          *holder
	admitted        chan struct{}

	// held begins as expected, and grows once used passes it.
	expected, held, used int
	running              bool
	// refusal is the error from when the reservation could not grow. The request then starts no more work.
	refusal error
}

type reservationKey struct{}

// reservationOf returns nil outside an admitted request, as in a worker.
func reservationOf(ctx context.Context) *reservation {
	r, _ := ctx.Value(reservationKey{}).(*reservation)
	return r
}

// UseMemory counts memory that the request of ctx holds until it ends. The error is TOO_COMPLEX if no
// request may hold so much, and otherwise as in [Budget.Admit]. It does nothing outside a request.
func UseMemory(ctx context.Context, bytes int) error {
	r := reservationOf(ctx)
	if r == nil {
		return nil
	}
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if !r.running || r.refusal != nil {
		return r.refusal
	}
	switch more := r.used + bytes - r.held; {
	case r.used+bytes > b.share:
		r.refusal = fault.New(fault.TooComplex, "The request needs more than the %d MB of memory that one may take. Send less, or ask for less, at a time.", b.share>>20)
	case more > 0 && !b.fits(r, more):
		r.refusal = b.shortage(r, more)
	default:
		r.used += bytes
		r.holder.used += bytes
		r.resize(max(r.held, r.used))
	}
	return r.refusal
}

// UseMemoryForStored is [UseMemory] for documents that take so many bytes in MongoDB, and more once they are decoded.
func UseMemoryForStored(ctx context.Context, bytes int) error { return UseMemory(ctx, bytes+bytes/2) }

// Stream marks a long request that uses constant memory, such as a subscription or a download. The
// request goes on holding the memory that it has used so far, [UseMemory] counts no more, and it no
// longer counts as running.
func Stream(ctx context.Context) {
	if r := reservationOf(ctx); r != nil {
		r.budget.mu.Lock()
		defer r.budget.mu.Unlock()
		r.stop(min(r.used, r.held))
	}
}

func (r *reservation) end() {
	r.budget.mu.Lock()
	defer r.budget.mu.Unlock()
	r.stop(0)
}

// stop marks the request as no longer running, and shrinks its reservation to held bytes.
func (r *reservation) stop(held int) {
	if r.running {
		r.running = false
		r.holder.running--
		r.holder.used -= r.used
	} else {
		r.holder.streamed -= r.held
	}
	r.holder.streamed += held
	r.resize(held)
	r.budget.release(r)
}

func (r *reservation) resize(held int) {
	more := held - r.held
	r.held = held
	r.holder.held += more
	if r.budget.held += more; r.unauthenticated {
		r.budget.heldUnauthenticated += more
	}
}

// Work is a kind of operation of which a holder may run only a few at once.
type Work int

// The kinds of work. An operation that holds a turn must not wait for another of the same kind.
const (
	// Compute keeps a core busy.
	Compute Work = iota
	// SmallCall reads or writes a few documents, and takes one of MongoDB's connections.
	SmallCall
	// LargeCall is a page, a bulk write or a statistic, which also takes much memory for a moment.
	LargeCall
)

var errNoTurn = fault.New(fault.Unavailable, "The request did not get its turn in time, since only a few of one caller's run at once. Send fewer at once.")

// Turn waits until the request of ctx may do that kind of work. The turn lasts until done is
// called. The error is UNAVAILABLE if ctx ends first, or else as in [UseMemory].
func Turn(ctx context.Context, work Work) (done func(), err error) {
	r := reservationOf(ctx)
	if r == nil {
		return func() {}, nil
	}
	defer CountWait(ctx, time.Now())
	if done, err = r.budget.turns[work].Wait(ctx, r.name); err != nil {
		return nil, errNoTurn
	}
	if err := r.mayBegin(work); err != nil {
		done()
		return nil, err
	}
	return done, nil
}

// mayBegin refuses a large read in advance if it would probably run out of memory. A request that
// was admitted as large has reserved enough already.
func (r *reservation) mayBegin(work Work) error {
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.refusal == nil && work == LargeCall && r.expected <= smallRequest && r.holder.used-r.used > b.share/2 {
		return b.shareUsedUp()
	}
	return r.refusal
}
