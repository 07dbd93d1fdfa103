// Package live gives subscribers their clicks as they are counted, whichever server saw them.
//
// It follows the click feed, so each click comes once and in order, and a cursor resumes a
// subscription on any server. Subscribers at the same place share one poll. Nothing is queued:
// each holds one page at most, however slowly it reads. With MongoDB down, subscriptions wait.
package live

import (
	"context"
	"sync"
	"time"

	"hopline/internal/access"
	"hopline/internal/analytics"
	"hopline/internal/fault"
)

// MaxPerCaller is how many subscriptions, and how many connections, one key or user may have on a server.
const MaxPerCaller = 100

// ErrClosed ends what is open when the server stops.
var ErrClosed = fault.New(fault.Unavailable, "This server is stopping. Subscribe again, with the last cursor as `after`.")

// Options are what a [Hub] depends on.
type Options struct {
	// Feed is [analytics.Analytics.Feed], which also authorises.
	Feed func(context.Context, access.Caller, analytics.FeedQuery) (*analytics.FeedPage, error)
}

// Hub holds one server's subscriptions. It is safe for concurrent use.
type Hub struct {
	opts Options
	open sync.WaitGroup

	mu     sync.Mutex
	closed bool
	seats  map[holder]map[*seat]struct{}
	polls  map[place]*poll
}

// A holder is what [MaxPerCaller] applies to.
type holder struct{ caller, what string }

type seat struct{ end context.CancelCauseFunc }

// New returns a hub. It does no I/O while nobody subscribes.
func New(opts Options) *Hub {
	return &Hub{opts: opts, seats: map[holder]map[*seat]struct{}{}, polls: map[place]*poll{}}
}

// Connect counts a connection that outlives its request. The context ends with [ErrClosed]
// when the hub closes. Call leave once the connection is closed.
func (h *Hub) Connect(ctx context.Context, caller access.Caller) (_ context.Context, leave func(), _ error) {
	return h.take(ctx, holder{caller.ID, "connections"})
}

func (h *Hub) take(ctx context.Context, who holder) (_ context.Context, leave func(), _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.closed:
		return nil, nil, ErrClosed
	case len(h.seats[who]) >= MaxPerCaller:
		full := fault.New(fault.RateLimited, "You have %d %s open, which is the limit. Close one first.", MaxPerCaller, who.what)
		full.RetryAfter = 5 * time.Second
		return nil, nil, full
	case h.seats[who] == nil:
		h.seats[who] = map[*seat]struct{}{}
	}
	ctx, end := context.WithCancelCause(ctx)
	taken := &seat{end}
	h.seats[who][taken] = struct{}{}
	h.open.Add(1)
	return ctx, sync.OnceFunc(func() {
		end(nil)
		h.mu.Lock()
		defer h.mu.Unlock()
		if delete(h.seats[who], taken); len(h.seats[who]) == 0 {
			delete(h.seats, who)
		}
		h.open.Done()
	}), nil
}

// Closed reports whether [Hub.Close] has been called.
func (h *Hub) Closed() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.closed
}

// Close ends every subscription and connection, and refuses new ones. An HTTP server does not
// wait for its WebSockets, so this gives them up to a second to say goodbye.
func (h *Hub) Close() {
	h.mu.Lock()
	h.closed = true
	for _, seats := range h.seats {
		for taken := range seats {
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
