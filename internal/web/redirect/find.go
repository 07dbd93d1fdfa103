package redirect

import (
	"cmp"
	"errors"

	"hopline/internal/link"
	"hopline/internal/link/cache"
)

// peek returns the link that has exactly this code, if it is in memory. A link that has not started is
// left out. It counts as a wrong guess, like an unknown code, so that throttling does not reveal that it exists.
func (h *Handler) peek(v visit, code string) (*cache.Entry, link.Status) {
	if entry, ok := h.opts.Links.Peek(v.site.Host, code, v.now); ok {
		if status := h.status(v, &entry.Target); status != link.Scheduled {
			return entry, status
		}
	}
	return nil, ""
}

// find returns the visited link and tells v how its path is to be read, or answers the request and returns nil.
func (h *Handler) find(v *visit, candidates []link.Candidate) (*cache.Entry, link.Status) {
	first := candidates[0]
	if entry, status := h.peek(*v, first.Code); entry != nil && first.Takes(&entry.Target) {
		v.read(first, entry)
		return entry, status
	}

	charged, ok := h.guessers.admit(h.opts.Client(v.r), v.now)
	if !ok {
		tooManyPage.serve(v.w, v.r)
		return nil, ""
	}
	entry, found, err := h.opts.Links.Find(v.r.Context(), candidates, v.now)
	switch {
	case errors.Is(err, cache.ErrNotFound):
		if h.opts.Missed != nil && !first.Beneath {
			h.opts.Missed(v.site, first.Code)
		}
		h.notFound(*v)
	case err != nil && v.r.Context().Err() != nil:
		// The lookup continues after the visitor disconnects, so it still counts as a guess.
		h.guessers.missed(h.opts.Client(v.r), v.now)
		h.fail(*v, err)
	case err != nil:
		charged.refund()
		h.fail(*v, err)
	default:
		status := h.status(*v, &entry.Target)
		if found.Beneath && status == link.Deleted {
			h.guessers.missed(h.opts.Client(v.r), v.now) // Otherwise the longer codes could be guessed freely.
		} else if status != link.Scheduled {
			charged.refund()
		}
		v.read(found, entry)
		return entry, status
	}
	return nil, ""
}

// read notes the parts of the path, as the candidate that has found the link divides it.
func (v *visit) read(found link.Candidate, entry *cache.Entry) {
	v.code, v.attached, v.preview = cmp.Or(entry.Code, found.Code), found.Query, found.Preview
	if entry.ForwardsPath() && !found.Preview {
		v.rest = found.Rest
	}
}
