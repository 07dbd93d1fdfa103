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
	if !h.looking {
		h.looking = true
		go h.keepLooking()
	}
	return woken, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if delete(h.listeners[stream], woken); len(h.listeners[stream]) == 0 {
			delete(h.listeners, stream)
		}
	}
}

// keepLooking runs for as long as anyone listens.
func (h *Hub) keepLooking() {
	for seen := int64(0); ; {
		time.Sleep(interval)
		h.mu.Lock()
		listened := len(h.listeners) > 0
		h.looking = listened
		h.mu.Unlock()
		if !listened {
			return
		}
		// After a failure the next look covers the same rounds.
		if round, err := h.look(seen); err == nil {
			seen = round
		}
	}
}

// look wakes the listeners of the streams that changed after the round that was seen last.
// It costs one query while no clicks are counted, and two otherwise.
func (h *Hub) look(seen int64) (round int64, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), mongodb.Patience)
	defer cancel()
	if round, err = h.opts.Ledger.FinishedRound(ctx); err != nil || round == seen {
		return round, err
	}
	// Whoever begins to listen after this list is made reads the feed with that round in it.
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

// LinksChanged has the subscriptions to these links read again, which ends those of a deleted one.
func (h *Hub) LinksChanged(ids []link.ID) { h.wake(ledger.OfLinks(ids)) }

// ChangesMissed is [Hub.LinksChanged] for when any link may have changed.
func (h *Hub) ChangesMissed() { h.wake(h.listenedTo()) }
