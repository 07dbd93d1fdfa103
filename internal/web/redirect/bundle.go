package redirect

import (
	"context"
	"net/http"
	"strings"
	"time"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
)

const (
	bundleTimeout = 2 * time.Second
	// A page with more entries than smallBundle must queue to be sent, since a slow visitor keeps it in
	// memory.
	smallBundle = 50
)

// serveBundle answers with a bundle's public page. Asking for one that is not there counts as a guess.
func (h *Handler) serveBundle(v visit, id string) {
	if !isRead(v.r) {
		onlyGetPage.serve(v.w, v.r)
		return
	}
	charged, ok := h.guessers.admit(h.opts.Client(v.r), v.now)
	if !ok {
		tooManyPage.serve(v.w, v.r)
		return
	}
	ctx, cancel := context.WithTimeout(v.r.Context(), bundleTimeout)
	defer cancel()
	ctx, began := admission.WithWait(ctx, h.opts.Wait), time.Now()
	public, err := h.opts.Bundle(ctx, strings.TrimSuffix(id, "/"))
	admission.CountWait(ctx, began)
	if err != nil && fault.CodeOf(err) == fault.NotFound {
		h.notFound(v)
		return
	}
	charged.refund()
	if err == nil && len(public.Entries) > smallBundle {
		var done func()
		if done, err = h.bundles.Wait(ctx, admission.ClientNetwork(h.opts.Client(v.r)).String()); err == nil {
			defer done()
		}
	}
	if busy := fault.All(err); len(busy) > 0 {
		render(http.StatusServiceUnavailable, pageData{Label: "Links", Title: "This page is busy", Text: []string{busy[0].Message}}).
			retryAfter(busy[0].RetryAfter).serve(v.w, v.r)
		return
	}
	if err != nil {
		h.fail(v, err)
		return
	}

	data := pageData{
		Label: "Links", Title: public.Name, Entries: public.Entries,
		Text:  strings.FieldsFunc(public.Description, func(r rune) bool { return r == '\n' || r == '\r' }),
		Notes: []note{{"Does one look like a scam?", "Report a link", v.base + reportPath}},
	}
	if len(public.Entries) == 0 {
		data.Text = append(data.Text, "There are no links here at the moment.")
	}
	render(http.StatusOK, data).serve(v.w, v.r)
}
