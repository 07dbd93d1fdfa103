package rest

import (
	"net/http"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/search"
	"hopline/internal/link/service"
	"hopline/internal/platform/paging"
	"hopline/internal/platform/ptr"
)

const usualPage = 25

type linkBody struct {
	Code               string      `json:"code"`
	Codes              []string    `json:"codes"`
	Domain             string      `json:"domain"`
	ShortURL           string      `json:"short_url"`
	LongURL            string      `json:"long_url"`
	Title              *string     `json:"title"`
	Tags               []string    `json:"tags"`
	ExternalID         *string     `json:"external_id"`
	Metadata           link.JSON   `json:"metadata"`
	Status             string      `json:"status"`
	Disabled           bool        `json:"disabled"`
	RedirectType       int         `json:"redirect_type"`
	StartsAt           *time.Time  `json:"starts_at"`
	ExpiresAt          *time.Time  `json:"expires_at"`
	MaxClicks          *int        `json:"max_clicks"`
	SpentClicks        int         `json:"spent_clicks"`
	FallbackURL        *string     `json:"fallback_url"`
	FallbackWhenBroken bool        `json:"fallback_when_broken"`
	Broken             bool        `json:"broken"`
	Blocks             []blockBody `json:"blocks"`
	Revision           int64       `json:"revision"`
	CreatedAt          time.Time   `json:"created_at"`
	CreatedBy          *string     `json:"created_by"`
	UpdatedAt          time.Time   `json:"updated_at"`
	ClickCount         *int64      `json:"click_count,omitempty"`
	ImportedClicks     int64       `json:"imported_clicks,omitempty"`
	extrasBody
}

type blockBody struct {
	Source    string     `json:"source"`
	Reason    string     `json:"reason"`
	ExpiresAt *time.Time `json:"expires_at"`
}

func (a *api) show(l *link.Link) *linkBody {
	body := &linkBody{
		Code:         l.Code,
		Codes:        l.Codes,
		Domain:       l.Domain,
		ShortURL:     l.ShortURL,
		LongURL:      l.URL,
		Title:        ptr.OrNil(l.Title),
		Tags:         l.Tags,
		ExternalID:   ptr.OrNil(l.ExternalID),
		Metadata:     l.Metadata,
		Status:       strings.ToLower(string(l.Status(a.Now()))),
		Disabled:     l.Disabled,
		RedirectType: l.Redirect,
		StartsAt:     ptr.OrNil(l.StartsAt.UTC()),
		ExpiresAt:    ptr.OrNil(l.ExpiresAt.UTC()),
		MaxClicks:    ptr.OrNil(l.MaxClicks),
		SpentClicks:  l.Spent,
		Revision:     l.Revision,
		CreatedAt:    l.CreatedAt.UTC(),
		CreatedBy:    ptr.OrNil(l.CreatedBy.Name),
		UpdatedAt:    l.UpdatedAt.UTC(),

		FallbackURL:        ptr.OrNil(l.FallbackURL),
		FallbackWhenBroken: l.FallbackWhenBroken,
		Broken:             l.Broken,
		Blocks:             []blockBody{},
		extrasBody:         showExtras(l),
	}
	for _, b := range l.Blocks {
		body.Blocks = append(body.Blocks, blockBody{strings.ToLower(string(b.Source)), b.Reason, ptr.OrNil(b.Until.UTC())})
	}
	return body
}

// showCounted adds the links' clicks, for a caller who may see them.
func (a *api) showCounted(r *request, links ...*link.Link) ([]*linkBody, error) {
	bodies, ids := make([]*linkBody, len(links)), make([]link.ID, len(links))
	for i, l := range links {
		bodies[i], ids[i] = a.show(l), l.ID
	}
	if len(links) == 0 || !r.caller.Has(auth.ReadStats) {
		return bodies, nil
	}
	totals, err := a.Analytics.Totals(r.Context(), r.caller, ids)
	for i, id := range ids {
		bodies[i].ClickCount = new(totals[id].Clicks)
		bodies[i].ImportedClicks = links[i].ImportedClicks
	}
	return bodies, err
}

func (a *api) read(r *request) (*linkBody, error) {
	domain := r.query.text("domain")
	if err := r.query.finish(); err != nil {
		return nil, err
	}
	found, err := a.Links.GetByCode(r.Context(), r.caller, domain, r.code)
	if err != nil {
		return nil, err
	}
	bodies, err := a.showCounted(r, found)
	return bodies[0], err
}

