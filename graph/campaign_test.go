package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/spool"
	"hopline/internal/link"
)

const (
	campaign = `rules { countries devices operatingSystems languages parameters { name value } from until url }
		variants { id url weight } deepLinks { ios android fallback } utm { source medium campaign term content }
		forwardQuery hasPassword card { title description imageUrl }`
	mistakes = `userErrors { code field }`
	split    = `variants: [{id: "a", url: "https://example.com/a", weight: 0}, {id: "b", url: "https://example.com/b"}]`
)

// change runs one mutation field, and returns what is selected of it.
func (a *api) change(field string) string {
	a.t.Helper()
	return a.it(`mutation { it: ` + field + ` }`)
}

// read is change for a query's field.
func (a *api) read(field string) string {
	a.t.Helper()
	return a.it(`{ it: ` + field + ` }`)
}

func (a *api) it(query string) string {
	a.t.Helper()
	data := a.data(query, nil)
	return data[len(`{"it":`) : len(data)-1]
}

// create makes a link with an alias and any further fields, and returns its id in quotes.
func (a *api) create(alias, fields string) string {
	a.t.Helper()
	require.JSONEq(a.t, `{"userErrors": []}`,
		a.change(`createLink(input: {url: "https://example.com/", alias: "`+alias+`", `+fields+`}) { `+mistakes+` }`))
	return `"` + idOf(alias) + `"`
}

// count stores the clicks as the workspace's, made now, and folds them.
func (a *api) count(clicks ...click.Click) {
	a.t.Helper()
	workspace := auth.WorkspaceID(a.text(`{ viewer { workspace { id } } }`, nil))
	var packer click.Packer
	for _, c := range clicks {
		c.Workspace, c.At = workspace, a.clock.Now().UnixMilli()
		packer.Add(&c)
	}
	require.NoError(a.t, a.inbox.Store(a.t.Context(), spool.BatchID{1}, &packer))
	require.NoError(a.t, a.ledger.Fold(a.t.Context()))
}

func TestCampaignFieldsComeBackAreKeptAndAreCleared(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	id := a.create("shop/café", split+`, forwardQuery: true, password: "open sesame", fetchTitle: true,
		rules: [{countries: ["gb"], devices: ["mobile"], operatingSystems: ["iOS"], languages: ["en"], parameters: [{name: "a"}, {name: "b", value: "1"}],
			from: "2030-01-01T06:00:00+06:00", until: "2031-01-01T00:00:00Z", url: "example.com/uk"}],
		deepLinks: {ios: "shop://i", android: "shop://a", fallback: "https://example.com/app"},
		utm: {source: "s", medium: "m", campaign: "c", term: "t", content: "o"},
		card: {title: "<b>", description: "D", imageUrl: "https://example.com/i.png"}`)

	assert.JSONEq(t, `{"qrCodeUrl": "https://go.example/qr/shop/caf%C3%A9", "fetchingTitle": true, "revision": 1}`,
		a.read(`link(id: `+id+`) { qrCodeUrl fetchingTitle revision }`))
	assert.JSONEq(t, `{"link": {"forwardQuery": true, "hasPassword": true,
		"rules": [{"countries": ["GB"], "devices": ["mobile"], "operatingSystems": ["iOS"], "languages": ["en"],
			"parameters": [{"name": "a", "value": null}, {"name": "b", "value": "1"}],
			"from": "2030-01-01T00:00:00Z", "until": "2031-01-01T00:00:00Z", "url": "https://example.com/uk"}],
		"variants": [{"id": "a", "url": "https://example.com/a", "weight": 0}, {"id": "b", "url": "https://example.com/b", "weight": 1}],
		"deepLinks": {"ios": "shop://i", "android": "shop://a", "fallback": "https://example.com/app"},
		"utm": {"source": "s", "medium": "m", "campaign": "c", "term": "t", "content": "o"},
		"card": {"title": "<b>", "description": "D", "imageUrl": "https://example.com/i.png"}}}`,
		a.change(`updateLink(id: `+id+`, input: {title: "New"}) { link { `+campaign+` } }`))
	assert.JSONEq(t, `{"link": {"rules": [], "variants": [], "deepLinks": null, "utm": null, "forwardQuery": false, "hasPassword": false, "card": null}}`,
		a.change(`updateLink(id: `+id+`, input: {rules: null, variants: [], deepLinks: null, utm: null, forwardQuery: false, password: null, card: null}) {
			link { `+campaign+` } }`))
}

