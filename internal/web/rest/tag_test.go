package rest_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
)

func TestTagsAreListedRenamedAndRemoved(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.post("/links", `{"long_url": "https://example.com/", "tags": ["a/b", "c"]}`).is(http.StatusCreated)
	a.get("/tags?prefix=a").equals(http.StatusOK, `{"data": [{"name": "a/b", "link_count": 1, "exact": true}], "next_cursor": null}`)
	a.send(http.MethodPatch, "/tags/a%2Fb", `{"name": "d"}`).equals(http.StatusOK, `{"tag": "a/b", "to": "d", "changed": 1, "done": true}`)
	assert.Equal(t, []string{"name"}, a.send(http.MethodPatch, "/tags/d", `{"name": " "}`).fails(http.StatusUnprocessableEntity, fault.Invalid, "empty"))
	a.send(http.MethodDelete, "/tags/c", "").is(http.StatusOK)
	assert.Equal(t, []string{"d"}, column(a.get("/tags").is(http.StatusOK)["data"], "name"))
	a.get("/tag-change").is(http.StatusNoContent)

	const tagged = `{"long_url": "https://example.com/", "tags": ["d"]}`
	a.post("/links/bulk", `{"links": [`+strings.Repeat(tagged+",", store.SweepPage-1)+tagged+`]}`).is(http.StatusOK)
	const running = `{"tag": "d", "to": null, "changed": 0, "done": false}`
	a.send(http.MethodDelete, "/tags/d", "").equals(http.StatusAccepted, running)
	a.get("/tag-change").equals(http.StatusOK, running)
}

func TestLinksAreListedAndExportedByTagsAndTimeOfCreation(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.post("/links", `{"long_url": "https://example.com/", "alias": "first", "tags": ["a", "b,c"]}`).is(http.StatusCreated)
	a.clock.Advance(24 * time.Hour)
	a.post("/links", `{"long_url": "https://example.com/", "alias": "second", "tags": ["a", "d"]}`).is(http.StatusCreated)
	for query, codes := range map[string][]string{
		"tags=a&tags=b,c": {"first"}, "any_tags=d&any_tags=b,c": {"second", "first"}, "tags=d&tags=b,c": nil,
		"created_after=2030-02-01": {"second"}, "created_before=2030-02-01T12:00:00Z": {"first"},
	} {
		assert.Equal(t, codes, column(a.get("/links?" + query).is(http.StatusOK)["data"], "code"), query)
		assert.Equal(t, len(codes), strings.Count(a.get("/exports/links?format=jsonl&"+query).Body.String(), "\n"), query)
	}
}
