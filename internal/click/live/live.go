// Package live sends subscribers their clicks as they are counted, whichever server saw them.
//
// It follows the click feed, so each click comes once and in order, and a cursor resumes a
// subscription on any server. Subscribers at the same position share one read, which is repeated
// only when their stream has changed. Nothing is queued: each subscriber holds one page at most,
// however slowly it reads. While MongoDB is down, subscriptions wait.
package live

import (
	"context"
	"sync"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

// ErrClosed ends what is open when the server stops.
var ErrClosed = fault.New(fault.Unavailable, "This server is stopping. Subscribe again, starting after the last cursor that you received.")

// Options are what a [Hub] depends on.
type Options struct {
	// Feed is [stats.Analytics.Feed], which also authorises.
	Feed   func(context.Context, auth.Caller, stats.FeedQuery) (*stats.FeedPage, error)
	Ledger Ledger
}

// Hub holds one server's subscriptions. It is safe for concurrent use. It must be told of changes
// to links, through [Hub.LinksChanged].
type Hub struct {
	opts Options
	open sync.WaitGroup
	// starts and reads bound the calls to the feed. They are separate so that replaying old clicks
	// delays no new subscription.
	starts, reads *admission.FairSemaphore

	mu                         sync.Mutex
	closed, watching           bool
	connections, subscriptions *slots
	polls                      map[position]*poll
	listeners                  map[ledger.Stream]map[chan struct{}]struct{}
	// held counts the clicks in the polls' pages, and heldBy does so for each [auth.Caller.Holder].
	held   int
	heldBy map[string]int
}

// New returns a hub. It does no I/O while nobody subscribes.
func New(opts Options) *Hub {
	return &Hub{
		opts: opts, starts: admission.NewFairSemaphore(16, 8), reads: admission.NewFairSemaphore(4, 2),
		connections: newSlots("connections"), subscriptions: newSlots("subscriptions"),
		polls: map[position]*poll{}, listeners: map[ledger.Stream]map[chan struct{}]struct{}{}, heldBy: map[string]int{},
	}
}

// Connect counts a connection that outlives its request. The context ends with [ErrClosed]
// when the hub closes. Call leave once the connection is closed.
func (h *Hub) Connect(ctx context.Context, caller auth.Caller) (_ context.Context, leave func(), _ error) {
	return h.acquire(ctx, h.connections, caller)
}

// Closed reports whether [Hub.Close] has been called.
func (h *Hub) Closed() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.closed
}

// Close ends every subscription and connection, and refuses new ones. An HTTP server does not
// wait for its WebSockets, so Close gives them up to a second to send their last message.
func (h *Hub) Close() {
	h.mu.Lock()
	h.closed = true
	for _, kind := range []*slots{h.connections, h.subscriptions} {
		for taken := range kind.taken {
			taken.end(ErrClosed)
		}
	}
	h.mu.Unlock()

	ctx, emptied := context.WithTimeout(context.Background(), time.Second)
	go func() {
		defer emptied()
		h.open.Wait()
	}()
	<-ctx.Done()
}
