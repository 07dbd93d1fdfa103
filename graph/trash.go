package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/service"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

func (r queryResolver) TrashedLinks(ctx context.Context, first int, after *string) (*generated.TrashedLinkConnection, error) {
	return list[generated.TrashedLinkConnection](ctx, first, after, r.opts.Links.Trash, trashedLinkNode)
}

func (r mutationResolver) RecoverLinks(ctx context.Context, ids []string) (*generated.UpdateLinksPayload, error) {
	results, err := r.opts.Links.Recover(ctx, auth.From(ctx), sliceutil.Map(ids, link.ParseID))
	return r.updateLinksPayload(ctx, results, err)
}

func (r mutationResolver) EraseLinks(ctx context.Context, ids []string) (*generated.DeleteLinksPayload, error) {
	failures, err := r.opts.Links.Erase(ctx, auth.From(ctx), sliceutil.Map(ids, link.ParseID))
	return deleteLinksPayload(ctx, ids, failures, err)
}

func trashedLinkNode(l service.Trashed) generated.TrashedLink {
	return generated.TrashedLink{
		ID:        l.ID.Public(),
		Code:      l.Code,
		Codes:     l.Codes,
		ShortURL:  l.ShortURL,
		URL:       l.URL,
		Title:     ptr.OrNil(l.Title),
		Tags:      l.Tags,
		DeletedAt: l.DeletedAt,
		ActorID:   ptr.OrNil(l.DeletedBy.ID),
		ActorName: ptr.OrNil(l.DeletedBy.Name),
		ErasesAt:  l.ErasesAt,
	}
}
