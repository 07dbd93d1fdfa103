package graph

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"hopline/graph/generated"
	"hopline/internal/database"
	"hopline/internal/fault"
)

var (
	errUnavailable = fault.New(fault.Unavailable, "The database did not answer in time. Try again in a moment; an idempotency key makes it safe to repeat a create.")
	errInternal    = fault.New(fault.Internal, "Something went wrong in the server. Its log has the cause.")
)

// present turns whatever failed in a field into a top-level error that the caller may read.
func (h *Handler) present(ctx context.Context, err error) *gqlerror.Error {
	original := graphql.DefaultErrorPresenter(ctx, err)
	shown := &gqlerror.Error{Path: original.Path, Locations: original.Locations}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return coded(shown, known)
	}
	if inArguments(ctx) {
		return coded(shown, fault.New(fault.BadRequest, "%s: %s.", original.Path, original.Message))
	}

	// A failed batch fails every field that waited for it.
	_, logged := requestOf(ctx).logged.LoadOrStore(original.Message, true)
	switch {
	case errors.Is(err, context.Canceled):
		return coded(shown, errUnavailable)
	case database.Unreachable(err):
		if !logged {
			h.logger.WarnContext(ctx, "MongoDB did not answer an API request", "error", err)
		}
		return coded(shown, errUnavailable)
	default:
		if !logged {
			h.logger.ErrorContext(ctx, "API request failed", "error", err)
		}
		return coded(shown, errInternal)
	}
}

// inArguments reports whether the current field failed while its arguments were being read.
func inArguments(ctx context.Context) bool {
	field := graphql.GetFieldContext(ctx)
	return field != nil && field.Args == nil && field.Field.Field != nil && len(field.Field.Arguments) > 0
}

func coded(shown *gqlerror.Error, cause *fault.Error) *gqlerror.Error {
	code := cause.Code
	if code.Correctable() {
		// Those codes belong to userErrors, which a query does not have.
		code = fault.BadRequest
	}
	shown.Message = cause.Message
	shown.Extensions = map[string]any{"code": code}
	return shown
}

func recovered(_ context.Context, value any) error {
	return fmt.Errorf("panic: %v\n%s", value, debug.Stack())
}

// userErrors splits a mutation's error into what the caller can correct and what is left for
// the top level. Fields lie under the input path, but for the mutation's other arguments.
func userErrors(err error, input ...string) ([]generated.UserError, error) {
	faults := fault.All(err)
	if len(faults) == 0 {
		return nil, err
	}
	problems := make([]generated.UserError, len(faults))
	for i, f := range faults {
		if !f.Code.Correctable() {
			return nil, f
		}
		problems[i] = generated.UserError{Code: generated.UserErrorCode(f.Code), Message: f.Message, Field: input}
		switch f.Field {
		case "":
		case "id", "idempotencyKey", "input", "inputs":
			problems[i].Field = []string{f.Field}
		default:
			problems[i].Field = append(slices.Clip(input), f.Field)
		}
	}
	return problems, nil
}
