package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/sliceutil"
)

func (r mutationResolver) MoveLinks(ctx context.Context, ids []string, to string) (*generated.UpdateLinksPayload, error) {
	results, err := r.opts.Links.Move(ctx, auth.From(ctx), sliceutil.Map(ids, link.ParseID), auth.WorkspaceID(to))
	return r.updateLinksPayload(ctx, results, err)
}
