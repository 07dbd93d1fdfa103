package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABulkChangeAnswersForEachID(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	ids := `[` + a.create("one", `tags: ["old", "kept"]`) + `, "unknown"]`
	const missing = `"userErrors": [{"code": "NOT_FOUND", "field": ["ids", "1"]}]`

	assert.JSONEq(t, `{"results": [{"link": {"status": "DISABLED"}, "userErrors": []}, {"link": null, `+missing+`}]}`,
		a.change(`updateLinks(ids: `+ids+`, input: {disabled: true}) { results { link { status } `+mistakes+` } }`))
	assert.JSONEq(t, `{"results": [{"link": {"tags": ["kept", "new"], "disabled": true}}, {"link": null}]}`,
		a.change(`updateLinks(ids: `+ids+`, addTags: ["new"], removeTags: ["old"]) { results { link { tags disabled } } }`))
	assert.JSONEq(t, `{"results": [], "userErrors": [{"code": "INVALID", "field": ["input", "alias"]}]}`,
		a.change(`updateLinks(ids: `+ids+`, input: {alias: "same"}) { results { reused } `+mistakes+` }`))
	assert.JSONEq(t, `{"results": [{"deletedId": "`+idOf("one")+`", "userErrors": []}, {"deletedId": null, `+missing+`}]}`,
		a.change(`deleteLinks(ids: `+ids+`) { results { deletedId `+mistakes+` } }`))
}

func TestABulkChangeCostsByItsIDs(t *testing.T) {
	t.Parallel()
	ids := make([]string, 1000)
	newAPI(t).ask(`mutation($ids: [ID!]!) { updateLinks(ids: $ids) { results { link { a: stats { clicks } b: stats { clicks } } } } }`,
		vars{"ids": ids}).fails(t, "TOO_COMPLEX", "costs more")
}

func TestTagsAreListedRenamedAndRemoved(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.create("one", `tags: ["mail", "sms"]`)
	a.create("two", `tags: ["mail"]`)

	assert.JSONEq(t, `{"nodes": [{"name": "mail", "linkCount": 2, "exact": true}]}`, a.read(`tags(prefix: "m") { nodes { name linkCount exact } }`))
	assert.JSONEq(t, `{"change": {"tag": "mail", "to": "post", "changed": 2, "done": true}}`,
		a.change(`renameTag(tag: "mail", to: "post") { change { tag to changed done } }`))
	assert.JSONEq(t, `{"change": {"to": null, "changed": 1}}`, a.change(`removeTag(tag: "sms") { change { to changed } }`))
	assert.JSONEq(t, `{"tags": {"nodes": [{"name": "post"}]}, "runningTagChange": null}`, a.data(`{ tags { nodes { name } } runningTagChange { tag } }`, nil))
}

func TestHistoryNamesWhoChangedWhatAndAVersionIsRestored(t *testing.T) {
	t.Parallel()
	a := newAPI(t).signUp("owner@example.com", "")
	id := a.create("sale", `title: "First"`)
	a.change(`updateLink(id: ` + id + `, input: {title: "Second"}) { reused }`)

	assert.JSONEq(t, `{"nodes": [
		{"revision": 2, "kinds": ["UPDATED"], "at": "2030-01-31T12:00:00Z", "actorName": "owner@example.com", "fields": ["title"], "link": {"title": "Second", "clickCount": 0}},
		{"revision": 1, "kinds": ["CREATED"], "at": "2030-01-31T12:00:00Z", "actorName": "owner@example.com", "fields": [], "link": {"title": "First", "clickCount": 0}}]}`,
		a.read(`linkHistory(linkId: `+id+`) { nodes { revision kinds at actorName fields link { title clickCount } } }`))
	assert.JSONEq(t, `{"link": {"title": "First", "revision": 3}}`, a.change(`restoreLink(id: `+id+`, revision: 1) { link { title revision } }`))
	assert.JSONEq(t, `{"userErrors": [{"code": "NOT_FOUND", "field": ["revision"]}]}`, a.change(`restoreLink(id: `+id+`, revision: 9) { `+mistakes+` }`))
}
