package rest_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
)

func TestCampaignFieldsComeBackAreKeptAndAreCleared(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	const fields = `"forward_query": true,
		"rules": [{"countries": ["GB"], "devices": ["mobile"], "operating_systems": ["iOS"], "languages": ["en"], "parameters": [{"name": "a", "value": "1"}],
			"from": "2030-01-01T00:00:00Z", "until": "2031-01-01T00:00:00Z", "url": "https://example.com/uk"}],
		"variants": [{"id": "a", "url": "https://example.com/a", "weight": 0}, {"id": "b", "url": "https://example.com/b", "weight": 3}],
		"deep_links": {"ios": "shop://i", "android": "shop://a", "fallback": "https://example.com/app"},
		"utm": {"source": "s", "medium": "m", "campaign": "c", "term": "t", "content": "o"},
		"card": {"title": "T", "description": "D", "image_url": "https://example.com/i.png"}`
	has := func(got map[string]any, fields string) {
		var want map[string]any
		require.NoError(t, json.Unmarshal([]byte("{"+fields+"}"), &want))
		assert.Subset(t, got, want)
	}

	has(a.post("/links", `{"long_url": "example.com", "alias": "sale", "password": "open sesame", "fetch_title": true, `+fields+`}`).is(http.StatusCreated),
		fields+`, "has_password": true, "fetching_title": true`)
	has(a.send(http.MethodPatch, "/links/sale", `{"title": "New"}`).is(http.StatusOK), fields+`, "has_password": true`)
	has(a.send(http.MethodPatch, "/links/sale", `{"rules": null, "variants": [], "deep_links": null, "utm": null, "card": null, "password": null}`).is(http.StatusOK),
		`"rules": [], "variants": [], "deep_links": null, "utm": null, "card": null, "has_password": false`)
	has(a.send(http.MethodPatch, "/links/sale", `{`+fields+`}`).is(http.StatusOK), fields)
}

func TestAMistakeInsideAFieldHasItsWholePath(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	for field, path := range map[string]string{
		`"rules": [{"countries": ["GB"], "url": "shop://x"}]`:                "rules[0].url",
		`"rules": [{"operating_systems": ["Plan 9"], "url": "example.com"}]`: "rules[0].operating_systems",
		`"rules": [{"parameters": [{}], "url": "example.com"}]`:              "rules[0].parameters[0].name",
		`"rules": {}`: "rules",
		`"deep_links": {"ios": "javascript:alert(1)"}`: "deep_links.ios",
		`"card": {"image_url": "data:,"}`:              "card.image_url",
		`"utm": {"sauce": "mail"}`:                     "utm.sauce",
		`"utm": "mail"`:                                "utm",
		`"utm_template": "unknown"`:                    "utm_template",
	} {
		got := a.post("/links", `{"long_url": "example.com", `+field+`}`).is(http.StatusUnprocessableEntity)
		assert.Equal(t, []string{path}, column(got["errors"], "field"), field)
	}
	assert.Equal(t, []string{"links[0].variants[0].url"}, a.post("/links/bulk", bulk(`{"long_url": "example.com", "variants": [{}]}`)).
		fails(http.StatusUnprocessableEntity, fault.Invalid, "required"))
}

func TestTheLocationOfABrandedLinkNamesItsDomain(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.create("sale")
	got := a.post("/links", `{"long_url": "example.com", "alias": "sale", "domain": "brand.example"}`)
	got.is(http.StatusCreated)
	assert.Equal(t, root+"/links/sale?domain=brand.example", got.Header().Get("Location"))
	assert.Equal(t, "brand.example", a.get("/links/sale?domain=brand.example").is(http.StatusOK)["domain"])
}
