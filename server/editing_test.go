package main

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKeyThatMayNotReadLinksLearnsNothingFromChangingOne(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	variants := []vars{{"id": "a", "url": secretPage + "/a"}, {"id": "b", "url": secretPage + "/b"}}
	l := s.mustCreate(vars{"url": secretPage, "password": goodPassword, "variants": variants})
	key := s.newKey("CHANGE_LINKS")

	patched := key.rest(http.MethodPatch, "/api/v1/links/"+l.Code, vars{})
	assert.Equal(t, http.StatusNoContent, patched.status)
	assert.Empty(t, patched.body)
	const link = `{ link { url } ` + userErrors + ` }`
	for _, field := range []string{
		`updateLink(id: %q, input: {}) ` + link,
		`updateLinks(ids: [%q], input: {}) { results ` + link + ` }`,
		`promoteVariant(id: %q, variantId: "b") ` + link,
		`deleteLink(id: %[1]q) { ` + userErrors + ` } recoverLinks(ids: [%[1]q]) { results ` + link + ` }`,
	} {
		assert.Contains(t, key.graphql(`mutation { `+fmt.Sprintf(field, l.ID)+` }`, nil).body, `{"link":null,"userErrors":[]}`)
	}
}

func TestRepeatingACreateShowsLaterEditsOnlyToAKeyThatMayReadLinks(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	create := func(key apiKey) *shortLink {
		return ask[payload](key.client, `mutation { it: createLink(input: {url: "https://example.com/"}, idempotencyKey: "order-1") { link { id url } } }`, nil).Link
	}
	creator, reader := s.newKey("CREATE_LINKS"), s.newKey("CREATE_LINKS", "READ_LINKS")
	for _, key := range []apiKey{creator, reader} {
		s.mustUpdate(create(key).ID, vars{"url": secretPage, "password": goodPassword})
	}
	assert.Equal(t, "https://example.com/", create(creator).URL)
	assert.Equal(t, secretPage, create(reader).URL)
}

func TestAnEditMadeFromAnOldRevisionChangesNothing(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	l := s.mustCreate(vars{"url": secretPage, "maxClicks": 9})
	path := "/api/v1/links/" + l.Code
	opened := s.rest(http.MethodGet, path, nil).header.Get("ETag")
	require.Equal(t, `"1"`, opened)
	s.location(l.Code)
	require.Empty(t, s.attempt(fmt.Sprintf(`updateLink(id: %q, input: {tags: ["new"]}, expectedRevision: 1)`, l.ID)), "a click is no change")

	assert.Equal(t, "CONFLICT expectedRevision", s.attempt(fmt.Sprintf(`updateLink(id: %q, input: {tags: []}, expectedRevision: 1)`, l.ID)))
	assert.Equal(t, http.StatusPreconditionFailed, s.rest(http.MethodPatch, path, vars{"tags": nil}, "If-Match", opened).status)
	assert.Equal(t, http.StatusPreconditionFailed, s.rest(http.MethodDelete, path, nil, "If-Match", opened).status)
	assert.Equal(t, http.StatusUnprocessableEntity, s.rest(http.MethodDelete, path, nil, "If-Match", "").status)

	current := s.rest(http.MethodGet, path, nil)
	assert.Contains(t, current.body, `"tags":["new"]`)
	saved := s.rest(http.MethodPatch, path, vars{"title": "Spring"}, "If-Match", "W/"+current.header.Get("ETag"))
	require.Equal(t, http.StatusOK, saved.status)
	assert.Equal(t, http.StatusNoContent, s.rest(http.MethodDelete, path, nil, "If-Match", saved.header.Get("ETag")).status)
}
