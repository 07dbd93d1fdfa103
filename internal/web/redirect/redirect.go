// Package redirect answers visits to short links, and serves their pages and QR codes.
//
// A redirect from memory calls no store and never waits for analytics. The destination is sent byte for
// byte. For a link with a click cap it is sent only after a click has been used up, and for one with a
// password only after the password was given. A blocked link never redirects, not even to its fallback.
//
// With MongoDB down, cached links still redirect. Any other link, and any capped one, gets a 503
// within a second, never a 404. A client that guesses at codes is throttled, but can always reach a
// link that is in memory.
package redirect

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/link/bundle"
	"hopline/internal/link/cache"
	"hopline/internal/link/routing"
	"hopline/internal/link/shortcode"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/mongodb"
)

// Handler serves /{code}, the pages around it, and all of a branded domain.
// Route to it without an [http.ServeMux], which would clean the path.
type Handler struct {
	opts Options
	// base is what the short URLs of the default domain begin with.
	base      *url.URL
	capQueues capQueues
	guessers  *guessLimiter
	// bundles limits how many large bundle pages are sent at once.
	bundles    admission.Queue
	blockPages blockPages
	cdnHeaders cdnHeaders
	// renderSlots holds a token for each QR code being drawn.
	renderSlots chan struct{}
	// errorLog keeps an outage from writing a log line for every visit.
	errorLog rate.Sometimes
}

// New returns a handler. It does no I/O.
func New(opts Options) *Handler {
	opts.BasePath = strings.TrimSuffix(opts.BasePath, "/")
	base, err := url.Parse(opts.ShortURL("", ""))
	if err != nil {
		panic(err) // The link store has checked the base URL.
	}
	return &Handler{
		opts:        opts,
		base:        base,
		capQueues:   capQueues{spend: opts.Spend, spendTimeout: mongodb.VisitTimeout, queues: map[linkRevision]*capQueue{}},
		guessers:    newGuessLimiter(opts.NotFoundRate, opts.Metrics),
		bundles:     admission.SharedQueue(16, 2, "The server is at its limit of pages sent at a time. Try again in a second."),
		blockPages:  blockPages{contact: opts.Contact},
		cdnHeaders:  newCDNHeaders(opts.SharedMaxAge, base.Host),
		renderSlots: make(chan struct{}, renderSlots),
		errorLog:    rate.Sometimes{Interval: 10 * time.Second},
	}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v := visit{w: w, r: r, now: h.opts.Now()}
	if !h.resolveSite(&v) {
		return
	}
	path, inside := strings.CutPrefix(r.URL.Path, v.base)
	if !inside || !strings.HasPrefix(path, "/") {
		h.serveOutside(v)
		return
	}
	if code, isCode := shortcode.FromPath(path); isCode {
		// This is the way of most visits, and allocates nothing. What follows the code matters only if it may be forwarded.
		if entry, status := h.peek(v, code); entry != nil && (len(code) == len(path)-1 || !entry.ForwardsPath()) {
			v.code = code
			h.answer(v, entry, status)
			return
		}
	}
	h.servePath(v, path)
}

// servePath answers for any path but the exact code of a link in memory.
func (h *Handler) servePath(v visit, path string) {
	switch {
	case path == reportPath || path == reportPath+"/":
		h.serveReport(v)
		return
	case strings.HasPrefix(path, qrPrefix):
		h.serveQR(v, path[len(qrPrefix):])
		return
	case strings.HasPrefix(path, bundle.PathPrefix) && v.site.Host == "":
		h.serveBundle(v, path[len(bundle.PathPrefix):])
		return
	}
	candidates := link.Candidates(v.site.Host, v.rawPath())
	if len(candidates) == 0 {
		h.serveSite(v, path)
		return
	}
	switch entry, status := h.find(&v, candidates); {
	case entry == nil:
	case v.preview:
		h.servePreview(v, entry, status)
	default:
		h.answer(v, entry, status)
	}
}

