package graph

import (
	"context"
	"time"

	"hopline/graph/generated"
	"hopline/graph/model"
	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/link/bundle"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

func (r queryResolver) Bundle(ctx context.Context, id string) (*generated.Bundle, error) {
	found, err := r.opts.Bundles.Get(ctx, auth.From(ctx), id)
	if err != nil {
		return nil, unlessMissing(err)
	}
	return new(r.bundleNode(found)), nil
}

func (r queryResolver) Bundles(ctx context.Context, first int, after *string) (*generated.BundleConnection, error) {
	return list[generated.BundleConnection](ctx, first, after, r.opts.Bundles.List, r.bundleNode)
}

func (r bundleResolver) Links(ctx context.Context, b *generated.Bundle, first int, after *string) (*generated.BundleLinkConnection, error) {
	page, total, err := r.opts.Bundles.Links(ctx, auth.From(ctx), b.Stored, pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	connection := &generated.BundleLinkConnection{TotalCount: int64(total), PageInfo: pageInfo(page.Cursors, page.More, after)}
	connection.Edges, connection.Nodes = r.linkPage(page.Items, page.Cursors)
	return connection, nil
}

func (r bundleResolver) Stats(ctx context.Context, b *generated.Bundle, from, to *time.Time, timeZone string, filter *stats.Filter, earlier *generated.EarlierPeriod) (*model.Stats, error) {
	ids, query, err := r.across(ctx, b, statsQuery(ctx, from, to, timeZone, filter, earlier))
	if err != nil {
		return nil, err
	}
	return statsNode(r.opts.Analytics.Group(ctx, auth.From(ctx), ids, query))
}

func (r bundleResolver) TopLinks(ctx context.Context, b *generated.Bundle, first int, from, to *time.Time, filter *stats.Filter) (*generated.TopLinks, error) {
	ids, query, err := r.across(ctx, b, statsQuery(ctx, from, to, "UTC", filter, nil))
	if err != nil {
		return nil, err
	}
	return r.ranking(r.opts.Analytics.TopAmong(ctx, auth.From(ctx), ids, query, first))
}

// across is [resolver.acrossWorkspace] that also returns the links to count.
func (r bundleResolver) across(ctx context.Context, b *generated.Bundle, query stats.Query) (ids []link.ID, _ stats.Query, err error) {
	if query, err = r.acrossWorkspace(ctx, query); err == nil {
		ids, err = r.opts.Bundles.LinksToCount(ctx, auth.From(ctx), b.Stored)
	}
	return ids, query, err
}

func (r mutationResolver) CreateBundle(ctx context.Context, in generated.CreateBundleInput) (*generated.BundlePayload, error) {
	links := sliceutil.Map(in.LinkIds, link.ParseID)
	input := bundle.Input{Name: in.Name, Description: ptr.OrZero(in.Description), Links: links, Public: in.Public}
	created, err := r.opts.Bundles.Create(ctx, auth.From(ctx), input)
	return r.bundlePayload(ctx, created, err, "input")
}

func (r mutationResolver) UpdateBundle(ctx context.Context, id string, in generated.UpdateBundleInput) (*generated.BundlePayload, error) {
	edit := bundle.Edit{Name: in.Name, Description: in.Description, Public: in.Public}
	if in.LinkIds != nil {
		edit.Links = new(sliceutil.Map(in.LinkIds, link.ParseID))
	}
	updated, err := r.opts.Bundles.Update(ctx, auth.From(ctx), id, edit)
	return r.bundlePayload(ctx, updated, err, "input")
}

func (r mutationResolver) AddBundleLinks(ctx context.Context, id string, linkIDs []string) (*generated.BundlePayload, error) {
	updated, err := r.opts.Bundles.AddLinks(ctx, auth.From(ctx), id, sliceutil.Map(linkIDs, link.ParseID))
	return r.bundlePayload(ctx, updated, err)
}

func (r mutationResolver) RemoveBundleLinks(ctx context.Context, id string, linkIDs []string) (*generated.BundlePayload, error) {
	updated, err := r.opts.Bundles.RemoveLinks(ctx, auth.From(ctx), id, sliceutil.Map(linkIDs, link.ParseID))
	return r.bundlePayload(ctx, updated, err)
}

func (r mutationResolver) SetBundleLinkShown(ctx context.Context, id, linkID string, shown bool) (*generated.BundlePayload, error) {
	updated, err := r.opts.Bundles.SetShown(ctx, auth.From(ctx), id, link.ParseID(linkID), shown)
	return r.bundlePayload(ctx, updated, err)
}

func (r mutationResolver) DeleteBundle(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.opts.Bundles.Delete(ctx, auth.From(ctx), id))
}

func (r *resolver) bundlePayload(ctx context.Context, b *bundle.Bundle, err error, input ...string) (*generated.BundlePayload, error) {
	node, problems, err := outcome(ctx, b, err, r.bundleNode, input...)
	return &generated.BundlePayload{Bundle: node, UserErrors: problems}, err
}

func (r *resolver) bundleNode(b *bundle.Bundle) generated.Bundle {
	return generated.Bundle{
		Stored:       b,
		ID:           b.ID,
		Name:         b.Name,
		Description:  ptr.OrNil(b.Description),
		Public:       b.Public,
		PageURL:      ptr.OrNil(r.opts.Bundles.PageURL(b)),
		ShownLinkIds: sliceutil.Map(b.Shown, link.ID.Public),
		CreatedAt:    b.CreatedAt,
		UpdatedAt:    b.UpdatedAt,
	}
}
