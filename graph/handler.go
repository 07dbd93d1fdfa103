// Package graph serves the GraphQL API.
//
// Its resolvers only convert: the core validates and authorises. Every top-level error carries
// a code, and the text of an internal one goes to the log alone. With MongoDB down or frozen,
// a request is answered UNAVAILABLE within 5 seconds.
package graph

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"hopline/graph/generated"
	"hopline/graph/scalar"
	"hopline/internal/access"
	"hopline/internal/account"
	"hopline/internal/analytics"
	"hopline/internal/fault"
	"hopline/internal/link"
)

// deadline bounds an operation, because nothing else ends a call to a frozen MongoDB.
const deadline = 4500 * time.Millisecond

// Handler answers GraphQL over HTTP, by POST and by GET.
type Handler struct {
	resolver *resolver
	executor *executor.Executor
	queries  queryCache
	logger   *slog.Logger
}

// New returns the API's handler.
func New(accounts *account.Accounts, links *link.Store, stats *analytics.Analytics, now func() time.Time, logger *slog.Logger) *Handler {
	h := &Handler{
		resolver: &resolver{accounts: accounts, links: links, analytics: stats, now: now},
		queries:  queryCache{lru.New[*ast.QueryDocument](500)},
		logger:   logger,
	}
	h.executor = executor.New(generated.NewExecutableSchema(generated.Config{Schema: withoutDefer(), Resolvers: h.resolver}))
	h.executor.Use(extension.Introspection{})
	h.executor.SetQueryCache(h.queries)
	h.executor.SetErrorPresenter(h.present)
	h.executor.SetRecoverFunc(recovered)
	h.executor.SetDefaultRulesFn(func() *rules.Rules {
		all := rules.NewDefaultRules()
		all.AddRule("KeepDigits", scalar.KeepDigits)
		return all
	})
	return h
}

// withoutDefer returns the schema less the built-in @defer. An answer here has one part, in
// which a deferred field would pass for null.
func withoutDefer() *ast.Schema {
	schema := *generated.NewExecutableSchema(generated.Config{}).Schema()
	schema.Directives = maps.Clone(schema.Directives)
	delete(schema.Directives, "defer")
	return &schema
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	caller, refused := h.authenticate(r)
	if refused != nil {
		refused.write(w, r)
		return
	}
	params, refused := readParams(w, r, caller)
	if refused != nil {
		refused.write(w, r)
		return
	}

	ctx, cancel := context.WithTimeout(r.Context(), deadline)
	defer cancel()
	ctx = h.resolver.withRequest(access.With(graphql.StartOperationTrace(ctx), caller))

	if _, known := h.queries.Get(ctx, params.Query); !known {
		if tooLarge := checkShape(params.Query); tooLarge != nil {
			(&refusal{http.StatusUnprocessableEntity, tooLarge}).write(w, r)
			return
		}
	}
	operation, invalid := h.executor.CreateOperationContext(ctx, params)
	if invalid != nil {
		writeInvalid(w, r, invalid)
		return
	}
	if r.Method != http.MethodPost && operation.Operation.Operation != ast.Query {
		refuse(http.StatusMethodNotAllowed, fault.BadRequest, "Send a mutation by POST.").write(w, r)
		return
	}
	if tooMuch := checkCost(operation, h.resolver.now()); tooMuch != nil {
		(&refusal{http.StatusUnprocessableEntity, tooMuch}).write(w, r)
		return
	}

	respond, ctx := h.executor.DispatchOperation(ctx, operation)
	if response := respond(ctx); response != nil {
		writeResponse(w, r, http.StatusOK, response)
	} else {
		// The executor gives nothing once the context has ended.
		Unavailable(w, r)
	}
}

// Unavailable answers a request to the API that cannot be served for now.
func Unavailable(w http.ResponseWriter, r *http.Request) {
	(&refusal{http.StatusServiceUnavailable, errUnavailable}).write(w, r)
}

// queryCache passes over long queries. They hold their inputs inline, so they never come again.
type queryCache struct {
	*lru.LRU[*ast.QueryDocument]
}

func (c queryCache) Add(ctx context.Context, query string, parsed *ast.QueryDocument) {
	if len(query) <= 8<<10 {
		c.LRU.Add(ctx, query, parsed)
	}
}
