package gate

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/rs/cors"

	"hopline/internal/access"
	"hopline/internal/database"
	"hopline/internal/fault"
	"hopline/internal/ratelimit"
)

// recheckEvery is how often a stream's credential is checked. The answer is mostly cached.
const recheckEvery = time.Second

var errAccessChanged = fault.New(fault.Forbidden, "Your role or workspace has changed since you connected. Connect again.")

// Admit treats one message on a long-lived connection as a request: the context that it returns has
// a new id and today's caller, and the message counts against the request rate. The request's
// headers hold the credential. If its context has a caller, their rights must be unchanged.
func (g *Gate) Admit(r *http.Request) (context.Context, *Refusal) {
	ctx, _ := ratelimit.WithReport(withRequest(r.Context(), g.opts.Log))
	caller, refusal := g.admit(r.WithContext(ctx))
	if before := access.From(ctx); refusal == nil && before.ID != "" && !sameRights(before, caller) {
		refusal = &Refusal{http.StatusForbidden, errAccessChanged}
	}
	return access.With(ctx, caller), refusal
}

// Watch returns the context of an admitted request, which now also ends when its credential
// expires, is revoked, gives other rights or cannot be checked. [context.Cause] then says which.
func (g *Gate) Watch(r *http.Request) (context.Context, context.CancelCauseFunc) {
	ctx, end := context.WithCancelCause(r.Context())
	before := access.From(ctx)
	go func() {
		for database.Pause(ctx, recheckEvery) == nil {
			if caller, err := g.authenticate(r, before.Address); err != nil {
				end(err)
			} else if !sameRights(before, caller) {
				end(errAccessChanged)
			}
		}
	}()
	return ctx, end
}

func sameRights(a, b access.Caller) bool {
	return a.ID == b.ID && a.Workspace == b.Workspace && slices.Equal(a.Scopes, b.Scopes)
}

// AllowsOrigin reports whether the request's Origin is one of [Options.Origins].
// A browser applies CORS to no WebSocket, so the edge must ask.
func (g *Gate) AllowsOrigin(r *http.Request) bool {
	return len(g.opts.Origins) > 0 && cors.New(cors.Options{AllowedOrigins: g.opts.Origins}).OriginAllowed(r)
}
