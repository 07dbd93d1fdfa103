package live

import (
	"context"
	"maps"
	"slices"
	"time"

	"hopline/internal/click/ledger"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// interval is how often a server with subscribers asks whether any clicks were counted.
const interval = 250 * time.Millisecond

// Ledger tells which streams have changed: a [ledger.Ledger].
type Ledger interface {
	FinishedRound(ctx context.Context) (int64, error)
	ChangedAfter(ctx context.Context, round int64, streams []ledger.Stream) ([]ledger.Stream, error)
}

// listen returns a channel that gets a value whenever the stream may have changed since this call.
func (h *Hub) listen(stream ledger.Stream) (woken chan struct{}, stop func()) {
	woken = make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.listeners[stream] == nil {
		h.listeners[stream] = map[chan struct{}]struct{}{}
	}
	h.listeners[stream][woken] = struct{}{}
	if !h.watching {
		h.watching = true
		go h.watchRounds()
	}
	return woken, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if delete(h.listeners[stream], woken); len(h.listeners[stream]) == 0 {
			delete(h.listeners, stream)
		}
	}
}

// watchRounds calls wakeChanged at every interval, for as long as any stream has a listener.
func (h *Hub) watchRounds() {
	for seen := int64(0); ; {
		time.Sleep(interval)
		h.mu.Lock()
		listened := len(h.listeners) > 0
		h.watching = listened
		h.mu.Unlock()
		if !listened {
			return
		}
		// After a failure seen stays as it is, so the next call covers the same rounds.
		if round, err := h.wakeChanged(seen); err == nil {
			seen = round
		}
	}
}

// wakeChanged wakes the listeners of the streams that changed after the round seen, and returns the last
// finished round. It costs one query while no clicks are counted, and two otherwise.
func (h *Hub) wakeChanged(seen int64) (round int64, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), mongodb.Timeout)
	defer cancel()
	if round, err = h.opts.Ledger.FinishedRound(ctx); err != nil || round == seen {
		return round, err
	}
	// A listener that is added after this list is made misses nothing: its first read includes that round.
	changed, err := h.opts.Ledger.ChangedAfter(ctx, seen, h.listenedTo())
	h.wake(changed)
	return round, err
}

func (h *Hub) listenedTo() []ledger.Stream {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.listeners))
}

func (h *Hub) wake(streams []ledger.Stream) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, stream := range streams {
		for woken := range h.listeners[stream] {
			select {
			case woken <- struct{}{}:
			default:
			}
		}
	}
}

// LinksChanged makes the subscriptions to these links read again, which ends those to a deleted link.
func (h *Hub) LinksChanged(ids []link.ID) { h.wake(ledger.OfLinks(ids)) }

// ChangesMissed is [Hub.LinksChanged] for when any link may have changed.
func (h *Hub) ChangesMissed() { h.wake(h.listenedTo()) }
