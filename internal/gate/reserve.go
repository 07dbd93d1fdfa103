package gate

import (
	"context"

	"hopline/internal/access"
	"hopline/internal/admission"
)

const (
	// requestBytes is what a request takes before it has done anything.
	requestBytes = 64 << 10
	// A bulk call's links take about so many times the size of its body, and so much at most beside it.
	bulkFactor, bulkBytes = 200, 12 << 20
)

// Reserve waits briefly for room in the server's memory for a request, or for a message on a
// WebSocket, with a body of that size. It gives the context to work in, and a function to call at the end.
func (g *Gate) Reserve(ctx context.Context, bodySize int) (_ context.Context, end func(), _ *Refusal) {
	caller := access.From(ctx)
	expected := requestBytes + bodyCopies*bodySize
	if writesLinks(caller) {
		// This also keeps a caller to a few bulk calls at once, so that each ends before its deadline.
		expected += min(bulkFactor*bodySize, bulkBytes)
	}
	ctx, free, err := g.opts.Budget.Admit(ctx, caller.Holder(), expected)
	if err != nil || caller.ID == "" {
		return ctx, free, refusalOf(ctx, err)
	}
	unprotect, err := admission.Protect(ctx)
	end = func() { unprotect(); free() }
	if err != nil {
		end()
	}
	return ctx, end, refusalOf(ctx, err)
}
