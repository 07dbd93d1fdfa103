package graph_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/graph/generated"
	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/moderation"
	"hopline/internal/link"
)

func TestAdminsKeepListsAndSeeTheirSources(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	const (
		create  = `mutation($url: String!) { createLink(input: {url: "example.com", fallbackUrl: $url}) { userErrors { code field } } }`
		refused = `{"createLink": {"userErrors": [{"code": "URL_BLOCKED", "field": ["input", "fallbackUrl"]}]}}`
		made    = `{"createLink": {"userErrors": []}}`
	)

	assert.JSONEq(t, `{"addListEntry": {"entry": {"list": "BLOCK", "value": "bad.example", "note": "Kit"}}}`,
		a.data(`mutation { addListEntry(list: BLOCK, entry: "BAD.example", note: "Kit") { entry { list value note } } }`, nil))
	assert.JSONEq(t, `{"addListEntry": {"userErrors": [{"code": "INVALID", "field": ["entry"]}]}}`,
		a.data(`mutation { addListEntry(list: ALLOW, entry: "") { userErrors { code field } } }`, nil))
	assert.JSONEq(t, `{"block": {"nodes": [{"value": "bad.example"}]}, "allow": {"nodes": []}}`,
		a.data(`{ block: listEntries(list: BLOCK) { nodes { value } } allow: listEntries(list: ALLOW) { nodes { value } } }`, nil))
	assert.JSONEq(t, refused, a.data(create, vars{"url": "www.bad.example"}))
	assert.JSONEq(t, `{"removeListEntry": {"done": true}}`, a.data(`mutation { removeListEntry(list: BLOCK, entry: "bad.example") { done } }`, nil))
	assert.JSONEq(t, made, a.data(create, vars{"url": "www.bad.example"}))

	path := filepath.Join(t.TempDir(), "hosts.txt")
	require.NoError(t, os.WriteFile(path, []byte("one.example\ntwo.example\n192.0.2.0/24\n"), 0o600))
	loader, err := blocklist.NewLoader(a.lists, []string{path}, nil, t.TempDir())
	require.NoError(t, err)
	require.NoError(t, loader.Load(t.Context()))
	assert.JSONEq(t, `{"listSources": [{"name": "hosts.txt", "entries": 2, "checkedAt": "2030-01-31T12:00:00Z", "error": null}]}`,
		a.data(`{ listSources { name entries checkedAt error } }`, nil))
	assert.JSONEq(t, `{"listSources": [{"skippedLineCount": 1, "skippedLines": [
		{"file": null, "line": 3, "reason": "it is a range of addresses: list each address by itself"}]}]}`,
		a.data(`{ listSources { skippedLineCount skippedLines { file line reason } } }`, nil))
	id := a.text(`{ listSources { id } }`, nil)
	assert.Equal(t, id, a.text(`mutation($id: ID!) { removeListSource(id: $id) { deletedId } }`, vars{"id": id}))
	assert.JSONEq(t, `{"listSources": []}`, a.data(`{ listSources { id } }`, nil))
}

func TestProvidersAndTheClassifierReportBeforeTheirFirstRun(t *testing.T) {
	t.Parallel()
	assert.JSONEq(t, `{
		"providerBudgets": [{"provider": "Google Web Risk", "limit": 500, "used": 0, "error": null}],
		"spamClassifier": {"active": false, "shortfall": "It has not been trained yet.", "trainedAt": null}}`,
		newAPI(t).data(`{ providerBudgets { provider limit used error } spamClassifier { active shortfall trainedAt } }`, nil))
}

func TestABrokenLinkIsListedWithItsFallback(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.fill(1)
	id := a.text(`mutation { createLink(input: {url: "https://dead.example/", fallbackUrl: "example.com/over", fallbackWhenBroken: true}) { link { id } } }`, nil)
	_, err := a.links.SetBroken(t.Context(), link.ParseID(id), "https://dead.example/", true)
	require.NoError(t, err)

	assert.JSONEq(t, `{"links": {"totalCount": 1, "nodes": [{"broken": true, "fallbackUrl": "https://example.com/over", "fallbackWhenBroken": true, "blocks": []}]}}`,
		a.data(`{ links(filter: {broken: true}) { totalCount nodes { broken fallbackUrl fallbackWhenBroken blocks { source } } } }`, nil))
	assert.JSONEq(t, `{"updateLink": {"link": {"fallbackUrl": null, "fallbackWhenBroken": false}}}`, a.data(`mutation($id: ID!) {
		updateLink(id: $id, input: {fallbackUrl: null, fallbackWhenBroken: false}) { link { fallbackUrl fallbackWhenBroken } } }`, vars{"id": id}))
}

func TestTheSchemaHasEveryCategoryOfReport(t *testing.T) {
	t.Parallel()
	var categories []generated.AbuseCategory
	for _, category := range moderation.Categories() {
		categories = append(categories, generated.AbuseCategory(category))
	}
	assert.ElementsMatch(t, categories, generated.AllAbuseCategory)
}
