// Package redirect answers visits to short links.
//
// A redirect from memory calls no store and never waits for analytics. The destination is sent
// byte for byte, and that of a link with a click cap only to a request that has spent a click.
// With MongoDB down, cached links still redirect; any other, and any capped one, gets a 503
// within a second, never a 404. A blocked link never redirects, not even to its fallback.
// A client that guesses at codes is slowed, but never kept from a link in memory.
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
	"hopline/internal/moderation"
	"hopline/internal/shortcode"
	"hopline/internal/telemetry"
)

// Options are what a [Handler] depends on. All but BasePath, Suspended, NotFoundRate and Contact
// are required.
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
	// NotFoundRate is how many 404s a client may cause in a minute before it is held to a budget.
	// Zero holds nobody.
	NotFoundRate int
	// Contact is the mail address or web page where a block can be appealed.
	Contact string
	// Report is [moderation.Desk.Report].
	Report  func(context.Context, access.Caller, moderation.ReportInput) error
	Metrics *telemetry.Metrics
	Now     func() time.Time
	Log     *slog.Logger
}

// Handler serves /{code} and the report form. Route to it without an [http.ServeMux], which would clean the path.
type Handler struct {
	opts      Options
	turnstile turnstile
	guessers  *guessers
	warnings  warnings
	// complain keeps an outage from writing a log line for every visit.
	complain rate.Sometimes
}

// New returns a handler. It does no I/O.
func New(opts Options) *Handler {
	opts.BasePath = strings.TrimSuffix(opts.BasePath, "/")
	return &Handler{
		opts:      opts,
		turnstile: turnstile{spend: opts.Spend, lines: map[link.ID]*line{}},
		guessers:  newGuessers(opts.NotFoundRate, opts.Metrics),
		warnings:  warnings{contact: opts.Contact},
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
	v := visit{w: w, r: r, now: h.opts.Now()}
	path, inside := strings.CutPrefix(r.URL.Path, h.opts.BasePath)
	if !inside || !strings.HasPrefix(path, "/") {
		h.notFound(v)
		return
	}
	var isCode bool
	switch v.code, isCode = shortcode.FromPath(path); {
	case isCode:
		h.serveCode(v)
	case path == reportPath || path == reportPath+"/":
		h.serveReport(v)
	default:
		h.notFound(v)
	}
}

// serveCode treats a link that has not started in every way as an unknown code, so that its
// existence is not given away.
func (h *Handler) serveCode(v visit) {
	if entry, ok := h.opts.Links.Peek(v.code, v.now); ok {
		if status := h.status(v, &entry.Target); status != link.Scheduled {
			h.answer(v, entry, status)
			return
		}
	}

	payer, ok := h.guessers.admit(h.opts.Client(v.r), v.now)
	if !ok {
		tooManyPage.serve(v.w, v.r)
		return
	}
	entry, err := h.opts.Links.Get(v.r.Context(), v.code, v.now)
	switch {
	case errors.Is(err, lookup.ErrNotFound):
		h.notFound(v)
	case err != nil && v.r.Context().Err() != nil:
		// The lookup goes on without its visitor, so hanging up must not make a guess free.
		h.guessers.missed(h.opts.Client(v.r), v.now)
		h.fail(v, err)
	case err != nil:
		payer.refund()
		h.fail(v, err)
	default:
		status := h.status(v, &entry.Target)
		if status != link.Scheduled {
			payer.refund()
		}
		h.answer(v, entry, status)
	}
}

// status is the link's own, unless its workspace is suspended.
func (h *Handler) status(v visit, target *link.Target) link.Status {
	if !target.Deleted && h.opts.Suspended != nil && h.opts.Suspended(target.Workspace) {
		return link.Blocked
	}
	return target.Status(v.now)
}

func (h *Handler) answer(v visit, entry *lookup.Entry, status link.Status) {
	target := &entry.Target
	switch {
	case status != link.Active || target.FallsBack(status):
		h.divert(v, target, status)
	case target.Caution && needsCaution(v.r):
		h.caution(v, target, target.URL)
	case target.Capped:
		h.serveCapped(v, target)
	case isContinue(v.r):
		// Also when the caution has been lifted since the page was shown.
		h.record(v, target)
		send(v.w, http.StatusSeeOther, entry.Location(), noStore)
	case isRead(v.r) || keepsMethod(target.Redirect):
		if isClick(v.r) {
			h.record(v, target)
		}
		send(v.w, target.Redirect, entry.Location(), cacheControl(target, v.now))
	default:
		onlyGetPage.serve(v.w, v.r)
	}
}

// divert answers for a link that does not lead to its destination now.
func (h *Handler) divert(v visit, target *link.Target, status link.Status) {
	switch {
	case status == link.Blocked:
		h.warnings.pageFor(target, v.now).serve(v.w, v.r)
	case status == link.Scheduled:
		h.notFound(v)
	case !target.FallsBack(status):
		gonePage.serve(v.w, v.r)
	case target.Caution && needsCaution(v.r):
		h.caution(v, target, target.FallbackURL)
	default:
		if status == link.Active && isClick(v.r) { // A link that has ended gains no clicks.
			h.record(v, target)
		}
		redirect := http.StatusFound
		if !isRead(v.r) {
			redirect = http.StatusSeeOther // A body meant for the destination is not for the fallback.
		}
		send(v.w, redirect, []string{target.FallbackURL}, noStore)
	}
}

func (h *Handler) notFound(v visit) {
	h.guessers.missed(h.opts.Client(v.r), v.now)
	notFoundPage.serve(v.w, v.r)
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
