// Package signon serves the two addresses of single sign-on: the one that sends a browser to the
// provider, and the one that it comes back to.
package signon

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"hopline/internal/auth"
	"hopline/internal/auth/sso"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/platform/fault"
	"hopline/internal/web/middleware"
)

// The paths, under the base path.
const (
	Prefix       = "/-/sso/"
	StartPath    = Prefix + "start"
	CallbackPath = Prefix + "callback"
)

const (
	// timeout bounds the calls to the provider and to MongoDB that one request makes.
	timeout = 30 * time.Second
	// maxNext keeps the cookie that holds the page well below what a browser accepts.
	maxNext = 1000
)

// flowCookie is Lax, because the browser comes back to it from the provider's site.
var flowCookie = middleware.Cookie{Name: "hopline_sso", Path: Prefix, SameSite: http.SameSiteLaxMode}

// dashboardPage matches a path that stays inside the dashboard, with its query.
var dashboardPage = regexp.MustCompile(`^(/|(/[\w~-][\w.~-]*)+)(\?[\w.~%&=+,:*/-]*)?$`)

var errOff = fault.New(fault.NotFound, "Single sign-on is not set up here.")

// Handler serves single sign-on. It is safe for concurrent use.
type Handler struct {
	Base *url.URL
	// Client is nil while single sign-on is off.
	Client     *sso.Client
	Workspaces *workspace.Service
	Now        func() time.Time
}

// On reports whether single sign-on is set up.
func (h *Handler) On() bool { return h != nil && h.Client != nil }

// Guarded returns the handler of the paths under [Prefix].
func (h *Handler) Guarded(guard *middleware.Guard) http.Handler {
	return guard.Wrap(http.HandlerFunc(h.serve), func(w http.ResponseWriter, _ *http.Request, refusal *middleware.Refusal) {
		h.refuse(w, refusal.Status, refusal.Cause)
	})
}

func (h *Handler) serve(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	defer cancel()
	var to string
	var err error
	switch path := r.URL.Path[len(h.Base.Path):]; {
	case r.Method != http.MethodGet, path != StartPath && path != CallbackPath:
		err = fault.New(fault.NotFound, "There is no such page.")
	case !h.On():
		err = errOff
	case path == StartPath:
		to, err = h.Begin(ctx, w, sso.Intent{Next: r.URL.Query().Get("next")})
	default:
		to, err = h.finish(ctx, w, r)
	}
	if err != nil {
		cause := middleware.PublicError(ctx, err)
		if cause.Code == fault.Invalid {
			cause = fault.New(fault.BadRequest, "%s", cause.Message)
		}
		h.refuse(w, middleware.Status(cause.Code), cause)
		return
	}
	keepPrivate(w.Header())
	w.Header().Set("Location", to)
	w.WriteHeader(http.StatusFound)
}

// Begin gives the browser the cookie of a new sign-on, and returns the provider's page for it. A page to
// return to that is not the dashboard's is ignored.
func (h *Handler) Begin(ctx context.Context, w http.ResponseWriter, intent sso.Intent) (string, error) {
	if !h.On() {
		return "", errOff
	}
	if len(intent.Next) > maxNext || !dashboardPage.MatchString(intent.Next) {
		intent.Next = "/"
	}
	page, cookie, err := h.Client.Begin(ctx, intent)
	if err == nil {
		flowCookie.Set(w, h.Base, cookie, sso.FlowTTL)
	}
	return page, err
}

// finish signs the browser in, and returns the dashboard's page for it.
func (h *Handler) finish(ctx context.Context, w http.ResponseWriter, r *http.Request) (string, error) {
	result, err := h.Client.Finish(ctx, flowCookie.Value(r), r.URL.Query())
	if err != nil {
		return "", err
	}
	flowCookie.Clear(w, h.Base)
	signedOn, err := h.Workspaces.SignOn(ctx, auth.From(ctx), result)
	page := result.Intent.Next
	switch session := signedOn.Session; {
	case signedOn.Pending != "":
		middleware.PendingCookie.Set(w, h.Base, signedOn.Pending, user.PendingTTL)
		page = "/finish-sign-in?" + url.Values{"next": {page}}.Encode()
	case session.RefreshToken != "":
		middleware.RefreshCookie.Set(w, h.Base, session.RefreshToken, session.RefreshExpiresAt.Sub(h.Now()))
	}
	return h.Base.Path + "/app" + page, err
}