func TestAMistakeInsideAnInputHasItsWholePath(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	assert.JSONEq(t, `{"results": [{"userErrors": [{"code": "INVALID_URL", "field": ["inputs", "0", "rules", "0", "url"]}]},
		{"userErrors": [{"code": "INVALID_URL", "field": ["inputs", "1", "deepLinks", "ios"]}]}]}`,
		a.change(`createLinks(inputs: [{url: "example.com", rules: [{countries: ["GB"], url: "shop://x"}]},
			{url: "example.com", deepLinks: {ios: "javascript:alert(1)"}}]) { results { `+mistakes+` } }`))
	assert.JSONEq(t, `{"userErrors": [{"code": "INVALID", "field": ["utm", "term"]}]}`,
		a.change(`saveUtmTemplate(name: "mail", utm: {term: "a\u0000b"}) { `+mistakes+` }`))
}

func TestAVisitIsExplainedWithoutSpendingAClick(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	id := a.create("sale", split+`, maxClicks: 1, forwardQuery: true, deepLinks: {android: "shop://a"},
		expiresAt: "2031-01-01T00:00:00Z", fallbackUrl: "https://example.com/over",
		rules: [{countries: ["GB"], devices: ["tablet"], languages: ["cy"], url: "https://example.com/uk"}]`)
	explain := func(visitor, fields string) string {
		return a.read(`explainVisit(linkId: ` + id + `, visitor: {` + visitor + `}) { url reason ` + fields + ` }`)
	}

	assert.JSONEq(t, `{"url": "https://example.com/uk?a=1", "reason": "RULE", "ruleIndex": 0, "variantId": null}`,
		explain(`country: "gb", device: "tablet", language: "cy-GB", query: "a=1"`, `ruleIndex variantId`))
	assert.JSONEq(t, `{"url": "shop://a", "reason": "DEEP_LINK", "webFallback": "https://example.com/b"}`, explain(`operatingSystem: "Android"`, `webFallback`))
	assert.JSONEq(t, `{"url": "https://example.com/over", "reason": "FALLBACK", "status": "EXPIRED"}`, explain(`at: "2032-01-01T00:00:00Z"`, `status`))
	assert.JSONEq(t, `{"url": "https://example.com/b", "reason": "VARIANT", "ruleIndex": null, "variantId": "b", "status": "ACTIVE"}`,
		explain(`address: "192.0.2.1"`, `ruleIndex variantId status`))
	assert.Equal(t, "null", a.read(`explainVisit(linkId: "unknown") { url }`))
	a.ask(`{ explainVisit(linkId: `+id+`, visitor: {address: "here"}) { url } }`, nil).fails(t, "BAD_REQUEST", "address")
}

func TestVariantsAndScansAreCountedAndTheWinnerIsPromoted(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	id, sale := a.create("sale", split), link.Key("", "sale")
	a.count(
		click.Click{Link: sale, Traits: click.Traits{click.Variant: "b", click.Source: click.Scanned}},
		click.Click{Link: sale, Traits: click.Traits{click.Variant: "b"}},
		click.Click{Link: sale, Traits: click.Traits{click.Variant: "a"}},
	)

	assert.JSONEq(t, `{"link": {"url": "https://example.com/b", "variants": [], "alone": {"scans": 1},
		"stats": {"variants": [{"name": "b", "clicks": 2}, {"name": "a", "clicks": 1}], "sources": [{"name": "link"}, {"name": "qr"}]},
		"some": {"clicks": 1}}}`,
		a.change(`promoteVariant(id: `+id+`, variantId: "b") { link { url variants { id } alone: stats { scans }
			stats { variants { name clicks } sources { name } } some: stats(filter: {variant: "b", source: "link"}) { clicks } } }`))
	assert.Contains(t, a.read(`clicks { nodes { variant source } }`), `{"variant":"b","source":"qr"}`)
	assert.JSONEq(t, `{"userErrors": [{"code": "NOT_FOUND", "field": ["variantId"]}]}`, a.change(`promoteVariant(id: `+id+`, variantId: "b") { `+mistakes+` }`))
}

func TestATemplateFillsWhatALinkLeavesOut(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.change(`saveUtmTemplate(name: "mail", utm: {source: "news", medium: "email"}) { template { name } }`)
	id := a.create("sale", `utmTemplate: "mail", utm: {source: "own"}`)
	assert.JSONEq(t, `[{"name": "mail", "utm": {"source": "news"}}]`, a.read(`utmTemplates { name utm { source } }`))

	assert.JSONEq(t, `{"done": true}`, a.change(`deleteUtmTemplate(name: "mail") { done }`))
	assert.JSONEq(t, `[]`, a.read(`utmTemplates { name }`))
	assert.JSONEq(t, `{"utm": {"source": "own", "medium": "email"}}`, a.read(`link(id: `+id+`) { utm { source medium } }`))
	assert.JSONEq(t, `{"userErrors": [{"code": "NOT_FOUND", "field": ["input", "utmTemplate"]}]}`,
		a.change(`updateLink(id: `+id+`, input: {utmTemplate: "mail"}) { `+mistakes+` }`))
}
