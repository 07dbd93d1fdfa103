package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link/tag"
	"hopline/internal/platform/paging"
)

func (r queryResolver) Tags(ctx context.Context, first int, after, prefix *string) (*generated.TagConnection, error) {
	read := func(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[tag.Tag], error) {
		return r.opts.Links.Tags(ctx, caller, orZero(prefix), page)
	}
	return list[generated.TagConnection](ctx, first, after, read, tagNode)
}

func (r queryResolver) RunningTagChange(ctx context.Context) (*generated.TagChange, error) {
	change, err := r.opts.Links.RunningTagChange(ctx, auth.From(ctx))
	if change == nil {
		return nil, err
	}
	return new(tagChangeNode(*change)), err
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
	node, problems, err := outcome(ctx, change, err, tagChangeNode)
	return &generated.TagChangePayload{Change: node, UserErrors: problems}, err
}

func tagNode(t tag.Tag) generated.Tag {
	return generated.Tag{Name: t.Name, LinkCount: int64(t.Links), Exact: t.Exact}
}

func tagChangeNode(c tag.Change) generated.TagChange {
	return generated.TagChange{Tag: c.From, To: orNull(c.To), Changed: int64(c.Changed), Done: c.Done}
}
