package graph

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"hopline/graph/generated"
	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// presentError turns a field's error into a top-level error that is safe to show to the caller.
func presentError(ctx context.Context, err error) *gqlerror.Error {
	if e := requestOf(ctx).execution; e != nil && !e.wantsError() {
		return nil
	}
	original := graphql.DefaultErrorPresenter(ctx, err)
	shown := &gqlerror.Error{Path: original.Path, Locations: original.Locations}
	if fault.CodeOf(err) == fault.Internal && inArguments(ctx) && !errors.Is(err, errPanic) {
		return withCode(ctx, shown, fault.New(fault.BadRequest, "%s: %s.", original.Path, original.Message))
	}
	if original.Err != nil {
		// Dropping the path makes the error of a failed batch the same in every field, so it is logged once.
		err = original.Err
	}
	return withCode(ctx, shown, middleware.PublicError(ctx, err))
}

// inArguments reports whether the current field failed while its arguments were being read.
func inArguments(ctx context.Context) bool {
	field := graphql.GetFieldContext(ctx)
	return field != nil && field.Args == nil && field.Field.Field != nil && len(field.Field.Arguments) > 0
}

func withCode(ctx context.Context, shown *gqlerror.Error, cause *fault.Error) *gqlerror.Error {
	code := cause.Code
	if code.Correctable() {
		// Those codes belong to userErrors, which a query does not have.
		code = fault.BadRequest
	}
	shown.Message = cause.Message
	shown.Extensions = map[string]any{"code": code}
	if cause.Field != "" {
		shown.Extensions["field"] = cause.Field
	}
	if code == fault.RateLimited {
		shown.Extensions["retryAfter"] = int((cause.RetryAfter + time.Second - 1) / time.Second)
	}
	if code == fault.Internal {
		shown.Extensions["requestId"] = middleware.RequestID(ctx)
	}
	return shown
}

var errPanic = errors.New("panic")

func recovered(_ context.Context, value any) error {
	return fmt.Errorf("%w: %v\n%s", errPanic, value, debug.Stack())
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

// unlessMissing drops NOT_FOUND, since a query for one thing answers that with null.
func unlessMissing(err error) error {
	if fault.CodeOf(err) == fault.NotFound {
		return nil
	}
	return err
}
