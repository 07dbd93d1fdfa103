package redirect

import (
	"context"
	"net/http"
	"strings"
	"time"

	"hopline/internal/fault"
)

const bundlePatience = 2 * time.Second

// serveBundle answers with a bundle's public page. Asking for one that is not there counts as a guess.
func (h *Handler) serveBundle(v visit, id string) {
	if !isRead(v.r) {
		onlyGetPage.serve(v.w, v.r)
		return
	}
	payer, ok := h.guessers.admit(h.opts.Client(v.r), v.now)
	if !ok {
		tooManyPage.serve(v.w, v.r)
		return
	}
	ctx, cancel := context.WithTimeout(v.r.Context(), bundlePatience)
	defer cancel()
	public, err := h.opts.Bundle(ctx, strings.TrimSuffix(id, "/"))
	if err != nil && fault.CodeOf(err) == fault.NotFound {
		h.notFound(v)
		return
	}
	payer.refund()
	if err != nil {
		h.fail(v, err)
		return
	}

	words := wording{
		Label: "Links", Title: public.Name, Entries: public.Entries,
		Text:  strings.FieldsFunc(public.Description, func(r rune) bool { return r == '\n' || r == '\r' }),
		Notes: []note{{"Does one look like a scam?", "Report a link", v.base + reportPath}},
	}
	if len(public.Entries) == 0 {
		words.Text = append(words.Text, "There are no links here at the moment.")
	}
	render(http.StatusOK, words).serve(v.w, v.r)
}
