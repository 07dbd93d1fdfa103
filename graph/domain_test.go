package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADomainTakesLinksOnceItIsVerified(t *testing.T) {
	t.Parallel()
	admin := newAPI(t)
	a := admin.signUp("owner@example.com", "")
	it := `id: "` + a.text(`mutation { addDomain(host: "Go.Example.org") { domain { id } } }`, nil) + `"`
	const create = `createLink(input: {url: "example.com", alias: "sale", domain: "go.example.org"})`

	assert.JSONEq(t, `{"domain": {"host": "go.example.org", "status": "PENDING", "txtRecord": {"name": "_hopline.go.example.org"}}}`,
		a.change(`checkDomain(`+it+`) { domain { host status txtRecord { name } } }`))
	assert.JSONEq(t, `{"userErrors": [{"field": ["input", "domain"]}]}`, a.change(create+` { userErrors { field } }`))

	admin.change(`markDomainVerified(` + it + `) { __typename }`)
	assert.JSONEq(t, `{"nodes": [{"status": "VERIFIED"}]}`, admin.read(`allDomains(host: "go.example.org") { nodes { status } }`))
	assert.JSONEq(t, `{"link": {"shortUrl": "https://go.example.org/sale", "qrCodeUrl": "https://go.example.org/qr/sale"}}`,
		a.change(create+` { link { shortUrl qrCodeUrl } }`))

	a.change(`updateDomain(` + it + `, input: {rootUrl: "example.com", notFoundUrl: "example.com/lost", assetLinks: "[]"}) { __typename }`)
	assert.JSONEq(t, `{"domain": {"rootUrl": null, "notFoundUrl": "https://example.com/lost", "assetLinks": "[]", "appleAppSiteAssociation": "{}"}}`,
		a.change(`updateDomain(`+it+`, input: {rootUrl: null, appleAppSiteAssociation: "{}"}) { domain { rootUrl notFoundUrl assetLinks appleAppSiteAssociation } }`))

	a.change(`removeDomain(` + it + `) { deletedId }`)
	assert.JSONEq(t, `{"domain": null, "domains": {"nodes": []}}`, a.data(`{ domain(`+it+`) { id } domains { nodes { id } } }`, nil))
	assert.JSONEq(t, `{"host": "go.example", "txtRecord": null, "workspaceId": null}`, admin.read(`domain(id: "default") { host txtRecord { name } workspaceId }`))
}
