package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"hopline/internal/dev/harness"
)

// A suite is a script that its first error ends. Its steps therefore return no errors: they call
// [check], which unwinds to the nearest [try]. Goroutines are started by [parallel], or need a try of their own.

// stepFailure is the value with which [check] panics.
type stepFailure struct{ err error }

// try runs steps, and returns the error that ended them, if any.
func try(steps func()) (err error) {
	defer func() {
		cause := recover()
		if failure, ok := cause.(stepFailure); ok {
			err = failure.err
		} else if cause != nil {
			panic(cause)
		}
	}()
	steps()
	return nil
}

func check(err error) {
	if err != nil {
		panic(stepFailure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func require(holds bool, format string, args ...any) {
	if !holds {
		check(fmt.Errorf(format, args...))
	}
}

func await(ctx context.Context, timeout time.Duration, what string, holds func() bool) {
	check(harness.Await(ctx, timeout, what, func() (bool, error) { return holds(), nil }))
}

// parallel runs step for each number below n, at most limit at once. The first error ends the
// context of the others.
func parallel(ctx context.Context, n, limit int, step func(ctx context.Context, i int)) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() error { return try(func() { step(ctx, i) }) })
	}
	check(group.Wait())
}
