package graph

import (
	"context"

	"hopline/graph/generated"
)

// outcome returns the two parts of a mutation's payload: the converted result, or else the
// userErrors. Any other error is returned for the top level.
func outcome[T, N any](ctx context.Context, result T, err error, convert func(T) N, input ...string) (*N, []generated.UserError, error) {
	if err != nil {
		problems, err := userErrors(ctx, err, input...)
		return nil, problems, err
	}
	return new(convert(result)), nil, nil
}

func done(ctx context.Context, failure error, input ...string) (*generated.DonePayload, error) {
	problems, err := userErrors(ctx, failure, input...)
	return &generated.DonePayload{Done: failure == nil, UserErrors: problems}, err
}

func deleted(ctx context.Context, id string, failure error) (*generated.DeletePayload, error) {
	if failure != nil {
		problems, err := userErrors(ctx, failure)
		return &generated.DeletePayload{UserErrors: problems}, err
	}
	return &generated.DeletePayload{DeletedID: &id}, nil
}
