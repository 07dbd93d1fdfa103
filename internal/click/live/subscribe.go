package live

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// Query chooses clicks: a link's, a tag's, or with neither the whole workspace's.
type Query struct {
	Link *link.ID
	Tag  string
	// After is a cursor of the same feed. Empty means from now on.
	After string
}

// Subscribe returns the clicks that are counted after the query's cursor, or after this call.
// They end with an error: the context's cause, [ErrClosed], or what the feed refused, such as a
// deleted link. The subscription counts against the account's limit until the context ends.
func (h *Hub) Subscribe(ctx context.Context, caller auth.Caller, q Query) (iter.Seq2[stats.Entry, error], error) {
	if err := caller.Require(auth.ReadStats); err != nil {
		return nil, err
	}
	ctx, leave, err := h.acquire(ctx, h.subscriptions, caller)
	if err != nil {
		return nil, err
	}
	at, err := h.start(ctx, caller, q)
	if err != nil {
		leave()
		return nil, err
	}
	context.AfterFunc(ctx, leave)

	// All of a workspace's tags follow its one feed, so another tag costs no read.
	tag := click.KeyOfTag(q.Tag)
	wanted := func(entry *stats.Entry) bool { return q.Tag == "" || slices.Contains(entry.Tags, tag) }
	return func(yield func(stats.Entry, error) bool) {
		for more := true; more; {
			at.cursor, more = h.yieldPage(ctx, caller, at, wanted, yield)
		}
	}, nil
}

// start returns the position at which a subscription begins. Later reads are shared between subscribers,
// so this is the only one that validates this caller's query.
func (h *Hub) start(ctx context.Context, caller auth.Caller, q Query) (position, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	done, err := h.starts.Wait(ctx, caller.Holder())
	if err != nil {
		return position{}, err
	}
	defer done()
	page, err := h.opts.Feed(ctx, caller, stats.FeedQuery{Link: q.Link, Tag: q.Tag, After: q.After})
	if err != nil {
		return position{}, err
	}
	at := position{workspace: caller.Workspace, cursor: cmp.Or(q.After, page.LatestCursor)}
	if q.Link != nil {
		at.link = *q.Link
	}
	return at, nil
}

// yieldPage yields the wanted clicks of the page that follows a position, and returns the cursor after it.
func (h *Hub) yieldPage(ctx context.Context, caller auth.Caller, at position, wanted func(*stats.Entry) bool,
	yield func(stats.Entry, error) bool,
) (cursor string, more bool) {
	p := h.join(caller, at)
	defer h.leave(p)
	select {
	case <-p.done:
	case <-ctx.Done():
	}
	fail := func(err error) (string, bool) {
		yield(stats.Entry{}, err)
		return "", false
	}
	if ctx.Err() != nil {
		return fail(context.Cause(ctx))
	}
	if p.err != nil {
		return fail(p.err)
	}
	for i := range p.page.Entries {
		switch entry := &p.page.Entries[i]; {
		case !wanted(entry):
		case ctx.Err() != nil:
			return fail(context.Cause(ctx))
		case !yield(*entry, nil):
			return "", false
		}
	}
	return p.page.EndCursor, true
}
