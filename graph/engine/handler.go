// Package engine runs GraphQL operations: by POST, by GET, as an event stream and over a WebSocket. It holds each
// to the limits on size, cost and time, and knows the resolvers only through the schema.
//
// Every top-level error carries a code and repeats no value that was sent, and the text of an internal one goes
// only to the log. With MongoDB down or frozen, a request is answered UNAVAILABLE within 5 seconds.
package engine

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"hopline/graph/generated"
	"hopline/graph/scalar"
	"hopline/internal/auth"
	"hopline/internal/click/live"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/web/middleware"
)

// Options are what running an operation depends on. All but the last three are required.
type Options struct {
	// Origin is that of the base URL.
	Origin string
	Guard  *middleware.Guard
	Live   *live.Hub
	// ChargeEdit counts a mutation as one of the caller's edits.
	ChargeEdit func(context.Context, auth.Caller) error
	Now        func() time.Time
	// Deadline is how long a query or a mutation may run. Zero means [mongodb.Timeout].
	Deadline time.Duration
	// WriteTimeout is how long a stream waits for its reader to take a message. Zero means 10 seconds.
	WriteTimeout time.Duration
	// OnOutcome is told how each query and mutation ended: [OutcomeOK], [OutcomeRefused] or [OutcomeFailed].
	OnOutcome func(outcome string)
}

type handler struct {
	opts     Options
	schema   *ast.Schema
	executor *executor.Executor
	parsed   parsedQueries
}

// New returns a handler that runs operations on the resolvers, behind the guard.
func New(resolvers generated.ResolverRoot, opts Options) http.Handler {
	opts.WriteTimeout, opts.Deadline = cmp.Or(opts.WriteTimeout, 10*time.Second), cmp.Or(opts.Deadline, mongodb.Timeout)
	schema := withoutDefer()
	h := &handler{
		opts:     opts,
		schema:   schema,
		executor: executor.New(generated.NewExecutableSchema(generated.Config{Schema: schema, Resolvers: resolvers})),
		parsed:   newParsedQueries(),
	}
	h.executor.Use(extension.Introspection{})
	h.executor.Use(extension.AutomaticPersistedQuery{Cache: persistedQueries{lru.New[string](maxPersistedQueries)}})
	h.executor.SetQueryCache(h.parsed)
	h.executor.SetErrorPresenter(presentError)
	h.executor.SetRecoverFunc(recovered)
	h.executor.SetDefaultRulesFn(func() *rules.Rules {
		all := rules.NewDefaultRules()
		all.AddRule("KeepDigits", scalar.KeepDigits)
		return all
	})
	return opts.Guard.Wrap(h, writeRefusal)
}

// withoutDefer returns the schema less the built-in @defer. An answer here has one part, in
// which a deferred field would pass for null.
func withoutDefer() *ast.Schema {
	schema := *generated.NewExecutableSchema(generated.Config{}).Schema()
	schema.Directives = maps.Clone(schema.Directives)
	delete(schema.Directives, "defer")
	return &schema
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		h.serveSocket(w, r)
		return
	}
	params, refused := readParams(r)
	if refused != nil {
		writeRefusal(w, r, refused)
		return
	}
	r = r.WithContext(withRequest(r.Context(), w, r))
	operation, problems := h.prepare(r.Context(), params)

	// Some clients list event streams in every request, and need one only for a subscription.
	accepted := acceptedTypes(r)
	streams := accepted[eventStream] > 0 && (isSubscription(operation) || accepted[plainJSON]+accepted[graphQLJSON] == 0)
	switch {
	case problems != nil && streams:
		h.serveEvents(w, r, func(context.Context) results { return oneResult(failed(problems)) })
	case problems != nil:
		writeInvalid(w, r, problems)
	case r.Method != http.MethodPost && operation.Operation.Operation == ast.Mutation:
		writeRefusal(w, r, middleware.Refuse(http.StatusMethodNotAllowed, fault.BadRequest, "Send a mutation by POST."))
	case streams:
		h.serveEvents(w, r, func(ctx context.Context) results { return h.start(ctx, operation) })
	case isSubscription(operation):
		writeRefusal(w, r, middleware.Refuse(http.StatusNotAcceptable, fault.BadRequest, "A subscription needs `Accept: text/event-stream`, or a WebSocket with graphql-transport-ws."))
	default:
		if response := h.answer(r.Context(), operation); response != nil {
			writeResponse(w, r, http.StatusOK, response)
		} else {
			Unavailable(w, r)
		}
	}
}

// Unavailable answers a request to the API that cannot be served for now. It needs no guard.
func Unavailable(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Retry-After", "2")
	writeRefusal(w, r, &middleware.Refusal{Status: http.StatusServiceUnavailable, Cause: middleware.ErrUnavailable})
}
