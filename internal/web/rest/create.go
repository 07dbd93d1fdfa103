package rest

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"hopline/internal/link"
	"hopline/internal/platform/ptr"
)

const idempotencyHeader = "Idempotency-Key"

func (a *api) createLink(r *request) (reply, error) {
	return a.create(r, linkInput, func(l *link.Link) any { return a.show(l) })
}

func (a *api) shorten(r *request) (reply, error) {
	return a.create(r, shortenInput, func(l *link.Link) any {
		return struct {
			ShortURL  string     `json:"short_url"`
			ShortCode string     `json:"short_code"`
			ExpiresAt *time.Time `json:"expires_at"`
		}{l.ShortURL, l.Code, ptr.OrNil(l.ExpiresAt.UTC())}
	})
}

func (a *api) create(r *request, read func(*object) link.Input, show func(*link.Link) any) (reply, error) {
	input, err := decodeAlone(r, read)
	if err != nil {
		return reply{}, err
	}
	result, err := a.Links.Create(r.Context(), r.caller, input, idempotencyKey(r))
	if err != nil {
		return reply{}, err
	}
	return reply{status: creationStatus(result), location: a.locationOf(result.Link), body: show(result.Link)}, nil
}

func (a *api) locationOf(l *link.Link) string {
	links := url.URL{Path: a.BasePath + prefix + "/links/"}
	location := links.EscapedPath() + url.PathEscape(l.Code)
	if host := l.ID.Host(); host != "" {
		location += "?domain=" + url.QueryEscape(host)
	}
	return location
}

// A bulkResult is what a single create would have answered.
type bulkResult struct {
	Status int       `json:"status"`
	Link   *linkBody `json:"link,omitempty"`
	Error  *problem  `json:"error,omitempty"`
}

func (a *api) createLinks(r *request) (reply, error) {
	inputs, err := decodeAlone(r, func(o *object) (inputs []link.Input) {
		o.objects("links", link.MaxBulk, func(item *object) { inputs = append(inputs, linkInput(item)) })
		return inputs
	})
	if err != nil {
		return reply{}, err
	}
	results, err := a.Links.CreateMany(r.Context(), r.caller, inputs, idempotencyKey(r))
	if err != nil {
		return reply{}, err
	}
	shown := make([]bulkResult, len(results))
	for i, result := range results {
		if result.Err == nil {
			shown[i] = bulkResult{Status: creationStatus(result), Link: a.show(result.Link)}
			continue
		}
		refused := explain(r, result.Err)
		shown[i] = bulkResult{Status: refused.Status, Error: refused}
	}
	return ok(map[string]any{"results": shown}), nil
}

func creationStatus(result link.Result) int {
	if result.Reused {
		return http.StatusOK
	}
	return http.StatusCreated
}

// idempotencyKey takes the key bare, as most clients send it, or as a quoted string.
func idempotencyKey(r *request) string {
	key := r.Header.Get(idempotencyHeader)
	if len(key) > 2 && strings.HasPrefix(key, `"`) && strings.HasSuffix(key, `"`) {
		return key[1 : len(key)-1]
	}
	return key
}
