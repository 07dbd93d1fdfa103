package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link/tag"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) Tags(ctx context.Context, first int, after, prefix *string) (*generated.TagConnection, error) {
	page, err := r.opts.Links.Tags(ctx, auth.From(ctx), ptr.OrZero(prefix), pageRequest(first, after))
	return connect[generated.TagConnection](page, after, same), err
}

func (r queryResolver) RunningTagChange(ctx context.Context) (*tag.Change, error) {
	return r.opts.Links.RunningTagChange(ctx, auth.From(ctx))
}

func (r mutationResolver) RenameTag(ctx context.Context, tag, to string) (*generated.TagChangePayload, error) {
	change, err := r.opts.Links.RenameTag(ctx, auth.From(ctx), tag, to)
	return tagChangePayload(ctx, change, err)
}

func (r mutationResolver) RemoveTag(ctx context.Context, tag string) (*generated.TagChangePayload, error) {
	change, err := r.opts.Links.RemoveTag(ctx, auth.From(ctx), tag)
	return tagChangePayload(ctx, change, err)
}

func tagChangePayload(ctx context.Context, change tag.Change, err error) (*generated.TagChangePayload, error) {
	node, problems, err := outcome(ctx, change, err, same)
	return &generated.TagChangePayload{Change: node, UserErrors: problems}, err
}
