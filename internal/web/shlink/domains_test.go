package shlink_test

import (
	"net/http"
	"testing"
)

func TestVerifiedDomainsAreListedWithTheirRedirects(t *testing.T) {
	a := newAPI(t)
	const none = `{"baseUrlRedirect": null, "regular404Redirect": null, "invalidShortUrlRedirect": null}`
	const both = `{"baseUrlRedirect": "https://example.com/", "regular404Redirect": null, "invalidShortUrlRedirect": "https://example.com/404"}`
	set := func(a *api, domain, fields string) answer {
		return a.send("PATCH /domains/redirects", `{"domain": "`+domain+`", `+fields[1:])
	}
	set(a, "brand.example", `{"baseUrlRedirect": "https://example.com/"}`).at("")
	set(a, "brand.example", `{"invalidShortUrlRedirect": "https://example.com/404", "regular404Redirect": "https://example.com/404"}`).has("", both)
	set(a, "brand.example", `{"regular404Redirect": "https://example.com/other"}`).invalid("regular404Redirect", "one redirect")
	set(a, "brand.example", `{"baseUrlRedirect": "javascript:alert(1)"}`).invalid("baseUrlRedirect", "")
	set(a, "pending.example", both).fails(http.StatusNotFound, "domain-not-found", "verify")
	set(a.as("stranger"), "brand.example", none).fails(http.StatusNotFound, "domain-not-found", "verify")
	set(a.as("links:change"), "brand.example", none).fails(http.StatusForbidden, "forbidden", "workspace:manage")
	set(a, "go.example", none).fails(http.StatusForbidden, "forbidden", "installation:admin")
	set(a.as("admin"), "go.example", both).has("", both)

	a.send("GET /domains").has("domains.data",
		`[{"domain": "go.example", "isDefault": true, "redirects": `+none+`}, {"domain": "brand.example", "isDefault": false, "redirects": `+both+`}]`)
	a.as("admin").send("GET /domains").has("domains.data.redirects", `[`+both+`,`+both+`]`)
	set(a, "brand.example", none).has("", none)
}

func TestSettingRedirectsCountsAsAnEdit(t *testing.T) {
	a := newAPI(t).as("thrifty")
	a.send("PATCH /domains/redirects", `{"domain": "brand.example", "baseUrlRedirect": "https://example.com/1"}`).at("")
	a.send("PATCH /domains/redirects", `{"domain": "brand.example", "baseUrlRedirect": "https://example.com/2"}`).fails(http.StatusTooManyRequests, "too-many-requests", "")
	a.send("GET /domains").has("domains.data.redirects.baseUrlRedirect", `[null, "https://example.com/1"]`)
}
