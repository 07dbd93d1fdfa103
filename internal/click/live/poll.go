package live

import (
	"context"
	"time"

	"hopline/internal/auth"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

const (
	// keptFor is how long a page is kept for subscribers who are still sending the previous one.
	keptFor = 500 * time.Millisecond
	// Once the pages in memory have maxHeld clicks, or one holder's maxHeldEach, further pages are small.
	maxHeld     = 30_000
	maxHeldEach = 10_000
	smallPage   = 20
	// clickBytes is about the memory of a click. One whose link has long metadata counts as several.
	clickBytes = 512
)

// A position is a cursor in the feed of a link or, if link is empty, of the workspace.
type position struct {
	workspace auth.WorkspaceID
	link      link.ID
	cursor    string
}

// A poll waits for the page that follows a position, and holds it for every subscriber at that position.
type poll struct {
	at position
	// caller is the first subscriber. The poll reads with their rights, and counts against their limits.
	caller auth.Caller
	stop   context.CancelFunc
	// users counts the subscribers, and held the clicks of the page. The hub's lock guards both.
	users, held int

	done chan struct{}
	page *stats.FeedPage
	err  error
}

// join returns the poll for a position, starting one if need be. The subscriber must call leave.
func (h *Hub) join(caller auth.Caller, at position) *poll {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.polls[at]
	if p == nil {
		// The poll may outlive its first subscriber, so it has a context of its own.
		ctx, stop := context.WithCancel(context.Background())
		p = &poll{at: at, caller: caller, stop: stop, done: make(chan struct{})}
		h.polls[at] = p
		go h.run(ctx, p)
	}
	p.users++
	return p
}

func (h *Hub) leave(p *poll) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p.users--; p.users == 0 {
		p.stop()
		delete(h.polls, p.at)
		h.hold(p, -p.held)
	}
}

// hold adds to the counts of clicks in memory. The caller holds the hub's lock.
func (h *Hub) hold(p *poll, clicks int) {
	p.held += clicks
	h.held += clicks
	addTo(h.heldBy, p.caller.Holder(), clicks)
}

// hasRoom reports whether the pages in memory take less than that part of the limits. It needs the hub's lock.
func (h *Hub) hasRoom(holder string, part float64) bool {
	return float64(h.held) < part*maxHeld && float64(h.heldBy[holder]) < part*maxHeldEach
}

func (h *Hub) run(ctx context.Context, p *poll) {
	defer close(p.done)
	p.page, p.err = h.await(ctx, p)
	h.mu.Lock()
	defer h.mu.Unlock()
	if p.err != nil || p.users == 0 {
		return
	}
	for i := range p.page.Entries {
		h.hold(p, 1+len(p.page.Entries[i].Metadata)/clickBytes)
	}
	if h.hasRoom(p.caller.Holder(), 0.5) {
		p.users++
		time.AfterFunc(keptFor, func() { h.leave(p) })
	}
}

// await returns the first page that goes past the poll's position. It reads once, and again only when woken.
func (h *Hub) await(ctx context.Context, p *poll) (*stats.FeedPage, error) {
	query, stream := stats.FeedQuery{After: p.at.cursor}, ledger.OfWorkspace(p.at.workspace)
	if p.at.link != "" {
		query.Link, stream = &p.at.link, ledger.OfLink(p.at.link)
	}
	woken, stop := h.listen(stream)
	defer stop()
	for {
		page, err := h.read(ctx, p.caller, query)
		var retry <-chan time.Time
		switch {
		case mongodb.Unreachable(err):
			retry = time.After(interval)
		case err != nil || page.EndCursor != p.at.cursor:
			return page, err
		}
		select {
		case <-woken:
		case <-retry:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (h *Hub) read(ctx context.Context, caller auth.Caller, query stats.FeedQuery) (*stats.FeedPage, error) {
	done, err := h.reads.Wait(ctx, caller.Holder())
	if err != nil {
		return nil, err
	}
	defer done()
	query.First = h.pageSize(caller.Holder())
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	return h.opts.Feed(ctx, caller, query)
}

func (h *Hub) pageSize(holder string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.hasRoom(holder, 1) {
		return stats.MaxFeedPage
	}
	return smallPage
}
