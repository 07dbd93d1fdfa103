package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/docs/shop"
	"hopline/internal/dev/testenv"
)

// clickID visits a link that tracks conversions.
func (c *client) clickID(code string) string {
	c.t.Helper()
	to, err := url.Parse(c.location(code))
	require.NoError(c.t, err)
	require.Len(c.t, to.Query()["hl_click"], 1, to)
	return to.Query().Get("hl_click")
}

type conversionPayload struct {
	Conversion *struct{ Amount int }
	Created    bool
	outcome
}

func (c *client) convert(clickID, name, externalID string, more vars) conversionPayload {
	c.t.Helper()
	input := vars{"clickId": clickID, "name": name, "externalId": externalID}
	maps.Copy(input, more)
	return ask[conversionPayload](c, `mutation($input: ConversionInput!) { it: recordConversion(input: $input) { conversion { amount } created `+userErrors+` } }`, vars{"input": input})
}

func dollars(cents int) vars { return vars{"amount": cents, "currency": "USD"} }

// answers requires that a query's field of the alias "it" is that JSON.
func (c *client) answers(want, query string) {
	c.t.Helper()
	assert.JSONEq(c.t, want, string(ask[json.RawMessage](c, query, nil)), query)
}

func TestATrackedLinkGivesEachVisitAnIDOfItsOwnAndIsNeverCached(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(behindProxy, "--cdn-max-age=1h")
	s.mustCreate(vars{"url": "https://example.com/?a=%2f#top", "alias": "kept", "trackConversions": true, "forwardQuery": true, "redirectType": "MOVED_PERMANENTLY"})
	seen := map[string]bool{}
	for _, path := range []string{"/kept", "/kept", "/kept?hl_click=forged&hl%5Fclick=too"} {
		got := s.from("211.234.10.10").get(path)
		assert.Equal(t, "private, no-store", got.header.Get("Cache-Control"))
		assert.Empty(t, got.header.Values("Set-Cookie"))
		assert.Regexp(t, `^https://example\.com/\?a=%2f&hl_click=[\w-]{60,160}#top$`, got.header.Get("Location"))
		seen[got.header.Get("Location")] = true
	}
	assert.Len(t, seen, 3)

	s.mustCreate(vars{"url": "https://example.com/", "alias": "once", "trackConversions": true, "maxClicks": 1})
	assert.True(t, s.convert(s.clickID("once"), "sign-up", "1", nil).Created)

	copied := s.mustCreate(vars{"url": "https://example.com/?hl_click=earlier"})
	assert.Equal(t, "INVALID input.trackConversions", s.update(copied.ID, vars{"trackConversions": true}).problems())
}

func TestAConversionIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	in, clock := migrated(t), testenv.NewClock(time.Now())
	in.now = clock.Now
	s, elsewhere := in.server(), migrated(t).server()
	other := s.owner("other@example.com").newKey("RECORD_CONVERSIONS")
	tracked := vars{"url": "https://example.com/", "alias": "sale", "trackConversions": true}
	s.mustCreate(tracked)
	elsewhere.mustCreate(tracked)
	id := s.clickID("sale")
	refused := func(got conversionPayload, problem, cause string) {
		t.Helper()
		require.Equal(t, problem, got.problems())
		assert.Contains(t, got.UserErrors[0].Message, cause)
	}
	for _, forged := range []string{"x", id[:len(id)-4], id[:40] + strings.ToLower(id[40:]), elsewhere.clickID("sale"), strings.Repeat("A", 100_000)} {
		refused(s.convert(forged, "sale", "1", nil), "INVALID input.clickId", "did not make")
	}
	refused(other.convert(id, "sale", "1", nil), "NOT_FOUND input.clickId", "another workspace")
	refused(s.convert(id, " ", "1", nil), "INVALID input.name", "empty")
	refused(s.convert(id, "sale", "", nil), "INVALID input.externalId", "empty")
	refused(s.convert(id, "sale", "1", vars{"amount": 5}), "INVALID input.currency", "needs a currency")
	refused(s.convert(id, "sale", "1", vars{"currency": "USD"}), "INVALID input.amount", "needs an amount")
	refused(s.convert(id, "sale", "1", vars{"amount": 5, "currency": "US$"}), "INVALID input.currency", "ISO 4217")
	refused(s.convert(id, "sale", "1", dollars(-9e12-1)), "INVALID input.amount", "9 trillion")
	refused(s.convert(id, "sale", "1", vars{"at": clock.Now().Add(-time.Hour)}), "INVALID input.at", "before the click")
	refused(s.convert(id, "sale", "1", vars{"at": clock.Now().Add(time.Hour)}), "INVALID input.at", "future")
	got := s.rest(http.MethodPost, "/api/v1/conversions", vars{"click_id": id, "name": "sale", "external_id": "1", "amount": 49.9, "currency": "USD"})
	assert.Equal(t, http.StatusUnprocessableEntity, got.status)
	assert.Contains(t, got.body, "4990 for 49.90")
	s.answers(`{"conversions": 0}`, `{ it: stats { conversions } }`)

	clock.Advance(90*24*time.Hour - time.Minute)
	assert.Equal(t, map[bool]int{true: 1, false: 7}, atOnce(8, func(int) bool { return s.convert(id, "sale", "1", dollars(500)).Created }))
	refused(s.convert(id, "sale", "1", dollars(-500)), "INVALID input.externalId", "its refund")
	clock.Advance(2 * time.Minute)
	refused(s.convert(id, "sale", "2", nil), "INVALID input.clickId", "expired")
	refused(s.convert(id, "sale", "1", dollars(-500)), "INVALID input.externalId", "its refund")
	assert.Equal(t, 500, s.convert(id, "sale", "1", dollars(900)).Conversion.Amount, "a late repeat gets the first report")
	s.answers(`{"conversions": 1, "revenue": [{"amount": 500}]}`, `{ it: stats { conversions revenue { amount } } }`)
}