// status is the link's own, unless its workspace is deleted, is suspended or has lost the domain.
func (h *Handler) status(v visit, target *link.Target) link.Status {
	switch {
	case target.Deleted || h.deleted(target.Workspace) || v.site.Host != "" && target.Workspace != v.site.Workspace:
		return link.Deleted
	case h.suspended(target.Workspace):
		return link.Blocked
	default:
		return target.Status(v.now)
	}
}

// answer applies the link's checks in order, and redirects a visitor who passes them all.
func (h *Handler) answer(v visit, entry *cache.Entry, status link.Status) {
	target := &entry.Target
	switch {
	case status != link.Active:
		h.serveFallback(v, target, status)
	case v.rest != "" && h.refuseListed(v, target):
	case target.Caution && needsCaution(v.r):
		h.serveCaution(v, target, status)
	case target.Extras != nil && h.wantsCard(v, target):
		h.serveCard(v, target)
	case target.Protected() && !h.unlock(v, target):
	case target.FallsBack(status):
		h.serveFallback(v, target, status)
	case target.Capped:
		h.serveCapped(v, target)
	case target.Protected() || isContinue(v.r):
		// isContinue covers a caution or password that has been removed since its page was shown.
		h.sendToDestination(v, target, afterForm, noStore)
	case !isRead(v.r) && !keepsMethod(target.Redirect):
		onlyGetPage.serve(v.w, v.r)
	case target.Extras != nil:
		h.serveCampaign(v, target)
	default:
		if isClick(v.r) {
			h.opts.Record(h.clickOf(v, target, routing.Decision{URL: target.URL}))
		}
		send(v.w, target.Redirect, entry.Location(), h.cdnHeaders.cacheControl(v, target))
	}
}

// serveFallback answers for a link that does not lead to its destination now, with its fallback URL
// or with a page that says why.
func (h *Handler) serveFallback(v visit, target *link.Target, status link.Status) {
	switch {
	case status == link.Blocked:
		h.blockPages.pageFor(target, v.now).serve(v.w, v.r)
	case status == link.Scheduled:
		h.notFound(v)
	case !target.FallsBack(status):
		gonePage.serve(v.w, v.r)
	case target.Caution && needsCaution(v.r):
		h.serveCaution(v, target, status)
	default:
		if status == link.Active && isClick(v.r) { // A link that has ended gains no clicks.
			h.opts.Record(h.clickOf(v, target, routing.Decision{URL: target.FallbackURL}))
		}
		redirect := http.StatusFound
		if !isRead(v.r) {
			redirect = http.StatusSeeOther // A body meant for the destination is not for the fallback.
		}
		send(v.w, redirect, []string{target.FallbackURL}, noStore)
	}
}

// clickOf describes a visit for the statistics. Record it before writing the response, so that a visitor
// who has been redirected has been counted.
func (h *Handler) clickOf(v visit, target *link.Target, sent routing.Decision) click.Visit {
	return click.Visit{
		Time:        v.now,
		Link:        target.ID,
		Workspace:   target.Workspace,
		Code:        v.code,
		Client:      h.opts.Client(v.r),
		UserAgent:   header(v.r, "User-Agent"),
		Referer:     header(v.r, "Referer"),
		Brands:      header(v.r, "Sec-Ch-Ua"),
		Bare:        isBare(v.r),
		Variant:     sent.Variant,
		Query:       v.query(),
		Destination: sent.URL,
	}
}

func (h *Handler) fail(v visit, err error) {
	h.logFailure(v, err)
	unavailablePage.serve(v.w, v.r)
}

func (h *Handler) logFailure(v visit, err error) {
	if ctx := v.r.Context(); ctx.Err() == nil { // Otherwise the visitor left, and nothing is wrong.
		h.errorLog.Do(func() { h.opts.Log.ErrorContext(ctx, "answering visits with 503", "error", err) })
	}
}
