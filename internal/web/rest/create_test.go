package rest_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
)

const plainLink = `{"long_url": "https://example.com/"}`

func bulk(items ...string) string { return `{"links": [` + strings.Join(items, ",") + `]}` }

func plainLinks(n int) string { return bulk(strings.Repeat(plainLink+",", n-1) + plainLink) }

func TestCreateKeepsEveryField(t *testing.T) {
	t.Parallel()
	got := newAPI(t).post("/links", `{
		"long_url": "https://example.com/?a=1&b=%2F", "alias": "shop/café", "title": "<b>Spring</b>", "tags": ["mail"],
		"external_id": "order-17", "metadata": {"n": 12345678901234567890}, "redirect_type": 301,
		"starts_at": "2030-02-01T01:00:00+01:00", "expires_in_days": 30, "max_clicks": 5,
		"fallback_url": "example.com/over", "fallback_when_broken": true}`)

	got.equals(http.StatusCreated, `{
		"rules": [], "variants": [], "deep_links": null, "utm": null, "forward_query": false, "forward_path": false, "track_conversions": false, "card": null, "has_password": false, "fetching_title": false,
		"code": "shop/café", "codes": ["shop/café"], "domain": "go.example", "short_url": "https://go.example/shorts/shop/caf%C3%A9",
		"long_url": "https://example.com/?a=1&b=%2F", "title": "<b>Spring</b>", "tags": ["mail"], "external_id": "order-17",
		"metadata": {"n": 12345678901234567890}, "status": "scheduled", "disabled": false, "redirect_type": 301,
		"starts_at": "2030-02-01T00:00:00Z", "expires_at": "2030-03-02T12:00:00Z", "max_clicks": 5, "spent_clicks": 0, "has_secret_code": false, "revision": 1,
		"fallback_url": "https://example.com/over", "fallback_when_broken": true, "broken": false, "blocks": [],
		"created_at": "2030-01-31T12:00:00Z", "created_by": null, "updated_at": "2030-01-31T12:00:00Z"}`)
	assert.Contains(t, got.Body.String(), "a=1&b=")
	assert.Contains(t, got.Body.String(), "12345678901234567890")
	assert.Equal(t, root+"/links/shop%2Fcaf%C3%A9", got.Header().Get("Location"))
}

func TestACodeIsGeneratedInTheStyleAskedFor(t *testing.T) {
	t.Parallel()
	made := newAPI(t).post("/links", `{"long_url": "example.com", "code_style": "secret", "prefix": "shop", "alias": null}`).is(http.StatusCreated)
	assert.Regexp(t, `^shop/\w{22}$`, made["code"])
	assert.Nil(t, made["expires_at"])
}

func TestARetryGetsTheSameLinkThoughItsDaysWouldNowEndLater(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	const body = `{"long_url": "https://example.com/", "expires_in_days": 7}`
	first := a.with("Idempotency-Key", "order-17").post("/links", body).is(http.StatusCreated)
	a.clock.Advance(time.Hour)

	assert.Equal(t, first, a.with("Idempotency-Key", `"order-17"`).post("/links", body).is(http.StatusCreated))
	fields := a.with("Idempotency-Key", "order-17").post("/links", strings.Replace(body, "7", "8", 1)).
		fails(http.StatusConflict, fault.IdempotencyConflict, "other input")
	assert.Equal(t, []string{"Idempotency-Key"}, fields)
	assert.Len(t, a.get("/links").is(http.StatusOK)["data"], 1)
}

func TestAReusedLinkIsNotSaidToBeCreated(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	const body = `{"long_url": "https://example.com/", "reuse_existing": true}`
	assert.Equal(t, a.post("/links", body).is(http.StatusCreated), a.post("/links", body).is(http.StatusOK))
}

func TestShortenHasItsOwnNames(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	const body = `{"long_url": "https://example.com/", "custom_alias": "spring", "expires_at": "2031-01-01T00:00:00Z"}`
	a.post("/shorten", body).equals(http.StatusCreated,
		`{"short_url": "https://go.example/shorts/spring", "short_code": "spring", "expires_at": "2031-01-01T00:00:00Z"}`)

	assert.Equal(t, []string{"custom_alias"}, a.post("/shorten", body).fails(http.StatusConflict, fault.AliasTaken, "spring"))
}

func TestBulkGoesOnPastARefusedLink(t *testing.T) {
	t.Parallel()
	a := newAPI(t).with("Idempotency-Key", "batch-1")
	const named = `{"long_url": "https://example.com/", "alias": "spring"}`
	body := bulk(named, `{"long_url": "javascript:void(0)"}`, named, plainLink)

	for range 2 {
		results := a.post("/links/bulk", body).is(http.StatusOK)["results"].([]any)
		require.Len(t, results, 4)
		for i, status := range []int{201, 422, 409, 201} {
			assert.EqualValues(t, status, results[i].(map[string]any)["status"], i)
		}
		assert.Equal(t, []string{"long_url"}, column(results[1].(map[string]any)["error"].(map[string]any)["errors"], "field"))
	}
	assert.Len(t, a.get("/links").is(http.StatusOK)["data"], 2)
}

func TestAMisshapenBulkCallMakesNothing(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	fields := a.post("/links/bulk", bulk(plainLink, `{"url": "x"}`, `7`)).fails(http.StatusUnprocessableEntity, fault.Invalid, "`links[1].long_url` is required")
	assert.Equal(t, []string{"links[1].long_url", "links[1].url", "links[2]"}, fields)
	a.post("/links/bulk", plainLinks(1001)).fails(http.StatusUnprocessableEntity, fault.LimitExceeded, "at most 1000")
	a.post("/links/bulk", `{}`).fails(http.StatusUnprocessableEntity, fault.Invalid, "`links` must be an array")
	assert.Len(t, a.post("/links/bulk", bulk(strings.Repeat("{},", 99)+"{}")).fails(http.StatusUnprocessableEntity, fault.Invalid, "required"), 20)

	a.post("/links/bulk", bulk()).equals(http.StatusOK, `{"results": []}`)
	a.get("/links").equals(http.StatusOK, `{"data": [], "next_cursor": null}`)
}

func TestAUsedUpQuotaSaysWhenToComeBack(t *testing.T) {
	t.Parallel()
	a := newAPI(t).as(thrifty)
	tooMany := a.post("/links/bulk", plainLinks(4))
	assert.Equal(t, []string{"links"}, tooMany.fails(http.StatusUnprocessableEntity, fault.LimitExceeded, "3"))
	assert.Empty(t, tooMany.Header().Get("Retry-After"))
	a.post("/links/bulk", plainLinks(3)).is(http.StatusOK)

	refused := a.post("/shorten", plainLink)
	refused.fails(http.StatusTooManyRequests, fault.RateLimited, "3")
	assert.Equal(t, "3600", refused.Header().Get("Retry-After"))
	assert.Contains(t, refused.Header().Get("RateLimit"), "r=0")
}