func TestConversionsReachEveryAnswerAndFollowTheirLink(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(privateEgress)
	endpoint := s.partner("CONVERSION_RECORDED")
	mail := s.mustCreate(vars{"url": "https://example.com/", "alias": "mail", "title": "=Mail", "tags": []string{"spring"}, "trackConversions": true, "utm": vars{"medium": "email"}})
	s.mustCreate(vars{"url": "https://example.com/?utm_medium=sms", "alias": "text", "tags": []string{"spring", "phone"}, "trackConversions": true})
	first, second, byText := s.clickID("mail"), s.clickID("mail"), s.clickID("text")
	s.convert(first, "sale", "order-secret-1", dollars(5000))
	s.convert(first, "sign-up", "order-secret-1", nil)
	s.convert(second, "sale", "order-secret-2", vars{"amount": 12_000, "currency": "krw"})
	s.convert(byText, "sale", "3", dollars(1000))
	s.convert(byText, "sale", "3-refund", dollars(-3050))
	s.awaitVisits("mail", 2)
	s.awaitVisits("text", 1)

	const figures, ofMail = `conversions conversionRate revenue { currency amount }`,
		`"conversions": 3, "conversionRate": 1.5, "revenue": [{"currency": "KRW", "amount": 12000}, {"currency": "USD", "amount": 5000}]`
	const ofText = `"conversions": 1, "conversionRate": 1, "revenue": [{"currency": "USD", "amount": -2050}]`
	s.answers(`{"sales": 3, "revenue": [{"amount": 12000, "decimals": 0}, {"amount": 2950, "decimals": 2}],
		"goals": [{"name": "sale", "conversions": 3}, {"name": "sign-up", "conversions": 1}],
		"breakdown": [{"name": "email", `+ofMail+`}, {"name": "sms", `+ofText+`}]}`,
		`{ it: stats { sales: conversions(name: "sale") revenue { amount decimals } goals { name conversions } breakdown(dimension: CHANNEL) { name `+figures+` } } }`)
	s.answers(`{"entries": [{`+ofMail+`}, {`+ofText+`}]}`, `{ it: topLinks { entries { `+figures+` } } }`)
	s.answers(`{"nodes": [{"name": "phone", "stats": {"clicks": 1, "conversions": 1}}, {"name": "spring", "stats": {"clicks": 3, "conversions": 4}}]}`,
		`{ it: tags { nodes { name stats { clicks conversions } } } }`)

	s.answers(`{"revenue": [], "breakdown": [{"revenue": []}, {"revenue": []}]}`,
		`{ it: stats { revenue(name: "sign-up") { amount } breakdown(dimension: CHANNEL) { revenue(name: "sign-up") { amount } } } }`)
	assert.Contains(t, s.rest(http.MethodGet, "/api/v1/links/mail/stats?conversion=sign-up", nil).body, `"conversions":1,"conversion_rate":0.5,"revenue":[]}`)
	assert.Equal(t, vars{"email": "0", "sms": "0"}, valuesBy(s.exportedRows("stats?by=channel&conversion=sign-up"), "name", "revenueUSD"))
	assert.Len(t, s.exportedRows("conversions?conversion=sign-up"), 1)

	var overREST struct {
		Breakdowns map[string]json.RawMessage
		Comparison struct{ Conversions *int }
	}
	require.NoError(t, json.Unmarshal([]byte(s.rest(http.MethodGet, "/api/v1/links/text/stats?breakdown=utm_medium&channel=SMS&compare=year_before", nil).body), &overREST))
	assert.JSONEq(t, `[{"name": "sms", "clicks": 1, `+strings.Replace(ofText, "conversionRate", "conversion_rate", 1)+`}]`, string(overREST.Breakdowns["utm_medium"]))
	assert.Equal(t, new(0), overREST.Comparison.Conversions)

	byLink := s.exportedRows("stats?by=link")
	assert.Equal(t, vars{"email": "50.00", "sms": "-20.50"}, valuesBy(byLink, "utmMedium", "revenueUSD"))
	assert.Equal(t, vars{"'=Mail": "12000", "": "0"}, valuesBy(byLink, "title", "revenueKRW"))
	assert.Equal(t, vars{"phone": "1", "spring": "4"}, valuesBy(s.exportedRows("stats?by=tag"), "tag", "conversions"))
	assert.Equal(t, vars{"3": "10.00", "3-refund": "-30.50"}, valuesBy(s.exportedRows("conversions?tag=phone"), "externalId", "revenue"))
	assert.Equal(t, vars{"3": 1000.0, "3-refund": -3050.0}, valuesBy(s.exportedRows("conversions?format=jsonl&channel=sms"), "externalId", "amount"))
	bundle := ask[struct{ Bundle shortLink }](s.client, `mutation { it: createBundle(input: {name: "Mail", linkIds: ["`+mail.ID+`"]}) { bundle { id } } }`, nil).Bundle.ID
	assert.Len(t, s.exportedRows("conversions?bundle="+bundle), 3)
	assert.Len(t, s.exportedRows("clicks?bundle="+bundle), 2)
	s.answers(`{"topLinks": {"entries": [{`+ofMail+`}]}}`, `{ it: bundle(id: "`+bundle+`") { topLinks { entries { `+figures+` } } } }`)

	testenv.Eventually(t, "the webhook has every conversion", func() bool { return len(endpoint.received()) == 5 })
	assert.True(t, slices.ContainsFunc(endpoint.received(), func(e event) bool {
		return fits(`{"type": "conversion.recorded", "timestamp": "…", "data": {"workspaceId": "…", "click": {"channel": "sms", "shortUrl": "…/text", "…": "…"},
			"conversion": {"id": "…", "name": "sale", "externalId": "3-refund", "amount": -3050, "currency": "USD", "at": "…"}}}`, string(e.body))
	}))

	const ofTag, ofWorkspace = `{ it: stats(tag: "spring") { conversions } }`, `{ it: stats { clicks conversions } }`
	s.must(`deleteLink(id: "` + mail.ID + `")`)
	assert.True(t, s.convert(second, "sign-up", "order-secret-4", nil).Created, "the link may be recovered")
	s.answers(`{"conversions": 1}`, ofTag)
	assert.Len(t, s.exportedRows("conversions?format=csv"), 2)
	ask[vars](s.client, `mutation { it: recoverLinks(ids: ["`+mail.ID+`"]) { __typename } }`, nil)
	s.answers(`{"conversions": 5}`, ofTag)

	stored, raced := in.db().Collection("conversions"), bson.M{}
	require.NoError(t, stored.FindOne(t.Context(), bson.M{"link": " mail"}).Decode(&raced))
	raced["_id"], raced["unsentSince"] = "raced", time.Now()
	s.must(`deleteLink(id: "` + mail.ID + `")`)
	ask[vars](s.client, `mutation { it: eraseLinks(ids: ["`+mail.ID+`"]) { __typename } }`, nil)
	anonymous := func() bool {
		left, err := stored.CountDocuments(t.Context(), bson.M{"$or": bson.A{bson.M{"link": " mail"}, bson.M{"externalId": bson.Regex{Pattern: "secret"}}}})
		return left == 0 && err == nil
	}
	testenv.Eventually(t, "nothing ties the conversions to the link or the orders", anonymous)
	s.answers(`{"clicks": 3, "conversions": 5}`, ofWorkspace)
	assert.Equal(t, "NOT_FOUND input.clickId", s.convert(second, "sale", "5", nil).problems())

	_, err := stored.InsertOne(t.Context(), raced)
	require.NoError(t, err)
	testenv.Eventually(t, "nor one whose insert came just after the erasure", anonymous)
}

