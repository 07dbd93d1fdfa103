// Package graph serves the GraphQL API.
//
// Its resolvers only convert: the core validates and authorises. Every top-level error carries
// a code and repeats no value that was sent, and the text of an internal one goes to the log alone.
// With MongoDB down or frozen, a request is answered UNAVAILABLE within 5 seconds.
package graph

import (
	"context"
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
	"hopline/internal/account"
	"hopline/internal/analytics"
	"hopline/internal/audit"
	"hopline/internal/bundle"
	"hopline/internal/captcha"
	"hopline/internal/domain"
	"hopline/internal/fault"
	"hopline/internal/gate"
	"hopline/internal/link"
	"hopline/internal/moderation"
	"hopline/internal/patrol"
	"hopline/internal/reputation"
	"hopline/internal/user"
)

const (
	// deadline bounds an operation, because nothing else ends a call to a frozen MongoDB.
	deadline = 4500 * time.Millisecond

	// Anyone can fill the caches of parsed and of persisted queries, so both are bounded in bytes.
	keptQueries  = 500
	maxKeptQuery = 8 << 10
)

// Options are what the API depends on. All are required.
type Options struct {
	// BaseURL is where Hopline is served, which is the only origin that may use the session cookie.
	BaseURL    string
	Gate       *gate.Gate
	Users      *user.Users
	Accounts   *account.Accounts
	Audit      *audit.Log
	Captcha    *captcha.Captcha
	Links      *link.Store
	Bundles    *bundle.Store
	Domains    *domain.Store
	Analytics  *analytics.Analytics
	Moderation *moderation.Desk
	Lists      *reputation.Lists
	Patrol     *patrol.Patrol
	Now        func() time.Time
}

type handler struct {
	executor *executor.Executor
	parsed   *lru.LRU[*ast.QueryDocument]
	now      func() time.Time
}

// New returns the API's handler, behind the gate. It answers by POST and by GET.
func New(opts Options) (http.Handler, error) {
	cookie, err := newSessionCookie(opts.BaseURL)
	if err != nil {
		return nil, err
	}
	resolvers := &resolver{
		users: opts.Users, accounts: opts.Accounts, audit: opts.Audit, captcha: opts.Captcha,
		links: opts.Links, bundles: opts.Bundles, domains: opts.Domains, analytics: opts.Analytics, cookie: cookie, now: opts.Now,
		moderation: opts.Moderation, lists: reputation.NewAdmin(opts.Lists, opts.Audit), patrol: opts.Patrol,
	}
	h := &handler{
		executor: executor.New(generated.NewExecutableSchema(generated.Config{Schema: withoutDefer(), Resolvers: resolvers})),
		parsed:   lru.New[*ast.QueryDocument](keptQueries),
		now:      opts.Now,
	}
	h.executor.Use(extension.Introspection{})
	h.executor.Use(extension.AutomaticPersistedQuery{Cache: persistedQueries{lru.New[string](keptQueries)}})
	h.executor.SetQueryCache(parsedQueries{h.parsed})
	h.executor.SetErrorPresenter(present)
	h.executor.SetRecoverFunc(recovered)
	h.executor.SetDefaultRulesFn(func() *rules.Rules {
		all := rules.NewDefaultRules()
		all.AddRule("KeepDigits", scalar.KeepDigits)
		return all
	})
	return opts.Gate.Guard(h, writeRefusal), nil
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
	params, refused := readParams(r)
	if refused != nil {
		writeRefusal(w, r, refused)
		return
	}

	ctx, cancel := context.WithTimeout(r.Context(), deadline)
	defer cancel()
	ctx = withRequest(graphql.StartOperationTrace(ctx), w, r)

	// A persisted query is stored after this check, so its hash alone needs none.
	if _, known := h.parsed.Get(ctx, params.Query); !known {
		if tooLarge := checkShape(params.Query); tooLarge != nil {
			writeRefusal(w, r, &gate.Refusal{Status: cannotRunStatus(r), Cause: tooLarge})
			return
		}
	}
	operation, invalid := h.executor.CreateOperationContext(ctx, params)
	if invalid != nil {
		writeInvalid(w, r, invalid)
		return
	}
	if r.Method != http.MethodPost && operation.Operation.Operation != ast.Query {
		writeRefusal(w, r, gate.Refuse(http.StatusMethodNotAllowed, fault.BadRequest, "Send a mutation by POST."))
		return
	}
	if tooMuch := checkCost(operation, h.now()); tooMuch != nil {
		writeRefusal(w, r, &gate.Refusal{Status: cannotRunStatus(r), Cause: tooMuch})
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

// Unavailable answers a request to the API that cannot be served for now. It needs no gate.
func Unavailable(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Retry-After", "2")
	writeRefusal(w, r, &gate.Refusal{Status: http.StatusServiceUnavailable, Cause: gate.ErrUnavailable})
}

// parsedQueries passes over long queries. They hold their inputs inline, so they never come again.
type parsedQueries struct {
	*lru.LRU[*ast.QueryDocument]
}

func (c parsedQueries) Add(ctx context.Context, query string, parsed *ast.QueryDocument) {
	if len(query) <= maxKeptQuery {
		c.LRU.Add(ctx, query, parsed)
	}
}

// persistedQueries passes over long queries too, whose client then goes on sending them in full.
type persistedQueries struct{ *lru.LRU[string] }

func (c persistedQueries) Add(ctx context.Context, hash, query string) {
	if len(query) <= maxKeptQuery {
		c.LRU.Add(ctx, hash, query)
	}
}
