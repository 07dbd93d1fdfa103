package middleware

import (
	"context"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
)

const (
	// requestBytes is the memory that a request takes before it has done anything.
	requestBytes = 64 << 10
	// A body over bulkBody may be a bulk call. Processing it takes up to bulkFactor times its size if
	// the links are very short, and bulkBytes for the most links that one call may have.
	bulkBody, bulkFactor, bulkBytes = 8 << 10, 400, 12 << 20
)

// Reserve sets memory aside for a request, or a WebSocket message, with a body of that size, and
// waits briefly if none is free. It returns the context to work in, and a function to call at the
// end. Until then, the connection of an authenticated caller is not closed to make room for others.
func (g *Guard) Reserve(ctx context.Context, bodySize int) (_ context.Context, end func(), _ *Refusal) {
	ctx, free, refused := g.reserveMemory(ctx, bodySize)
	if refused != nil || auth.From(ctx).Unknown() {
		return ctx, free, refused
	}
	unprotect, err := admission.Protect(ctx)
	end = func() { unprotect(); free() }
	if err != nil {
		end()
	}
	return ctx, end, refusalOf(ctx, err)
}

func (g *Guard) reserveMemory(ctx context.Context, bodySize int) (_ context.Context, end func(), _ *Refusal) {
	caller := auth.From(ctx)
	expected := requestBytes + bodyCopies*bodySize
	if writesLinks(caller) && bodySize > bulkBody {
		// This also keeps a caller to a few bulk calls at once, so that each ends before its deadline.
		expected += min(bulkFactor*bodySize, bulkBytes)
	}
	ctx, end, err := g.opts.Budget.Admit(ctx, caller, expected)
	return ctx, end, refusalOf(ctx, err)
}
