package redirect

import (
	"net/http"

	"hopline/internal/link"
	"hopline/internal/link/cache"
	"hopline/internal/visitor"
)

const cappedNotice = "It can be opened only a limited number of times. Continuing uses one of them."

// serveCapped answers for an active link that has a click cap. Chat apps and mail scanners fetch a
// link before its reader does, so a request that may not be a person's gets a page with a Continue
// button, and uses up no click.
func (h *Handler) serveCapped(v visit, target *link.Target) {
	method := v.r.Method
	switch {
	case method != http.MethodGet && method != http.MethodHead && method != http.MethodPost && !keepsMethod(target.Redirect):
		onlyGetPostPage.serve(v.w, v.r)
	case !isClick(v.r):
		continuePage.serve(v.w, v.r)
	case method == http.MethodGet && h.agent(v).Bot:
		h.recordBot(v, target)
		continuePage.serve(v.w, v.r)
	case method == http.MethodGet && visitor.OriginOf(h.opts.Client(v.r)) == visitor.Hosting:
		// This is a person on a cloud desktop, or a scanner that runs a whole browser. The click counts
		// when Continue is pressed.
		continuePage.serve(v.w, v.r)
	default:
		// A POST is not checked for being a bot's, so that a person mistaken for one can go on.
		h.spend(v, target)
	}
}

// spend uses up one of the link's clicks in MongoDB, and answers from the link as it is there,
// which may be newer than the cached one.
func (h *Handler) spend(v visit, checked *link.Target) {
	result := h.capQueues.wait(v.r.Context(), linkRevision{checked.ID, checked.Revision})
	if result.err != nil {
		h.fail(v, result.err)
		return
	}
	target := result.target
	if !result.admitted {
		if v.now = h.opts.Now(); target.Revision == checked.Revision {
			h.serveFallback(v, &target, h.status(v, &target))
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
	h.sendToDestination(v, &target, status, noStore)
}
