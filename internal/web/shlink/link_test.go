package shlink_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/link/routing"
)

func TestALinkIsCreatedReadAndDeleted(t *testing.T) {
	a := newAPI(t)
	const shown = `{"shortCode": "shop/spring", "shortUrl": "https://brand.example/shop/spring", "longUrl": "https://example.com/?a=1&b=2",
		"dateCreated": "2030-01-31T12:00:00+00:00", "visitsSummary": {"total": 0, "nonBots": 0, "bots": 0}, "tags": ["sale"],
		"meta": {"validSince": "2030-02-01T00:00:00+00:00", "validUntil": null, "maxVisits": 5},
		"domain": "brand.example", "title": "Spring", "crawlable": true, "forwardQuery": true, "hasRedirectRules": false}`
	a.send("POST /short-urls", `{"longUrl": "https://example.com/?a=1&b=2", "pathPrefix": "shop/", "customSlug": "spring", "domain": "brand.example",
		"title": "Spring", "tags": ["sale"], "validSince": "2030-02-01T01:00:00+01:00", "validUntil": null, "maxVisits": "5",
		"crawlable": false, "validateUrl": false, "deviceLongUrls": {"ios": null}}`).has("", shown)

	a.send("GET /short-urls/shop/spring?domain=brand.example").has("", shown)
	a.send("GET /short-urls/shop%2Fspring?domain=brand.example").has("", shown)
	a.send("GET /short-urls/shop/spring").fails(http.StatusNotFound, "short-url-not-found", "no link")
	a.as("stranger").send("DELETE /short-urls/shop/spring?domain=brand.example").fails(http.StatusNotFound, "short-url-not-found", "no link")
	a.as("links:change").send("DELETE /short-urls/shop/spring?domain=brand.example").done()
	a.send("GET /short-urls").has("shortUrls.data", `[]`)

	a.create("shorten")
	a.create("docs/visits")
	a.send("GET /short-urls/shorten").has("shortCode", `"shorten"`)
	a.send("GET /short-urls/docs%2Fvisits").has("shortCode", `"docs/visits"`)
	assert.Regexp(t, `^"blog/\w+"$`, a.send("POST /short-urls", `{"longUrl": "https://example.com/", "pathPrefix": "blog/"}`).at("shortCode"))
}

func TestACreateSaysWhatHoplineCannotDo(t *testing.T) {
	a := newAPI(t)
	a.create("taken")
	create := func(fields string) answer {
		return a.send("POST /short-urls", `{"longUrl": "https://example.org/", `+fields+`}`)
	}
	create(`"customSlug": "taken"`).fails(http.StatusBadRequest, "non-unique-slug", "is taken")
	create(`"customSlug": "api"`).invalid("customSlug", "reserved")
	create(`"shortCodeLength": 4`).invalid("shortCodeLength", "chooses the length")
	create(`"deviceLongUrls": {"ios": "https://example.com/"}`).invalid("deviceLongUrls", "cannot set")
	create(`"maxVisits": 0`).invalid("maxVisits", "from 1")
	create(`"validUntil": "2020-01-01"`).invalid("validUntil", "has passed")
	create(`"tags": "a"`).invalid("tags", "list")
	create(`"domain": "pending.example"`).invalid("domain", "no verified domain")
	a.send("POST /short-urls", `{"longUrl": "javascript:alert(1)"}`).invalid("longUrl", "")
	a.send("GET /short-urls").has("shortUrls.pagination.totalItems", "1")

	a.as("thrifty").create("first")
	over := a.as("thrifty").send("POST /short-urls", `{"longUrl": "https://example.org/"}`)
	over.fails(http.StatusTooManyRequests, "too-many-requests", "")
	assert.NotEmpty(t, over.Header().Get("Retry-After"))
}

func TestTheSameURLCanGiveTheSameLink(t *testing.T) {
	a := newAPI(t)
	first := a.send("POST /short-urls", `{"longUrl": "https://example.com/a;b"}`).at("shortUrl")
	a.send("POST /short-urls", `{"longUrl": "https://example.com/a;b", "findIfExists": true}`).has("shortUrl", first)
	const shorten = "GET /short-urls/shorten?longUrl=https://example.com/a;b&apiKey="
	assert.Equal(t, first, `"`+a.as("").send(shorten+"owner&format=txt").Body.String()+`"`)
	assert.NotEqual(t, first, a.as("").send(shorten+"links:create").at("shortUrl"), "finding a link is a way to read it")
	a.send(shorten+"wrong").fails(http.StatusUnauthorized, "invalid-api-key", "wrong")
}