func (a *api) getLink(r *request) (reply, error) {
	found, err := a.read(r)
	if err != nil {
		return reply{}, err
	}
	return withETag(found), nil
}

func (a *api) linkInfo(r *request) (reply, error) {
	found, err := a.read(r)
	if err != nil {
		return reply{}, err
	}
	return ok(struct {
		LongURL    string    `json:"long_url"`
		CreatedAt  time.Time `json:"created_at"`
		ClickCount *int64    `json:"click_count"`
	}{found.LongURL, found.CreatedAt, found.ClickCount}), nil
}

func linkFilter(q *query) search.Filter {
	after, _ := q.span("created_after", time.UTC)
	before, _ := q.span("created_before", time.UTC)
	return search.Filter{
		CreatedAfter:  after,
		CreatedBefore: before,
		Tags:          q.texts("tags"),
		AnyTags:       q.texts("any_tags"),
		Search:        q.text("search"),
		Tag:           q.text("tag"),
		Domain:        q.text("domain"),
		ExternalID:    q.text("external_id"),
		Creator:       auth.UserID(q.text("creator_id")),
		Status: choose(&q.input, "status", q.text("status"),
			link.Active, link.Scheduled, link.Expired, link.UsedUp, link.Disabled, link.Blocked, link.DomainRemoved),
		Clicked: q.flag("clicked"),
		Broken:  q.flag("broken"),
	}
}

func (a *api) listLinks(r *request) (reply, error) {
	q := r.query
	listing := search.Query{
		First:  q.limit(usualPage, paging.MaxSize),
		After:  q.text("cursor"),
		Order:  choose(&q.input, "order", q.text("order"), search.Newest, search.Oldest, search.MostClicked),
		Filter: linkFilter(q),
	}
	if err := q.finish(); err != nil {
		return reply{}, err
	}
	page, err := a.Links.List(r.Context(), r.caller, listing)
	if err != nil {
		return reply{}, err
	}

	shown, err := a.showCounted(r, page.Items...)
	return ok(showPage(paging.Page[*linkBody]{Items: shown, Cursors: page.Cursors, More: page.More})), err
}

// locate ends the reading of the query, and finds the link for a caller who has the scope.
func (a *api) locate(r *request, scope auth.Scope) (service.Located, error) {
	domain := r.query.text("domain")
	if err := r.query.finish(); err != nil {
		return service.Located{}, err
	}
	return a.Links.Locate(r.Context(), r.caller, scope, domain, r.code)
}

func (a *api) updateLink(r *request) (reply, error) {
	edit, err := decode(r, linkEdit)
	if err != nil {
		return reply{}, err
	}
	if edit.ExpectedRevision, err = expectedRevision(r); err != nil {
		return reply{}, err
	}
	found, err := a.locate(r, auth.ChangeLinks)
	if err != nil {
		return reply{}, err
	}
	updated, err := a.Links.Update(r.Context(), r.caller, found.ID, edit)
	return a.changed(updated), err
}

func (a *api) moveLink(r *request) (reply, error) {
	to, err := decode(r, func(o *object) auth.WorkspaceID { return auth.WorkspaceID(o.requiredText("to_workspace_id")) })
	if err != nil {
		return reply{}, err
	}
	if err := a.Links.CheckMove(r.Context(), r.caller, to); err != nil {
		return reply{}, err
	}
	found, err := a.locate(r, service.EraseScope(r.caller))
	if err != nil {
		return reply{}, err
	}
	results, err := a.Links.Move(r.Context(), r.caller, []link.ID{found.ID}, to)
	if err != nil {
		return reply{}, err
	}
	return a.changed(results[0].Link), results[0].Err
}

// changed answers with the link, which is nil for a caller who may not read it.
func (a *api) changed(l *link.Link) reply {
	if l == nil {
		return reply{status: http.StatusNoContent}
	}
	return withETag(a.show(l))
}

func (a *api) deleteLink(r *request) (reply, error) {
	revision, err := expectedRevision(r)
	if err != nil {
		return reply{}, err
	}
	found, err := a.locate(r, auth.ChangeLinks)
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusNoContent}, a.Links.Delete(r.Context(), r.caller, found.ID, revision)
}
