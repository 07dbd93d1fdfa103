package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/access"
	"hopline/internal/analytics"
	"hopline/internal/click"
	"hopline/internal/link"
)

func (r queryResolver) Clicks(ctx context.Context, first int, after, linkID, tag *string) (*generated.ClickConnection, error) {
	query := analytics.FeedQuery{First: first, After: orZero(after), Tag: orZero(tag)}
	if linkID != nil {
		query.Link = new(link.ParseID(*linkID))
	}
	page, err := r.analytics.Feed(ctx, access.From(ctx), query)
	if err != nil {
		return nil, err
	}
	connection := &generated.ClickConnection{
		LatestCursor: page.LatestCursor,
		PageInfo:     &generated.PageInfo{HasNextPage: page.HasNext, HasPreviousPage: query.After != "", EndCursor: &page.EndCursor},
	}
	for _, entry := range page.Entries {
		node := generated.Click{
			At:              entry.At,
			Bot:             entry.Bot,
			LinkID:          entry.Link.Public(),
			Code:            entry.Code,
			ExternalID:      orNull(entry.ExternalID),
			Referrer:        entry.Traits[click.Referrer],
			Device:          entry.Traits[click.Device],
			Browser:         entry.Traits[click.Browser],
			OperatingSystem: entry.Traits[click.OS],
			Country:         entry.Traits[click.Country],
			City:            entry.Traits[click.City],
			Source:          entry.Traits[click.Source],
			Variant:         entry.Traits[click.Variant],
		}
		connection.Edges = append(connection.Edges, generated.ClickEdge{Cursor: entry.Cursor, Node: &node})
		connection.Nodes = append(connection.Nodes, node)
	}
	if len(page.Entries) > 0 {
		connection.PageInfo.StartCursor = &page.Entries[0].Cursor
	}
	return connection, nil
}
