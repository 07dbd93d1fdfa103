package graph

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"hopline/graph/generated"
	"hopline/graph/loader"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ptr"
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
		found, err = r.opts.Links.Get(ctx, auth.From(ctx), link.ParseID(*id))
	case id == nil && code != nil:
		found, err = r.opts.Links.GetByCode(ctx, auth.From(ctx), ptr.OrZero(domain), *code)
	default:
		err = fault.New(fault.BadRequest, "Give either `id`, or `code` and perhaps `domain`.")
	}
	return r.link(found), unlessMissing(err)
}

func (r queryResolver) Links(ctx context.Context, first int, after *string, filter *generated.LinkFilter, order generated.LinkOrder) (*generated.LinkConnection, error) {
	query := search.Query{Filter: linkFilter(ptr.OrZero(filter)), Order: search.Order(order), First: first, After: ptr.OrZero(after)}
	page, err := r.opts.Links.List(ctx, auth.From(ctx), query)
	if err != nil {
		return nil, err
	}
	connection := &generated.LinkConnection{Filter: query.Filter, PageInfo: pageInfo(page.Cursors, page.More, after)}
	connection.Edges, connection.Nodes = r.linkPage(page.Items, page.Cursors)
	return connection, nil
}

func (r *resolver) linkPage(links []*link.Link, cursors []string) (edges []generated.LinkEdge, nodes []generated.Link) {
	for i, node := range r.linkList(links) {
		edges, nodes = append(edges, generated.LinkEdge{Cursor: cursors[i], Node: node}), append(nodes, *node)
	}
	return edges, nodes
}

func (r linkConnectionResolver) TotalCount(ctx context.Context, connection *generated.LinkConnection) (*int64, error) {
	count, exact, err := r.opts.Links.Count(ctx, auth.From(ctx), connection.Filter)
	if err != nil || !exact {
		return nil, err
	}
	return &count, nil
}

func linkFilter(f generated.LinkFilter) search.Filter {
	return search.Filter{
		Search:        ptr.OrZero(f.Search),
		Tag:           ptr.OrZero(f.Tag),
		Tags:          f.Tags,
		AnyTags:       f.AnyTags,
		CreatedAfter:  ptr.OrZero(f.CreatedAfter),
		CreatedBefore: ptr.OrZero(f.CreatedBefore),
		Domain:        ptr.OrZero(f.Domain),
		ExternalID:    ptr.OrZero(f.ExternalID),
		Creator:       auth.UserID(ptr.OrZero(f.CreatorID)),
		Status:        link.Status(ptr.OrZero(f.Status)),
		Clicked:       f.Clicked,
		Broken:        f.Broken,
	}
}

// link returns nil for nil.
func (r *resolver) link(l *link.Link) *generated.Link { return r.linkList([]*link.Link{l})[0] }

// linkList converts the links of one list, whose statistics then load together. Nil stays nil.
func (r *resolver) linkList(links []*link.Link) []*generated.Link {
	loaders := loader.For(r.opts.Analytics, slices.DeleteFunc(slices.Clone(links), func(l *link.Link) bool { return l == nil }))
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
		Imported:     l.ImportedClicks,
		ID:           l.ID.Public(),
		Code:         l.Code,
		Codes:        l.Codes,
		Domain:       l.Domain,
		ShortURL:     l.ShortURL,
		QRCodeURL:    qrCodeURL(l),
		URL:          l.URL,
		Title:        ptr.OrNil(l.Title),
		Tags:         l.Tags,
		ExternalID:   ptr.OrNil(l.ExternalID),
		Metadata:     jsonOf(l.Metadata),
		Status:       generated.LinkStatus(l.Status(r.opts.Now())),
		Disabled:     l.Disabled,
		RedirectType: redirectTypes[l.Redirect],
		StartsAt:     timeOrNull(l.StartsAt),
		ExpiresAt:    timeOrNull(l.ExpiresAt),
		MaxClicks:    ptr.OrNil(l.MaxClicks),
		SpentClicks:  l.Spent,
		CreatedAt:    l.CreatedAt,
		CreatedBy:    ptr.OrNil(l.CreatedBy.Name),
		UpdatedAt:    l.UpdatedAt,
		Revision:     int(l.Revision),

		FallbackURL:        ptr.OrNil(l.FallbackURL),
		FallbackWhenBroken: l.FallbackWhenBroken,
		Broken:             l.Broken,
		Blocks:             l.Blocks,

		Rules:            l.Rules,
		Variants:         l.Variants,
		DeepLinks:        ptr.OrNil(l.DeepLinks),
		Utm:              ptr.OrNil(l.UTM),
		ForwardQuery:     l.ForwardQuery,
		ForwardPath:      l.ForwardPath,
		TrackConversions: l.TrackConversions,
		HasPassword:      l.Protected(),
		HasSecretCode:    l.SecretCode,
		Card:             ptr.OrNil(l.Card),
		FetchingTitle:    l.FetchingTitle,
	}
}

// qrCodeURL puts /qr before the code, whose segments end the short URL however they are escaped.
func qrCodeURL(l *link.Link) string {
	segments := strings.Split(l.ShortURL, "/")
	return strings.Join(slices.Insert(segments, len(segments)-strings.Count(l.Code, "/")-1, "qr"), "/")
}

// jsonOf returns nil for no value, which is null.
func jsonOf(text link.JSON) json.RawMessage { return append(json.RawMessage(nil), text...) }
