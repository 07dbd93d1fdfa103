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
	Progress(ctx context.Context) (ledger.Progress, error)
	ChangedBetween(ctx context.Context, seen, now ledger.Progress, streams []ledger.Stream) ([]ledger.Stream, error)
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
	for seen := (ledger.Progress{}); ; {
		time.Sleep(interval)
		h.mu.Lock()
		listened := len(h.listeners) > 0
		h.watching = listened
		h.mu.Unlock()
		if !listened {
			return
		}
		// After a failure seen stays as it is, so the next call covers the same rounds.
		if now, err := h.wakeChanged(seen); err == nil {
			seen = now
		}
	}
}

// wakeChanged wakes the listeners of the streams that changed after the rounds seen, and returns the last
// finished rounds. It costs one query while no clicks are counted, and two otherwise.
func (h *Hub) wakeChanged(seen ledger.Progress) (now ledger.Progress, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), mongodb.Timeout)
	defer cancel()
	if now, err = h.opts.Ledger.Progress(ctx); err != nil || now == seen {
		return now, err
	}
	// A listener that is added after this list is made misses nothing: its first read includes those rounds.
	changed, err := h.opts.Ledger.ChangedBetween(ctx, seen, now, h.listenedTo())
	h.wake(changed)
	return now, err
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
