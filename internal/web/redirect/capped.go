package redirect

import (
	"net/http"

	"hopline/internal/link"
	"hopline/internal/link/cache"
	"hopline/internal/visitor"
)

const cappedNotice = "It can be opened only a limited number of times. Continuing uses one of them."

// serveCapped answers for an active link that has a click cap. Chat apps and mail scanners fetch
// a link before its reader does, so whatever may not be a person gets a page and spends nothing.
func (h *Handler) serveCapped(v visit, target *link.Target) {
	method := v.r.Method
	switch {
	case method != http.MethodGet && method != http.MethodHead && method != http.MethodPost && !keepsMethod(target.Redirect):
		onlyGetPostPage.serve(v.w, v.r)
	case !isClick(v.r):
		continuePage.serve(v.w, v.r)
	case method == http.MethodGet && h.agent(v).Bot:
		h.record(v, target, "")
		continuePage.serve(v.w, v.r)
	case method == http.MethodGet && visitor.OriginOf(h.opts.Client(v.r)) == visitor.Hosting:
		// This is a person on a cloud desktop, or a scanner that runs a whole browser. It counts at Continue.
		continuePage.serve(v.w, v.r)
	default:
		// A POST is judged by neither agent nor network, so that a person mistaken for a bot can go on.
		h.spend(v, target)
	}
}

// spend answers from the link as MongoDB has it now, which the cache may be a moment behind.
func (h *Handler) spend(v visit, checked *link.Target) {
	verdict := h.turnstile.pass(v.r.Context(), version{checked.ID, checked.Revision})
	if verdict.err != nil {
		h.fail(v, verdict.err)
		return
	}
	target := verdict.target
	if !verdict.admitted {
		if v.now = h.opts.Now(); target.Revision == checked.Revision {
			h.divert(v, &target, h.status(v, &target))
		} else {
			// The link has changed, and may now have a password or a caution that this visitor has not passed.
			h.answer(v, cache.NewEntry(target, v.now), h.status(v, &target))
		}
		return
	}

	status := target.Redirect
	if v.r.Method == http.MethodPost {
		status = afterForm
	}
	h.lead(v, &target, status, noStore)
}