func TestAnEditChangesOnlyWhatTheUserChanged(t *testing.T) {
	a := newAPI(t)
	settings := link.Settings{
		URL: "https://example.com/", Title: "Secret", Tags: []string{"b", "a"}, ExternalID: "x", Metadata: `{"a":1}`, Redirect: 307, Disabled: true, MaxClicks: 3,
		StartsAt: start.Add(1500 * time.Millisecond), ExpiresAt: start.Add(time.Hour + 999*time.Millisecond), FallbackURL: "https://example.com/over",
	}
	settings.Routes = routing.Routes{
		Rules: []routing.Rule{{Countries: []string{"GB"}, URL: "https://example.com/gb"}}, UTM: routing.UTM{Source: "mail"}, TrackConversions: true,
	}
	made, err := a.links.Create(t.Context(), owner, link.Input{Settings: settings, Password: new("open sesame"), CodeStyle: "SECRET"}, "")
	require.NoError(t, err)
	before, path := a.stored(made.Link.Code), " /short-urls/"+made.Link.Code
	a.clock.Advance(2 * time.Hour)

	const form = `"longUrl": "https://example.com/", "tags": ["b", "a"], "validSince": "2030-01-31T13:00:01+01:00", "validUntil": "2030-01-31T13:00:00+00:00",
		"maxVisits": 3, "crawlable": true, "forwardQuery": false, "domain": null`
	a.send("PATCH"+path, a.send("GET"+path).at("")).at("")
	a.send("PATCH"+path, `{"title": "Secret", `+form+`}`).at("")
	assert.Equal(t, before, a.stored(before.Code), "nothing was written")

	a.send("PATCH"+path, `{"title": "New", `+form+`}`).has("title", `"New"`)
	assert.Equal(t, []string{"title"}, before.ChangesTo(a.stored(before.Code).Settings))
	assert.True(t, a.stored(before.Code).SecretCode)

	a.send("PATCH"+path, `{"title": null, "tags": [], "validSince": null, "validUntil": "", "maxVisits": null, "forwardQuery": true}`).at("")
	assert.Equal(t, []string{"title", "tags", "startsAt", "expiresAt", "maxClicks", "forwardQuery"}, before.ChangesTo(a.stored(before.Code).Settings))
	a.send("PATCH"+path, `{"forwardQuery": false}`).has("forwardQuery", "false")

	a.send("PATCH"+path, `{"title": "Lost", "crawlable": false}`).invalid("crawlable", "every short URL")
	a.send("PATCH"+path, `{"title": "Lost", "meta": {"maxVisits": 1}}`).invalid("meta", "cannot set")
	a.send("PATCH"+path, `{"title": "Lost", "validUntil": "soon"}`).invalid("validUntil", "date and time")
	a.as("links:change").send("PATCH"+path, `{}`).fails(http.StatusForbidden, "forbidden", "links:read")
	assert.Empty(t, a.stored(before.Code).Title)
}

func TestLinksAreListedByPageFilterAndOrder(t *testing.T) {
	a := newAPI(t)
	a.create("cherry", `"tags": ["red", "small"]`, `"title": "A stone fruit"`)
	a.create("apple", `"tags": ["red"]`, `"validUntil": "2030-01-31T12:00:02Z"`)
	a.create("banana", `"domain": "brand.example"`)
	apple := click.Click{Link: link.Key("", "apple"), At: start.UnixMilli()}
	a.click(apple, apple, click.Click{Link: apple.Link, At: apple.At, Bot: true}, click.Click{Link: link.Key("", "cherry"), At: apple.At})

	for query, want := range map[string]string{
		"":                                       `["banana", "apple", "cherry"]`,
		"page=2&itemsPerPage=2":                  `["cherry"]`,
		"page=9":                                 `[]`,
		"itemsPerPage=-1&orderBy=shortCode":      `["apple", "banana", "cherry"]`,
		"orderBy=visits-DESC":                    `["apple", "cherry", "banana"]`,
		"orderBy=dateCreated-ASC":                `["cherry", "apple", "banana"]`,
		"searchTerm=stone":                       `["cherry"]`,
		"tags[]=red&tags[]=small":                `["apple", "cherry"]`,
		"tags[0]=red&tags[1]=small&tagsMode=all": `["cherry"]`,
		"excludeTags[]=small":                    `["banana", "apple"]`,
		"excludePastValidUntil=true":             `["banana", "cherry"]`,
		"domain=DEFAULT":                         `["apple", "cherry"]`,
		"domain=brand.example":                   `["banana"]`,
		"startDate=2030-01-31T13:00:01+01:00&endDate=2030-01-31T12:00:01Z": `["apple"]`,
	} {
		assert.JSONEq(t, want, a.send("GET /short-urls?"+query).at("shortUrls.data.shortCode"), query)
	}
	second := "GET /short-urls?page=2&itemsPerPage=1"
	a.send(second).has("shortUrls.pagination", `{"currentPage": 2, "pagesCount": 3, "itemsPerPage": 1, "itemsInCurrentPage": 1, "totalItems": 3}`)
	a.send(second).has("shortUrls.data.visitsSummary", `[{"total": 3, "nonBots": 2, "bots": 1}]`)
	a.as("links:read").send(second).has("shortUrls.data.visitsSummary.total", `[0]`)
	a.as("links:read").send("GET /short-urls?orderBy=visits-ASC").fails(http.StatusForbidden, "forbidden", "stats:read")

	a.send("GET /short-urls?itemsPerPage=5001").invalid("itemsPerPage", "at most 5000")
	a.send("GET /short-urls?page=2147483647").invalid("page", "first 100000")
	a.send("GET /short-urls?orderBy=colour-ASC").invalid("orderBy", "one of")
	a.send("GET /short-urls?apiKeyName=mine").invalid("apiKeyName", "cannot")
}
