// Package redirect answers visits to short links.
//
// A redirect from memory calls no store and never waits for analytics. The destination is sent
// byte for byte, and that of a link with a click cap only to a request that has spent a click.
// With MongoDB down, cached links still redirect; any other, and any capped one, gets a 503
// within a second, never a 404.
package redirect

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"hopline/internal/access"
	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/lookup"
	"hopline/internal/shortcode"
)

// Options are what a [Handler] depends on. All but BasePath and Suspended are required.
type Options struct {
	// BasePath is the percent-decoded path under which codes are served, such as "/shorts".
	BasePath string
	Links    *lookup.Cache
	// Spend is [link.Store.Spend].
	Spend func(ctx context.Context, id link.ID) (target link.Target, admitted bool, err error)
	// Suspended reports whether all of a workspace's links are blocked. It is called for every
	// visit, so it must neither wait nor allocate.
	Suspended func(access.WorkspaceID) bool
	// Record counts a click. It must not block.
	Record func(click.Visit)
	// Client returns the visitor's address.
	Client func(*http.Request) netip.Addr
	// IsBot judges a User-Agent. It is called only for capped links.
	IsBot func(userAgent string) bool
	Now   func() time.Time
	Log   *slog.Logger
}

// Handler serves /{code}. Route to it without an [http.ServeMux], which would clean the path.
type Handler struct {
	opts      Options
	turnstile turnstile
	// complain keeps an outage from writing a log line for every visit.
	complain rate.Sometimes
}

// New returns a handler. It does no I/O.
func New(opts Options) *Handler {
	opts.BasePath = strings.TrimSuffix(opts.BasePath, "/")
	return &Handler{
		opts:      opts,
		turnstile: turnstile{spend: opts.Spend, lines: map[link.ID]*line{}},
		complain:  rate.Sometimes{Interval: 10 * time.Second},
	}
}

// visit is one request for a code.
type visit struct {
	w    http.ResponseWriter
	r    *http.Request
	code string
	now  time.Time
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	code, ok := h.codeIn(r.URL.Path)
	if !ok {
		notFoundPage.serve(w, r)
		return
	}
	v := visit{w: w, r: r, code: code, now: h.opts.Now()}
	entry, err := h.opts.Links.Get(r.Context(), code, v.now)
	if errors.Is(err, lookup.ErrNotFound) {
		notFoundPage.serve(w, r)
		return
	}
	if err != nil {
		h.fail(v, err)
		return
	}

	switch status := entry.Status(v.now); {
	case status != link.Deleted && h.opts.Suspended != nil && h.opts.Suspended(entry.Workspace):
		blockedPage.serve(w, r)
	case status != link.Active:
		refusal(status).serve(w, r)
	case entry.Capped:
		h.serveCapped(v, &entry.Target)
	case r.Method == http.MethodGet || r.Method == http.MethodHead || keepsMethod(entry.Redirect):
		if isClick(r) {
			h.record(v, &entry.Target)
		}
		send(w, entry.Redirect, entry.Location(), cacheControl(&entry.Target, v.now))
	default:
		onlyGetPage.serve(w, r)
	}
}

func (h *Handler) codeIn(path string) (code string, ok bool) {
	path, ok = strings.CutPrefix(path, h.opts.BasePath)
	if !ok || !strings.HasPrefix(path, "/") {
		return "", false
	}
	return shortcode.FromPath(path)
}

// record comes before the answer, so that a visitor who has been redirected has been counted.
func (h *Handler) record(v visit, target *link.Target) {
	h.opts.Record(click.Visit{
		Time:      v.now,
		Link:      target.ID,
		Workspace: target.Workspace,
		Code:      v.code,
		Client:    h.opts.Client(v.r),
		UserAgent: header(v.r, "User-Agent"),
		Referer:   header(v.r, "Referer"),
	})
}

func (h *Handler) fail(v visit, err error) {
	if ctx := v.r.Context(); ctx.Err() == nil { // Otherwise the visitor left, and nothing is wrong.
		h.complain.Do(func() { h.opts.Log.ErrorContext(ctx, "answering visits with 503", "error", err) })
	}
	unavailablePage.serve(v.w, v.r)
}

// refusal returns the page for a link that is not active.
func refusal(status link.Status) page {
	switch status {
	case link.Blocked:
		return blockedPage
	case link.Scheduled:
		return notFoundPage // Not even its existence is given away before its time.
	default:
		return gonePage
	}
}
