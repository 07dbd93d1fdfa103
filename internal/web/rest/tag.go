package rest

import (
	"net/http"

	"hopline/internal/link/tag"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ptr"
)

type tagBody struct {
	Name      string `json:"name"`
	LinkCount int    `json:"link_count"`
	Exact     bool   `json:"exact"`
}

type tagChangeBody struct {
	Tag     string  `json:"tag"`
	To      *string `json:"to"`
	Changed int     `json:"changed"`
	Done    bool    `json:"done"`
}

func (a *api) listTags(r *request) (reply, error) {
	prefix := r.query.text("prefix")
	asked, err := r.query.page()
	if err != nil {
		return reply{}, err
	}
	page, err := a.Links.Tags(r.Context(), r.caller, prefix, asked)
	return ok(showPage(paging.Map(page, func(t tag.Tag) tagBody { return tagBody{t.Name, t.Links, t.Exact} }))), err
}

func (a *api) renameTag(r *request) (reply, error) {
	to, err := decodeAlone(r, func(o *object) string { return o.requiredText("name") })
	if err != nil {
		return reply{}, err
	}
	return tagChanged(a.Links.RenameTag(r.Context(), r.caller, r.code, to))
}

func (a *api) removeTag(r *request) (reply, error) {
	if err := r.query.finish(); err != nil {
		return reply{}, err
	}
	return tagChanged(a.Links.RemoveTag(r.Context(), r.caller, r.code))
}

func tagChanged(change tag.Change, err error) (reply, error) {
	answer := ok(showTagChange(change))
	if !change.Done {
		answer.status = http.StatusAccepted
	}
	return answer, err
}

func (a *api) runningTagChange(r *request) (reply, error) {
	if err := r.query.finish(); err != nil {
		return reply{}, err
	}
	change, err := a.Links.RunningTagChange(r.Context(), r.caller)
	if change == nil {
		return reply{status: http.StatusNoContent}, err
	}
	return ok(showTagChange(*change)), err
}

func showTagChange(c tag.Change) tagChangeBody {
	return tagChangeBody{c.From, ptr.OrNil(c.To), c.Changed, c.Done}
}
