package middleware

import (
	"context"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
)

const (
	// requestBytes is what a request takes before it has done anything.
	requestBytes = 64 << 10
	// A body over bulkBody may be a bulk call's. The shortest links take bulkFactor times its size, and 1,000 take bulkBytes.
	bulkBody, bulkFactor, bulkBytes = 8 << 10, 400, 12 << 20
)

// Reserve waits briefly for room in the server's memory for a request, or for a message on a
// WebSocket, with a body of that size. It gives the context to work in, and a function to call at the end.
// Until then, a caller with a credential keeps their connection even if the server has too many.
func (g *Gate) Reserve(ctx context.Context, bodySize int) (_ context.Context, end func(), _ *Refusal) {
	ctx, free, refused := g.reserveMemory(ctx, bodySize)
	if refused != nil || auth.From(ctx).ID == "" {
		return ctx, free, refused
	}
	unprotect, err := admission.Protect(ctx)
	end = func() { unprotect(); free() }
	if err != nil {
		end()
	}
	return ctx, end, refusalOf(ctx, err)
}

func (g *Gate) reserveMemory(ctx context.Context, bodySize int) (_ context.Context, end func(), _ *Refusal) {
	caller := auth.From(ctx)
	expected := requestBytes + bodyCopies*bodySize
	if writesLinks(caller) && bodySize > bulkBody {
		// This also keeps a caller to a few bulk calls at once, so that each ends before its deadline.
		expected += min(bulkFactor*bodySize, bulkBytes)
	}
	ctx, end, err := g.opts.Budget.Admit(ctx, caller, expected)
	return ctx, end, refusalOf(ctx, err)
}
