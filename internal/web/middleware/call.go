package middleware

import (
	"context"
	"fmt"
	"runtime/debug"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/telemetry/span"
)

// Call does the work of a request that has passed a [Guard.Wrap], in its caller's turn and within the
// deadline of a call. A panic becomes an error. Read the body first, so that a slow client does not use up the time.
func Call(ctx context.Context, work admission.Work, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	done, err := admission.Turn(ctx, work)
	if err != nil {
		return err
	}
	defer done()
	return Safely(func() error { return do(ctx) })
}

// Safely turns a panic into an error.
func Safely(do func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return do()
}

// NameCall gives the request's span the name of its call, and the request's id.
func NameCall(ctx context.Context, name string) {
	step := span.Of(ctx)
	step.Rename(name)
	step.Set("hopline.request.id", RequestID(ctx))
}
