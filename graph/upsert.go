package graph

import (
	"context"
	"strconv"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/service"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

func (r mutationResolver) UpsertLink(ctx context.Context, input map[string]any) (*generated.UpsertLinkPayload, error) {
	result, err := r.opts.Links.Upsert(ctx, auth.From(ctx), upsertInput(input))
	problems, err := userErrors(ctx, err, "input")
	return &generated.UpsertLinkPayload{Link: r.link(result.Link), Outcome: upsertOutcome(result), UserErrors: problems}, err
}

func (r mutationResolver) UpsertLinks(ctx context.Context, inputs []map[string]any) (*generated.UpsertLinksPayload, error) {
	results, err := r.opts.Links.UpsertMany(ctx, auth.From(ctx), sliceutil.Map(inputs, upsertInput))
	if err != nil {
		problems, err := userErrors(ctx, err, "inputs")
		return &generated.UpsertLinksPayload{UserErrors: problems}, err
	}
	payloads := make([]generated.UpsertLinkPayload, len(results))
	for i, node := range r.linkList(sliceutil.Map(results, func(result service.UpsertResult) *link.Link { return result.Link })) {
		problems, err := userErrors(ctx, results[i].Err, "inputs", strconv.Itoa(i))
		if err != nil {
			return nil, err
		}
		payloads[i] = generated.UpsertLinkPayload{Link: node, Outcome: upsertOutcome(results[i]), UserErrors: problems}
	}
	return &generated.UpsertLinksPayload{Results: payloads}, nil
}

func upsertInput(in map[string]any) service.UpsertInput {
	password := optionalIn[string](in, "password")
	return service.UpsertInput{Input: linkInput(in), ClearPassword: password.Present && password.Value == nil}
}

func upsertOutcome(result service.UpsertResult) *generated.UpsertOutcome {
	return ptr.OrNil(generated.UpsertOutcome(result.Outcome))
}
