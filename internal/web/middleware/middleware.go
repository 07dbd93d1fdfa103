// Package middleware authenticates and limits every API request before GraphQL or REST sees it.
//
// A request that gets through has an id, a caller (perhaps unauthenticated) with an address, and a
// bounded body. It is within the request rate and its caller's share of memory. Every response has
// headers for the rate limits that applied.
//
// While MongoDB is down, a credential that is not cached is answered UNAVAILABLE within 5 seconds.
// While Redis is down, each process counts the rate by itself.
package middleware

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/rs/cors"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
)

// Options are what a [Wrap] depends on. Authenticate, Client and Log are required.
type Options struct {
	// Authenticate returns the caller of an API key or access token. The workspace may be empty.
	Authenticate func(ctx context.Context, token string, workspace auth.WorkspaceID, from netip.Addr) (auth.Caller, error)
	// Client returns the address that a request came from.
	Client func(*http.Request) netip.Addr
	// Limiter is needed with RequestsPerMinute.
	Limiter *ratelimit.Limiter
	// RequestsPerMinute applies to each key, each user, and each address with no credential. Zero means
	// no limit. The admin key never has one.
	RequestsPerMinute int
	// Budget shares the server's memory among callers. The default is a new one of the default size.
	Budget *admission.Budget
	// Origins are the web origins whose pages may call, such as "https://app.example.com",
	// "https://*.example.com" or "*". With none, only pages of the same origin may.
	Origins []string
	Log     *slog.Logger
}

// Guard authenticates requests and enforces their limits. It is safe for concurrent use.
type Guard struct {
	opts     Options
	requests ratelimit.Policy
	watches  watches
}

// New returns a guard. It does no I/O.
func New(opts Options) *Guard {
	opts.Budget = cmp.Or(opts.Budget, admission.New(admission.Options{}))
	return &Guard{opts: opts, requests: ratelimit.Policy{
		Name: "requests", Limit: opts.RequestsPerMinute, Window: time.Minute, What: "requests", Public: true,
		Advice: "This installation's operator can raise it with HOPLINE_REQUEST_RATE.",
	}}
}

// ForAnyOrigin returns a guard with the same limits that lets the pages of any origin call, unless
// [Options.Origins] names some. It is for an API that never reads a cookie, so that a page must hold a key of its own.
func (g *Guard) ForAnyOrigin() *Guard {
	opts := g.opts
	if len(opts.Origins) == 0 {
		opts.Origins = []string{"*"}
	}
	return New(opts)
}

// Refusal ends a request before its work begins.
type Refusal struct {
	Status int
	Cause  *fault.Error
}

// Refuse returns a refusal with a formatted message.
func Refuse(status int, code fault.Code, format string, args ...any) *Refusal {
	return &Refusal{status, fault.New(code, format, args...)}
}

// BadRequest returns the refusal of a malformed request.
func BadRequest(format string, args ...any) *Refusal {
	return Refuse(http.StatusBadRequest, fault.BadRequest, format, args...)
}

// refusalOf returns nil for nil.
func refusalOf(ctx context.Context, err error) *Refusal {
	if err == nil {
		return nil
	}
	cause := PublicError(ctx, err)
	return &Refusal{Status(cause.Code), cause}
}

// Wrap puts the guard in front of a handler, which finds the caller with [auth.From]. refuse writes
// a refusal's status and body in that API's format. The guard adds WWW-Authenticate, Retry-After
// and the RateLimit headers to whatever either of them writes.
func (g *Guard) Wrap(next http.Handler, refuse func(http.ResponseWriter, *http.Request, *Refusal)) http.Handler {
	return g.wrap(next, refuse, false)
}

// WrapUpload is [Guard.Wrap] for a handler that streams a file and limits its size itself. The guard
// then limits only the body of a caller with no credential.
func (g *Guard) WrapUpload(next http.Handler, refuse func(http.ResponseWriter, *http.Request, *Refusal)) http.Handler {
	return g.wrap(next, refuse, true)
}

func (g *Guard) wrap(next http.Handler, refuse func(http.ResponseWriter, *http.Request, *Refusal), upload bool) http.Handler {
	guarded := g.crossOrigin(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, refusal := g.admit(r)
		r = r.WithContext(auth.With(r.Context(), caller))
		size := 0
		if refusal == nil && (!upload || caller.Unknown()) {
			size, refusal = int(max(r.ContentLength, 0)), limitBody(r, caller)
		}
		ctx, end := r.Context(), func() {}
		switch {
		case refusal != nil:
		case r.Header.Get("Upgrade") != "":
			// A WebSocket is not protected from eviction yet. Its handler does that once it has counted the
			// socket against the caller's limit.
			ctx, end, refusal = g.reserveMemory(ctx, size)
		default:
			ctx, end, refusal = g.Reserve(ctx, size)
		}
		if refusal != nil {
			answerAndDrain(w, r, func(w http.ResponseWriter) { refuse(w, r, refusal) })
			return
		}
		defer end()
		next.ServeHTTP(w, r.WithContext(ctx))
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, report := ratelimit.WithReport(withRequest(r.Context(), g.opts.Log))
		w.Header().Set(requestIDHeader, RequestID(ctx))
		guarded.ServeHTTP(&response{ResponseWriter: w, report: report, request: requestOf(ctx)}, r.WithContext(ctx))
	})
}

// admit authenticates a request and counts it against the request rate. A request with a wrong
// credential, or none, is counted by its address.
func (g *Guard) admit(r *http.Request) (auth.Caller, *Refusal) {
	ctx, from := r.Context(), g.opts.Client(r)
	caller, err := g.authenticate(r, from)
	if err != nil {
		caller = auth.Caller{}
	}
	caller.Address, caller.UserAgent = from, r.UserAgent()
	if fault.CodeOf(err) != fault.Internal { // The caller is not charged for the server's failure.
		err = cmp.Or(g.count(ctx, caller), err)
	}
	return caller, refusalOf(ctx, err)
}

func (g *Guard) count(ctx context.Context, caller auth.Caller) error {
	counter := g.requests.For(caller.ID)
	switch {
	case g.requests.Limit == 0, caller.Has(auth.Admin) && caller.User == "":
		return nil
	case caller.Unknown():
		counter = g.requests.ForAddress(caller.Address)
	}
	_, err := g.opts.Limiter.Take(ctx, 1, counter)
	return err
}

// crossOrigin never allows credentials, so no other origin's page can use the dashboard's cookie.
func (g *Guard) crossOrigin(next http.Handler) http.Handler {
	if len(g.opts.Origins) == 0 {
		return next // To the library, no origins means all of them.
	}
	return cors.New(cors.Options{
		AllowedOrigins: g.opts.Origins,
		AllowedMethods: []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete},
		// GraphQL clients add headers of their own, and without credentials none can do harm.
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{requestIDHeader, "RateLimit", "RateLimit-Policy", "Retry-After", "Location", "Link", "ETag"},
		MaxAge:         int((2 * time.Hour).Seconds()),
	}).Handler(next)
}
