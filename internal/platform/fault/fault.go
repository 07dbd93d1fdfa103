// Package fault has the one error type that the core returns to the edges: GraphQL, REST and the visitor's pages.
//
// An [Error]'s message is safe to show to the caller. Any other error is internal:
// an edge logs it and does not show its text.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Code classifies an [Error]. The values are part of the public API.
type Code string

// Faults that the caller can correct by changing the input.
const (
	Invalid             Code = "INVALID"
	InvalidURL          Code = "INVALID_URL"
	URLBlocked          Code = "URL_BLOCKED"
	InvalidAlias        Code = "INVALID_ALIAS"
	AliasTaken          Code = "ALIAS_TAKEN"
	NotFound            Code = "NOT_FOUND"
	LimitExceeded       Code = "LIMIT_EXCEEDED"
	IdempotencyConflict Code = "IDEMPOTENCY_CONFLICT"
	Conflict            Code = "CONFLICT"
	CodeRequired        Code = "CODE_REQUIRED"
)

// Faults of the request as a whole.
const (
	Unauthenticated Code = "UNAUTHENTICATED"
	Forbidden       Code = "FORBIDDEN"
	BadRequest      Code = "BAD_REQUEST"
	TooComplex      Code = "TOO_COMPLEX"
	RateLimited     Code = "RATE_LIMITED"
	PastRetention   Code = "PAST_RETENTION"
	Unavailable     Code = "UNAVAILABLE"
	Internal        Code = "INTERNAL"
)

// Correctable reports whether a different input would avoid the fault.
func (c Code) Correctable() bool {
	switch c {
	case Invalid, InvalidURL, URLBlocked, InvalidAlias, AliasTaken, NotFound, LimitExceeded, IdempotencyConflict, Conflict, CodeRequired:
		return true
	default:
		return false
	}
}

// Error is a refused request, with a cause that is safe to show to the caller.
type Error struct {
	Code Code
	// Field is the input to change, as a dotted path of camel-case names, such as rules.0.url.
	// Each edge translates it to its own name. It is empty when no single input is at fault.
	Field string
	// Message gives the cause and what to do. The core writes it in plain words, with no API's name
	// for a field, because every edge shows it unchanged.
	Message string
	// RetryAfter is how long to wait after a [RateLimited] fault.
	RetryAfter time.Duration
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// On returns a copy of e that names the field at fault.
func (e *Error) On(field string) *Error {
	named := *e
	named.Field = field
	return &named
}

// After returns a copy of e that says how long to wait before trying again.
func (e *Error) After(wait time.Duration) *Error {
	timed := *e
	timed.RetryAfter = wait
	return &timed
}

func (e *Error) Error() string { return e.Message }

// All returns every [Error] in err's tree, so that an input with three mistakes,
// joined by [errors.Join], is answered with all three.
func All(err error) []*Error {
	switch err := err.(type) { //nolint:errorlint // This is the walk of the tree itself.
	case *Error:
		return []*Error{err}
	case interface{ Unwrap() []error }:
		var all []*Error
		for _, inner := range err.Unwrap() {
			all = append(all, All(inner)...)
		}
		return all
	case interface{ Unwrap() error }:
		return All(err.Unwrap())
	default:
		return nil
	}
}

// CodeOf returns the code of the first [Error] in err's tree, [Internal] if there is none,
// and the empty code for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return Internal
}
