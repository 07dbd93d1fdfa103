package middleware

import (
	"context"
	"fmt"
	"net/http"

	"github.com/rs/cors"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
)

var errAccessChanged = fault.New(fault.Forbidden, "Your role or workspace has changed since you connected. Connect again.")

// Admit treats one message on a long-lived connection as a request: the context that it returns has
// a new id and the caller's current rights, and the message counts against the request rate. The
// headers of r hold the credential. If its context has a caller, their rights must be unchanged.
func (g *Guard) Admit(r *http.Request) (context.Context, *Refusal) {
	ctx, _ := ratelimit.WithReport(withRequest(r.Context(), g.opts.Log))
	caller, refusal := g.admit(r.WithContext(ctx))
	if before := auth.From(ctx); refusal == nil && before.ID != "" && rightsOf(before) != rightsOf(caller) {
		refusal = &Refusal{http.StatusForbidden, errAccessChanged}
	}
	return auth.With(ctx, caller), refusal
}

// Watch returns the context of an admitted request, which now also ends when its credential
// expires, is revoked, gives other rights or cannot be checked. [context.Cause] then says which.
func (g *Guard) Watch(r *http.Request) (context.Context, context.CancelCauseFunc) {
	ctx, end := context.WithCancelCause(r.Context())
	caller := auth.From(ctx)
	if caller.Unknown() {
		return ctx, end
	}
	key := watchKey{
		authorization: r.Header.Get("Authorization"), apiKey: r.Header.Get("X-API-Key"), workspace: r.Header.Get("Hopline-Workspace"),
		rights: rightsOf(caller),
	}
	w, err := g.joinWatch(r, key, caller)
	if err != nil {
		end(err)
		return ctx, end
	}
	stop := context.AfterFunc(w.ctx, func() { end(context.Cause(w.ctx)) })
	context.AfterFunc(ctx, func() {
		stop()
		g.watches.leave(w)
	})
	return ctx, end
}

// rightsOf returns the caller's identity, workspace and scopes in a form that can be compared.
func rightsOf(caller auth.Caller) string {
	return fmt.Sprint(caller.ID, " ", caller.Workspace, caller.Scopes)
}

// AllowsOrigin reports whether the request's Origin is one of [Options.Origins]. Browsers do not
// apply CORS to WebSockets, so the handler must check this.
func (g *Guard) AllowsOrigin(r *http.Request) bool {
	return len(g.opts.Origins) > 0 && cors.New(cors.Options{AllowedOrigins: g.opts.Origins}).OriginAllowed(r)
}
