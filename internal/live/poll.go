package live

import (
	"context"
	"time"

	"hopline/internal/access"
	"hopline/internal/analytics"
	"hopline/internal/database"
	"hopline/internal/link"
)

const (
	interval = 250 * time.Millisecond
	// keptFor lets those who were still writing the page before have this one without a read.
	keptFor = 500 * time.Millisecond
)

// A place is a point in one feed.
type place struct {
	workspace   access.WorkspaceID
	link        link.ID
	tag, cursor string
}

// A poll waits for the page that follows a place, for everyone who is there.
type poll struct {
	waiting int // The hub's lock guards it.
	stop    context.CancelFunc

	done chan struct{}
	page *analytics.FeedPage
	err  error
}

// await returns the first page that goes past the place. For a subscriber that is behind, it reads at once.
func (h *Hub) await(ctx context.Context, caller access.Caller, at place, behind bool) (*analytics.FeedPage, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	p := h.join(caller, at, behind)
	select {
	case <-p.done:
		return p.page, p.err
	case <-ctx.Done():
		h.mu.Lock()
		defer h.mu.Unlock()
		if p.waiting--; p.waiting == 0 {
			h.forget(at, p)
		}
		return nil, context.Cause(ctx)
	}
}

func (h *Hub) join(caller access.Caller, at place, behind bool) *poll {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.polls[at]
	if p == nil {
		// It outlives whoever came first.
		ctx, stop := context.WithCancel(context.Background())
		p = &poll{stop: stop, done: make(chan struct{})}
		h.polls[at] = p
		go func() {
			p.page, p.err = h.watch(ctx, caller, at, behind)
			close(p.done)
			if p.err == nil {
				_ = database.Pause(ctx, keptFor)
			}
			h.mu.Lock()
			defer h.mu.Unlock()
			h.forget(at, p)
		}()
	}
	p.waiting++
	return p
}

// forget needs the hub's lock.
func (h *Hub) forget(at place, p *poll) {
	p.stop()
	if h.polls[at] == p {
		delete(h.polls, at)
	}
}

func (h *Hub) watch(ctx context.Context, caller access.Caller, at place, atOnce bool) (*analytics.FeedPage, error) {
	query := analytics.FeedQuery{Tag: at.tag, After: at.cursor, First: analytics.MaxFeedPage}
	if at.link != "" {
		query.Link = &at.link
	}
	for ; ; atOnce = false {
		if !atOnce {
			// All polls read at the same instants, so that subscribers at different places meet at the end.
			_ = database.Pause(ctx, time.Until(time.Now().Truncate(interval).Add(interval)))
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		page, err := h.read(ctx, caller, query)
		if err == nil && page.EndCursor != at.cursor || err != nil && !database.Unreachable(err) {
			return page, err
		}
	}
}

func (h *Hub) read(ctx context.Context, caller access.Caller, query analytics.FeedQuery) (*analytics.FeedPage, error) {
	ctx, cancel := context.WithTimeout(ctx, database.Patience)
	defer cancel()
	return h.opts.Feed(ctx, caller, query)
}
