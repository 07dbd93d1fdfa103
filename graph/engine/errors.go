package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// presentError turns a field's error into a top-level error that is safe to show to the caller.
func presentError(ctx context.Context, err error) *gqlerror.Error {
	if e := RequestOf(ctx).execution; e != nil && !e.wantsError() {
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
