package graph

import (
	"context"
	"net/http"
	"slices"

	"hopline/graph/generated"
	"hopline/graph/loader"
	"hopline/internal/access"
	"hopline/internal/fault"
	"hopline/internal/link"
)

var redirectStatuses = map[generated.RedirectType]int{
	generated.RedirectTypeFound:             http.StatusFound,
	generated.RedirectTypeMovedPermanently:  http.StatusMovedPermanently,
	generated.RedirectTypeTemporaryRedirect: http.StatusTemporaryRedirect,
	generated.RedirectTypePermanentRedirect: http.StatusPermanentRedirect,
}

var redirectTypes = func() map[int]generated.RedirectType {
	types := map[int]generated.RedirectType{}
	for name, status := range redirectStatuses {
		types[status] = name
	}
	return types
}()

func (r queryResolver) Link(ctx context.Context, id, code, domain *string) (*generated.Link, error) {
	var found *link.Link
	var err error
	switch {
	case id != nil && code == nil && domain == nil:
		found, err = r.links.Get(ctx, access.From(ctx), link.ParseID(*id))
	case id == nil && code != nil:
		found, err = r.links.GetByCode(ctx, access.From(ctx), orZero(domain), *code)
	default:
		err = fault.New(fault.BadRequest, "Give either `id`, or `code` and perhaps `domain`.")
	}
	if fault.CodeOf(err) == fault.NotFound {
		return nil, nil
	}
	return r.link(found), err
}

func (r queryResolver) Links(ctx context.Context, first int, after *string, filter *generated.LinkFilter, order generated.LinkOrder) (*generated.LinkConnection, error) {
	query := link.Query{Filter: linkFilter(orZero(filter)), Order: link.Order(order), First: first, After: orZero(after)}
	page, err := r.links.List(ctx, access.From(ctx), query)
	if err != nil {
		return nil, err
	}
	links, cursors := make([]*link.Link, len(page.Edges)), make([]string, len(page.Edges))
	for i, edge := range page.Edges {
		links[i], cursors[i] = edge.Link, edge.Cursor
	}
	connection := &generated.LinkConnection{Filter: query.Filter, PageInfo: pageInfo(cursors, page.HasNext, after)}
	for i, node := range r.linkList(links) {
		connection.Edges = append(connection.Edges, generated.LinkEdge{Cursor: cursors[i], Node: node})
		connection.Nodes = append(connection.Nodes, *node)
	}
	return connection, nil
}

func (r linkConnectionResolver) TotalCount(ctx context.Context, connection *generated.LinkConnection) (*int64, error) {
	count, exact, err := r.links.Count(ctx, access.From(ctx), connection.Filter)
	if err != nil || !exact {
		return nil, err
	}
	return &count, nil
}

func linkFilter(f generated.LinkFilter) link.Filter {
	return link.Filter{
		Search:     orZero(f.Search),
		Tag:        orZero(f.Tag),
		Domain:     orZero(f.Domain),
		ExternalID: orZero(f.ExternalID),
		Status:     link.Status(orZero(f.Status)),
		Clicked:    f.Clicked,
		Broken:     f.Broken,
	}
}

// link returns nil for nil.
func (r *resolver) link(l *link.Link) *generated.Link { return r.linkList([]*link.Link{l})[0] }

// linkList converts the links of one list, whose statistics then load together. Nil stays nil.
func (r *resolver) linkList(links []*link.Link) []*generated.Link {
	loaders := loader.For(r.analytics, slices.DeleteFunc(slices.Clone(links), func(l *link.Link) bool { return l == nil }))
	nodes := make([]*generated.Link, len(links))
	for i, l := range links {
		if l != nil {
			nodes[i], loaders = r.linkNode(l, loaders[0]), loaders[1:]
		}
	}
	return nodes
}

func (r *resolver) linkNode(l *link.Link, statistics loader.Link) *generated.Link {
	return &generated.Link{
		Loader:       statistics,
		ID:           l.ID.Public(),
		Code:         l.Code,
		Codes:        l.Codes,
		Domain:       l.Domain,
		ShortURL:     l.ShortURL,
		URL:          l.URL,
		Title:        orNull(l.Title),
		Tags:         l.Tags,
		ExternalID:   orNull(l.ExternalID),
		Metadata:     l.Metadata,
		Status:       generated.LinkStatus(l.Status(r.now())),
		Disabled:     l.Disabled,
		RedirectType: redirectTypes[l.Redirect],
		StartsAt:     timeOrNull(l.StartsAt),
		ExpiresAt:    timeOrNull(l.ExpiresAt),
		MaxClicks:    orNull(l.MaxClicks),
		CreatedAt:    l.CreatedAt,
		UpdatedAt:    l.UpdatedAt,

		FallbackURL:        orNull(l.FallbackURL),
		FallbackWhenBroken: l.FallbackWhenBroken,
		Broken:             l.Broken,
		Blocks:             each(l.Blocks, blockNode),
	}
}

func blockNode(b link.Block) generated.Block {
	return generated.Block{Source: generated.BlockSource(b.Source), Reason: b.Reason, ExpiresAt: timeOrNull(b.Until)}
}
