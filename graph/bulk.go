package graph

import (
	"context"
	"slices"
	"strconv"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/service"
	"hopline/internal/platform/sliceutil"
)

func (r mutationResolver) UpdateLinks(ctx context.Context, ids []string, input map[string]any, addTags, removeTags []string) (*generated.UpdateLinksPayload, error) {
	edit := service.BulkEdit{Edit: linkEdit(input), AddTags: addTags, RemoveTags: removeTags}
	results, err := r.opts.Links.UpdateMany(ctx, auth.From(ctx), sliceutil.Map(ids, link.ParseID), edit)
	return r.updateLinksPayload(ctx, results, err)
}

func (r *resolver) updateLinksPayload(ctx context.Context, results []link.Result, err error) (*generated.UpdateLinksPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err, "input")
		return &generated.UpdateLinksPayload{UserErrors: problems}, err
	}
	payloads, err := r.linkPayloads(results, func(i int, err error) ([]generated.UserError, error) { return errorsOfID(ctx, i, err) })
	return &generated.UpdateLinksPayload{Results: payloads}, err
}

func (r mutationResolver) DeleteLinks(ctx context.Context, ids []string) (*generated.DeleteLinksPayload, error) {
	failures, err := r.opts.Links.DeleteMany(ctx, auth.From(ctx), sliceutil.Map(ids, link.ParseID))
	return deleteLinksPayload(ctx, ids, failures, err)
}

func deleteLinksPayload(ctx context.Context, ids []string, failures []error, err error) (*generated.DeleteLinksPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.DeleteLinksPayload{UserErrors: problems}, err
	}
	payloads := make([]generated.DeletePayload, len(failures))
	for i, failure := range failures {
		if failure == nil {
			payloads[i].DeletedID = &ids[i]
		} else if payloads[i].UserErrors, err = errorsOfID(ctx, i, failure); err != nil {
			return nil, err
		}
	}
	return &generated.DeleteLinksPayload{Results: payloads}, nil
}

// errorsOfID is [userErrors] for one of `ids`, to which a mistake about the link itself points.
func errorsOfID(ctx context.Context, i int, err error) ([]generated.UserError, error) {
	problems, err := userErrors(ctx, err, "input")
	for n, problem := range problems {
		if problem.Code == generated.UserErrorCodeNotFound || slices.Equal(problem.Field, []string{"input"}) {
			problems[n].Field = []string{"ids", strconv.Itoa(i)}
		}
	}
	return problems, err
}

// linkPayloads converts the results of a bulk call. explain places the mistakes of one.
func (r *resolver) linkPayloads(results []link.Result, explain func(int, error) ([]generated.UserError, error)) ([]generated.LinkPayload, error) {
	payloads := make([]generated.LinkPayload, len(results))
	for i, node := range r.linkList(sliceutil.Map(results, func(result link.Result) *link.Link { return result.Link })) {
		problems, err := explain(i, results[i].Err)
		if err != nil {
			return nil, err
		}
		payloads[i] = generated.LinkPayload{Link: node, Reused: results[i].Reused, UserErrors: problems}
	}
	return payloads, nil
}
