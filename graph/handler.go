// Package graph serves the GraphQL API.
//
// Its resolvers only convert, and the services that they call validate and authorise. Every top-level
// error carries a code and repeats no value that was sent, and the text of an internal one goes only to
// the log. With MongoDB down or frozen, a request is answered UNAVAILABLE within 5 seconds.
package graph

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"hopline/graph/generated"
	"hopline/graph/scalar"
	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/captcha"
	"hopline/internal/abuse/moderation"
	"hopline/internal/abuse/recheck"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/click/live"
	"hopline/internal/click/stats"
	"hopline/internal/integration/importer"
	"hopline/internal/integration/webhook"
	"hopline/internal/link/bundle"
	"hopline/internal/link/domain"
	"hopline/internal/link/service"
	"hopline/internal/ops/doctor"
	"hopline/internal/ops/queues"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/visitor"
	"hopline/internal/web/middleware"
)

// Options are what the API depends on. All but QRLogo, Deadline, WriteTimeout and OnOutcome are required.
type Options struct {
	// BaseURL is where Hopline is served, which is the only origin that may use the session cookie.
	BaseURL    string
	Guard      *middleware.Guard
	Users      *user.Users
	Workspaces *workspace.Service
	Audit      *audit.Log
	Captcha    *captcha.Captcha
	Links      *service.Service
	Bundles    *bundle.Store
	Domains    *domain.Store
	Analytics  *stats.Analytics
	Moderation *moderation.Service
	Lists      *blocklist.Lists
	Checker    *recheck.Checker
	Queues     *queue.Queue
	Imports    *importer.Service
	Webhooks   *webhook.Store
	Live       *live.Hub
	Proxies    *doctor.Proxies
	Agents     *visitor.Agents
	Locate     func(netip.Addr) visitor.Place
	Now        func() time.Time
	// QRLogo says whether QR codes can have the installation's logo.
	QRLogo bool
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
	// origin is that of the base URL.
	origin string
}

// New returns the API's handler, behind the guard. It answers by POST, by GET and over a WebSocket.
func New(opts Options) (http.Handler, error) {
	cookie, err := newSessionCookie(opts.BaseURL)
	if err != nil {
		return nil, err
	}
	opts.WriteTimeout, opts.Deadline = cmp.Or(opts.WriteTimeout, 10*time.Second), cmp.Or(opts.Deadline, mongodb.Timeout)
	resolvers := &resolver{
		opts:   opts,
		cookie: cookie,
		lists:  blocklist.NewAdmin(opts.Lists, opts.Audit),
		queues: queues.NewAdmin(opts.Queues, opts.Audit),
	}
	schema := withoutDefer()
	h := &handler{
		opts:     opts,
		schema:   schema,
		executor: executor.New(generated.NewExecutableSchema(generated.Config{Schema: schema, Resolvers: resolvers})),
		parsed:   newParsedQueries(),
		origin:   cookie.origin,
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
	return opts.Guard.Wrap(h, writeRefusal), nil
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
