package graph

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"hopline/graph/generated"
	"hopline/internal/platform/fault"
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

// userErrors splits a mutation's error into what the caller can correct and what is left for
// the top level. A fault's field is a dotted path that starts at one of the mutation's arguments,
// or else lies under the input path.
func userErrors(ctx context.Context, err error, input ...string) ([]generated.UserError, error) {
	faults := fault.All(err)
	if len(faults) == 0 {
		return nil, err
	}
	arguments := graphql.GetFieldContext(ctx).Field.Definition.Arguments
	problems := make([]generated.UserError, len(faults))
	for i, f := range faults {
		if !f.Code.Correctable() {
			return nil, f
		}
		problems[i] = generated.UserError{Code: generated.UserErrorCode(f.Code), Message: f.Message, Field: input}
		switch path := strings.Split(f.Field, "."); {
		case arguments.ForName(path[0]) != nil:
			problems[i].Field = path
		case f.Field != "" && len(input) > 0:
			problems[i].Field = slices.Concat(input, path)
		}
	}
	return problems, nil
}

// asArgument renames a field in a service's faults to the GraphQL argument that carries it.
func asArgument(err error, field, argument string) error {
	var renamed []error
	for _, f := range fault.All(err) {
		if f.Field == field {
			f = f.On(argument)
		}
		renamed = append(renamed, f)
	}
	if renamed == nil {
		return err
	}
	return errors.Join(renamed...)
}

// idAs is [asArgument] for the field "id", unless the mutation has an argument of that name.
func idAs(ctx context.Context, err error, argument string) error {
	if graphql.GetFieldContext(ctx).Field.Definition.Arguments.ForName("id") != nil {
		return err
	}
	return asArgument(err, "id", argument)
}

// unlessMissing drops NOT_FOUND, since a query for one thing answers that with null.
func unlessMissing(err error) error {
	if fault.CodeOf(err) == fault.NotFound {
		return nil
	}
	return err
}
