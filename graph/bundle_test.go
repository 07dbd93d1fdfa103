package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/click"
	"hopline/internal/link"
)

func TestABundleKeepsItsOrderAndSumsItsLinks(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	one, two, three := a.create("one", ""), a.create("two", ""), a.create("three", "")
	a.count(click.Click{Link: link.Key("", "one")}, click.Click{Link: link.Key("", "two")}, click.Click{Link: link.Key("", "three")})
	id := a.text(`mutation { createBundle(input: {name: "Spring", linkIds: [`+two+`, `+one+`]}) { bundle { id } } }`, nil)
	it := `id: "` + id + `"`

	assert.JSONEq(t, `{"nodes": [{"name": "Spring", "pageUrl": null, "stats": {"clicks": 2},
		"links": {"totalCount": 2, "nodes": [{"code": "two", "clickCount": 1}], "pageInfo": {"hasNextPage": true}}}]}`,
		a.read(`bundles { nodes { name pageUrl stats { clicks } links(first: 1) { totalCount nodes { code clickCount } pageInfo { hasNextPage } } } }`))
	a.change(`addBundleLinks(` + it + `, linkIds: [` + three + `]) { __typename }`)
	a.change(`removeBundleLinks(` + it + `, linkIds: [` + two + `]) { __typename }`)
	assert.JSONEq(t, `{"bundle": {"pageUrl": "https://go.example/-/b/`+id+`", "links": {"nodes": [{"code": "one"}, {"code": "three"}]}}}`,
		a.change(`updateBundle(`+it+`, input: {public: true}) { bundle { pageUrl links { nodes { code } } } }`))
	assert.JSONEq(t, `{"bundle": {"links": {"totalCount": 0}}}`, a.change(`updateBundle(`+it+`, input: {linkIds: []}) { bundle { links { totalCount } } }`))

	reader := a.as(a.text(`mutation { createApiKey(input: {name: "Reader", scopes: [READ_LINKS]}) { secret } }`, nil))
	reader.ask(`{ bundle(`+it+`) { stats { clicks } } }`, nil).fails(t, "FORBIDDEN", "stats")
	a.ask(`{ bundles(first: 100) { nodes { stats { clicks } } } }`, nil).fails(t, "TOO_COMPLEX", "costs more")

	a.change(`deleteBundle(` + it + `) { deletedId }`)
	assert.Equal(t, "null", a.read(`bundle(`+it+`) { name }`))
}
