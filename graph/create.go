package graph

import (
	"context"
	"strconv"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

func (r mutationResolver) CreateLink(ctx context.Context, input map[string]any, idempotencyKey *string) (*generated.LinkPayload, error) {
	result, err := r.opts.Links.Create(ctx, auth.From(ctx), linkInput(input), ptr.OrZero(idempotencyKey))
	problems, err := userErrors(ctx, err, "input")
	return &generated.LinkPayload{Link: r.link(result.Link), Reused: result.Reused, UserErrors: problems}, err
}

func (r mutationResolver) CreateLinks(ctx context.Context, given []map[string]any, idempotencyKey *string) (*generated.CreateLinksPayload, error) {
	results, err := r.opts.Links.CreateMany(ctx, auth.From(ctx), sliceutil.Map(given, linkInput), ptr.OrZero(idempotencyKey))
	if err != nil {
		problems, err := userErrors(ctx, err, "inputs")
		return &generated.CreateLinksPayload{UserErrors: problems}, err
	}
	payloads, err := r.linkPayloads(results, func(i int, err error) ([]generated.UserError, error) {
		return userErrors(ctx, err, "inputs", strconv.Itoa(i))
	})
	return &generated.CreateLinksPayload{Results: payloads}, err
}
