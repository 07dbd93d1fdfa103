package engine

import (
	"context"
	"net/http"
	"sync/atomic"
)

// A Request holds what the fields of one operation share.
type Request struct {
	HTTP *http.Request
	// Response is nil on a WebSocket. Only mutations may set its headers, since only they run one at a time.
	Response http.ResponseWriter
	// End stops a subscription, whose last result then gives the cause.
	End context.CancelCauseFunc
	// execution is nil for a subscription.
	execution *execution
	// Points counts the timeline points given so far.
	Points atomic.Int64
}

type requestKey struct{}

func withRequest(ctx context.Context, w http.ResponseWriter, r *http.Request) context.Context {
	return context.WithValue(ctx, requestKey{}, &Request{HTTP: r, Response: w})
}

// RequestOf returns the request of the operation that a resolver runs in.
func RequestOf(ctx context.Context) *Request { return ctx.Value(requestKey{}).(*Request) }
