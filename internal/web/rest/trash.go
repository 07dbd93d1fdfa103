package rest

import (
	"net/http"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/service"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ptr"
)

type trashedBody struct {
	Code      string    `json:"code"`
	Codes     []string  `json:"codes"`
	Domain    string    `json:"domain"`
	ShortURL  string    `json:"short_url"`
	LongURL   string    `json:"long_url"`
	Title     *string   `json:"title"`
	Tags      []string  `json:"tags"`
	DeletedAt time.Time `json:"deleted_at"`
	DeletedBy *string   `json:"deleted_by"`
	ErasesAt  time.Time `json:"erases_at"`
}

func showTrashed(l service.Trashed) trashedBody {
	return trashedBody{
		Code:      l.Code,
		Codes:     l.Codes,
		Domain:    l.Domain,
		ShortURL:  l.ShortURL,
		LongURL:   l.URL,
		Title:     ptr.OrNil(l.Title),
		Tags:      append([]string{}, l.Tags...),
		DeletedAt: l.DeletedAt.UTC(),
		DeletedBy: ptr.OrNil(l.DeletedBy.Name),
		ErasesAt:  l.ErasesAt.UTC(),
	}
}

func (a *api) listTrash(r *request) (reply, error) {
	wanted, err := r.query.page()
	if err != nil {
		return reply{}, err
	}
	page, err := a.Links.Trash(r.Context(), r.caller, wanted)
	return ok(showPage(paging.Map(page, showTrashed))), err
}

func (a *api) recoverLink(r *request) (reply, error) {
	id, err := a.locateTrashed(r, auth.ChangeLinks)
	if err != nil {
		return reply{}, err
	}
	results, err := a.Links.Recover(r.Context(), r.caller, []link.ID{id})
	if err != nil {
		return reply{}, err
	}
	return a.changed(results[0].Link), results[0].Err
}

func (a *api) eraseLink(r *request) (reply, error) {
	id, err := a.locateTrashed(r, service.EraseScope(r.caller))
	if err != nil {
		return reply{}, err
	}
	refusals, err := a.Links.Erase(r.Context(), r.caller, []link.ID{id})
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusNoContent}, refusals[0]
}

// locateTrashed is [api.locate] for a link in the trash.
func (a *api) locateTrashed(r *request, scope auth.Scope) (link.ID, error) {
	domain := r.query.text("domain")
	if err := r.query.finish(); err != nil {
		return "", err
	}
	found, err := a.Links.LocateTrashed(r.Context(), r.caller, scope, domain, r.code)
	return found.ID, err
}