func TestAKeyThatOnlyRecordsCannotReadAnOrderByItsNumber(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	key := s.newKey("RECORD_CONVERSIONS")
	s.mustCreate(vars{"url": "https://example.com/", "alias": "sale", "trackConversions": true})
	buyers, guessers := s.clickID("sale"), s.clickID("sale")
	require.True(t, key.convert(buyers, "sale", "1", dollars(500)).Created)

	assert.Equal(t, 500, key.convert(buyers, "sale", "1", dollars(1)).Conversion.Amount)
	assert.Equal(t, 500, s.convert(guessers, "sale", "1", dollars(1)).Conversion.Amount)
	guess := key.convert(guessers, "sale", "1", dollars(1))
	assert.False(t, guess.Created)
	assert.Equal(t, 1, guess.Conversion.Amount)
	assert.Equal(t, "INVALID input.at", key.convert(guessers, "sale", "1", vars{"at": time.Now().Add(time.Hour)}).problems())
	s.answers(`{"conversions": 1, "revenue": [{"amount": 500}]}`, `{ it: stats { conversions revenue { amount } } }`)
}

func TestTheExampleShopKeepsTheIDAndReportsAnOrder(t *testing.T) {
	t.Parallel()
	s := migrated(t).server()
	key := s.newKey("RECORD_CONVERSIONS").key
	s.mustCreate(vars{"url": "https://shop.example/shoes", "alias": "shoes", "trackConversions": true})
	var order shop.Order
	pages := shop.KeepClick(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		order = shop.Order{ClickID: shop.ClickID(r), Name: "sale", Number: "1042", Cents: 4990, Currency: "EUR"}
	}))

	landing, checkout := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "https://shop.example/checkout", nil)
	pages.ServeHTTP(landing, httptest.NewRequest(http.MethodGet, s.location("shoes"), nil))
	require.ErrorContains(t, shop.Report(t.Context(), s.base, key, order), "The click id is empty")
	checkout.Header.Set("Cookie", landing.Header().Get("Set-Cookie"))
	pages.ServeHTTP(httptest.NewRecorder(), checkout)
	for range 2 {
		require.NoError(t, shop.Report(t.Context(), s.base, key, order))
	}
	s.answers(`{"stats": {"conversions": 1, "revenue": [{"currency": "EUR", "amount": 4990}]}}`, `{ it: link(code: "shoes") { stats { conversions revenue { currency amount } } } }`)
}

func TestAKeyWithTheFirstReleasesScopesStillInvitesAnOwner(t *testing.T) {
	t.Parallel()
	key := migrated(t).server().newKey("CREATE_LINKS", "READ_LINKS", "CHANGE_LINKS", "READ_STATS", "MANAGE")
	assert.NotEmpty(t, key.invite("OWNER"))
}
