package live

import (
	"cmp"
	"context"
	"iter"

	"hopline/internal/access"
	"hopline/internal/analytics"
	"hopline/internal/link"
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
// deleted link. The subscription counts against the caller's limit until the context ends.
func (h *Hub) Subscribe(ctx context.Context, caller access.Caller, q Query) (iter.Seq2[analytics.Entry, error], error) {
	// Polls are shared, so this is the read that authorises the caller.
	start, err := h.read(ctx, caller, analytics.FeedQuery{Link: q.Link, Tag: q.Tag, After: q.After})
	if err != nil {
		return nil, err
	}
	ctx, leave, err := h.take(ctx, holder{caller.ID, "subscriptions"})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, leave)

	at := place{workspace: caller.Workspace, tag: q.Tag, cursor: cmp.Or(q.After, start.LatestCursor)}
	if q.Link != nil {
		at.link = *q.Link
	}
	return func(yield func(analytics.Entry, error) bool) {
		for behind := q.After != ""; ; {
			page, err := h.await(ctx, caller, at, behind)
			if err != nil {
				yield(analytics.Entry{}, err)
				return
			}
			for _, entry := range page.Entries {
				if ctx.Err() != nil {
					break // The next wait gives the cause.
				}
				if !yield(entry, nil) {
					return
				}
			}
			at.cursor, behind = page.EndCursor, page.HasNext
		}
	}, nil
}
