package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
)

func (r mutationResolver) UpdateLink(ctx context.Context, id string, input map[string]any, expectedRevision *int) (*generated.LinkPayload, error) {
	edit := linkEdit(input)
	edit.ExpectedRevision = revisionOf(expectedRevision)
	updated, err := r.opts.Links.Update(ctx, auth.From(ctx), link.ParseID(id), edit)
	return r.linkPayload(ctx, updated, err, "input")
}

func (r *resolver) linkPayload(ctx context.Context, l *link.Link, err error, input ...string) (*generated.LinkPayload, error) {
	problems, err := userErrors(ctx, err, input...)
	return &generated.LinkPayload{Link: r.link(l), UserErrors: problems}, err
}

func (r mutationResolver) DeleteLink(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.opts.Links.Delete(ctx, auth.From(ctx), link.ParseID(id), nil))
}

func revisionOf(given *int) *int64 {
	if given == nil {
		return nil
	}
	return new(int64(*given))
}
