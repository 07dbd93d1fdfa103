package middleware

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const requestIDHeader = "X-Request-Id"

// ErrUnavailable is the answer while MongoDB cannot be reached.
var ErrUnavailable = fault.New(fault.Unavailable, "The database did not answer in time. Try again in a moment; an idempotency key makes it safe to repeat a create.")

// request is the middleware's state for one request.
type request struct {
	// id is always generated here. One sent by the client could put any text into the log.
	id  string
	log *slog.Logger
	// logged holds the text of each error already logged, because one failed batch fails every field
	// that waited for it.
	logged sync.Map
	// retryAfter is the wait that a refusal has asked for, also where no rate limit was the cause.
	retryAfter atomic.Int64
}

type requestKey struct{}

func withRequest(ctx context.Context, log *slog.Logger) context.Context {
	return context.WithValue(ctx, requestKey{}, &request{id: rand.Text(), log: log})
}

func requestOf(ctx context.Context) *request {
	if r, ok := ctx.Value(requestKey{}).(*request); ok {
		return r
	}
	return &request{log: slog.Default()}
}

// RequestID returns the X-Request-Id of the response. It is empty outside a [Wrap].
func RequestID(ctx context.Context) string { return requestOf(ctx).id }

// PublicError returns an error that is safe to show to the caller: the first fault in err, and otherwise
// UNAVAILABLE or INTERNAL. In those two cases the text of err goes only to the log, with the request id.
func PublicError(ctx context.Context, err error) *fault.Error {
	r := requestOf(ctx)
	if known, ok := errors.AsType[*fault.Error](err); ok {
		r.retryAfter.CompareAndSwap(0, int64(known.RetryAfter))
		return known
	}
	switch {
	case errors.Is(err, context.Canceled):
		return ErrUnavailable // The caller has gone, and nothing is wrong.
	case mongodb.Unreachable(err):
		r.logOnce(ctx, slog.LevelWarn, "MongoDB did not answer an API request", err)
		return ErrUnavailable
	default:
		r.logOnce(ctx, slog.LevelError, "API request failed", err)
		return fault.New(fault.Internal, "Something went wrong in the server. Its log has the cause, under the request id %s.", r.id)
	}
}

func (r *request) logOnce(ctx context.Context, level slog.Level, message string, err error) {
	if _, logged := r.logged.LoadOrStore(err.Error(), true); !logged {
		r.log.Log(ctx, level, message, "request_id", r.id, "error", err)
	}
}

// Status returns the HTTP status for a fault that ends a request.
func Status(code fault.Code) int {
	switch code {
	case fault.BadRequest:
		return http.StatusBadRequest
	case fault.Unauthenticated:
		return http.StatusUnauthorized
	case fault.Forbidden:
		return http.StatusForbidden
	case fault.NotFound:
		return http.StatusNotFound
	case fault.AliasTaken, fault.IdempotencyConflict:
		return http.StatusConflict
	case fault.Conflict:
		return http.StatusPreconditionFailed
	case fault.RateLimited:
		return http.StatusTooManyRequests
	case fault.Unavailable:
		return http.StatusServiceUnavailable
	case fault.Internal:
		return http.StatusInternalServerError
	default:
		return http.StatusUnprocessableEntity
	}
}

var capital = regexp.MustCompile(`[A-Z]`)

// SnakeCase returns the name of one of the core's fields as REST and MCP write it, such as starts_at for startsAt.
func SnakeCase(name string) string { return strings.ToLower(capital.ReplaceAllString(name, "_$0")) }
