package graph

import (
	"context"

	"hopline/graph/engine"
	"hopline/graph/generated"
	"hopline/graph/model"
	"hopline/internal/auth"
	"hopline/internal/click/live"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) Clicks(ctx context.Context, first int, after, linkID, tag *string) (*generated.ClickConnection, error) {
	query := stats.FeedQuery{First: first, After: ptr.OrZero(after), Tag: ptr.OrZero(tag)}
	if linkID != nil {
		query.Link = new(link.ParseID(*linkID))
	}
	page, err := r.opts.Analytics.Feed(ctx, auth.From(ctx), query)
	if err != nil {
		return nil, err
	}
	connection := &generated.ClickConnection{
		LatestCursor: page.LatestCursor,
		PageInfo:     &generated.PageInfo{HasNextPage: page.HasNext, HasPreviousPage: query.After != "", EndCursor: &page.EndCursor},
	}
	for _, entry := range page.Entries {
		node := clickNode(ctx, entry)
		connection.Edges = append(connection.Edges, generated.ClickEdge{Cursor: entry.Cursor, Node: &node})
		connection.Nodes = append(connection.Nodes, node)
	}
	if len(page.Entries) > 0 {
		connection.PageInfo.StartCursor = &page.Entries[0].Cursor
	}
	return connection, nil
}

func (r subscriptionResolver) Clicks(ctx context.Context, after, linkID, tag *string) (<-chan *generated.ClickEdge, error) {
	query := live.Query{After: ptr.OrZero(after), Tag: ptr.OrZero(tag)}
	if linkID != nil {
		query.Link = new(link.ParseID(*linkID))
	}
	clicks, err := r.opts.Live.Subscribe(ctx, auth.From(ctx), query)
	if err != nil {
		return nil, err
	}
	// With no buffer, a click is taken only once the one before has been written.
	edges := make(chan *generated.ClickEdge)
	go func() {
		defer close(edges)
		for entry, err := range clicks {
			if err != nil {
				engine.RequestOf(ctx).End(err)
				return
			}
			select {
			case edges <- &generated.ClickEdge{Cursor: entry.Cursor, Node: new(clickNode(ctx, entry))}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return edges, nil
}

func clickNode(ctx context.Context, entry stats.Entry) model.Click {
	return model.Click{
		At: entry.At, Bot: entry.Bot, LinkID: entry.Link.Public(), Code: entry.Code, ExternalID: ptr.OrNil(entry.ExternalID),
		Metadata: jsonOf(entry.MetadataFor(auth.From(ctx))), Labels: entry.Labels,
	}
}
