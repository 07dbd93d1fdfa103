package rest_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
	"hopline/internal/link/screening"
	"hopline/internal/platform/fault"
)

func TestACodeIsOneSegmentDecodedOnce(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	for code, path := range map[string]string{"shop/stats": "shop%2Fstats", "shop/café": "shop%2fcafé", "bulk": "bulk", "🔥": "%F0%9F%94%A5"} {
		a.create(code)
		assert.Equal(t, code, a.get("/links/" + path).is(http.StatusOK)["code"])
	}
	for _, path := range []string{"shop%252Fstats", "BULK", "%FF", "%00", "%2F"} {
		a.get("/links/"+path).fails(http.StatusNotFound, fault.NotFound, "no link")
	}
	a.sendLoosely(http.MethodGet, "/links/shop/café", "").fails(http.StatusNotFound, fault.NotFound, "%2F")

	a.get("/links/bulk?domain=go.example").is(http.StatusOK)
	a.get("/links/bulk?domain=other.example").fails(http.StatusNotFound, fault.NotFound, "domain")
	a.send(http.MethodDelete, "/links/bulk?domain=other.example", "").fails(http.StatusNotFound, fault.NotFound, "domain")
}

func TestPatchKeepsWhatIsAbsentAndClearsWhatIsNull(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	want := a.post("/links", `{"long_url": "https://example.com/", "alias": "spring", "title": "Spring", "tags": ["mail"],
		"metadata": [1], "expires_in_days": 1, "max_clicks": 5}`).is(http.StatusCreated)

	got := a.send(http.MethodPatch, "/links/spring", `{"long_url": "https://example.com/summer", "alias": "summer",
		"tags": null, "metadata": null, "expires_at": null, "disabled": true, "redirect_type": 307}`).is(http.StatusOK)

	want["long_url"], want["short_url"] = "https://example.com/summer", "https://go.example/shorts/summer"
	want["code"], want["codes"] = "summer", []any{"summer", "spring"}
	want["tags"], want["metadata"], want["expires_at"] = []any{}, nil, nil
	want["disabled"], want["status"], want["redirect_type"], want["revision"] = true, "disabled", 307.0, 2.0
	assert.Equal(t, want, got)
	assert.Equal(t, "summer", a.send(http.MethodPatch, "/links/spring", `{}`).is(http.StatusOK)["code"])

	assert.Equal(t, []string{"long_url"}, a.send(http.MethodPatch, "/links/summer", `{"long_url": null}`).fails(http.StatusUnprocessableEntity, fault.Invalid, "null"))
	a.create("autumn")
	a.send(http.MethodPatch, "/links/summer", `{"alias": "autumn"}`).fails(http.StatusConflict, fault.AliasTaken, "autumn")
}

func TestADeletedLinkIsGoneAndItsCodeStaysTaken(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	for code, path := range map[string]string{"one": "/links/one", "two": "/urls/two"} {
		a.create(code)
		assert.Empty(t, a.send(http.MethodDelete, path, "").is(http.StatusNoContent))

		a.send(http.MethodDelete, path, "").fails(http.StatusNotFound, fault.NotFound, "deleted")
		a.get("/links/"+code+"/stats").fails(http.StatusNotFound, fault.NotFound, "deleted")
		a.post("/links", `{"long_url": "example.com", "alias": "`+code+`"}`).fails(http.StatusConflict, fault.AliasTaken, code)
	}
}

func TestListPagesFiltersAndOrders(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.post("/links/bulk", bulk(
		`{"long_url": "example.com", "alias": "a", "tags": ["mail"]}`,
		`{"long_url": "example.com", "alias": "b", "external_id": "17", "title": "Spring sale"}`,
		`{"long_url": "example.com", "alias": "c", "starts_at": "2031-01-01T00:00:00Z"}`,
	)).is(http.StatusOK)

	first := a.get("/links?limit=2").is(http.StatusOK)
	assert.Equal(t, []string{"c", "b"}, column(first["data"], "code"))
	last := a.get("/links?limit=2&cursor=" + first["next_cursor"].(string)).is(http.StatusOK)
	assert.Equal(t, []string{"a"}, column(last["data"], "code"))
	assert.Nil(t, last["next_cursor"])

	for query, codes := range map[string][]string{
		"order=oldest": {"a", "b", "c"}, "tag=mail": {"a"}, "external_id=17": {"b"}, "search=spr+sal": {"b"},
		"status=scheduled": {"c"}, "clicked=true": nil, "clicked=false": {"c", "b", "a"}, "domain=other.example": nil,
	} {
		assert.Equal(t, codes, column(a.get("/links?" + query).is(http.StatusOK)["data"], "code"), query)
	}
	assert.Empty(t, a.as(stranger).get("/links").is(http.StatusOK)["data"])
}

func TestAFallbackIsSetCheckedAndCleared(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.create("spring")
	got := a.send(http.MethodPatch, "/links/spring", `{"fallback_url": "example.com/over", "fallback_when_broken": true}`).is(http.StatusOK)
	assert.Equal(t, []any{"https://example.com/over", true}, []any{got["fallback_url"], got["fallback_when_broken"]})

	assert.Equal(t, []string{"fallback_url"}, a.send(http.MethodPatch, "/links/spring", `{"fallback_url": "javascript:alert(1)"}`).
		fails(http.StatusUnprocessableEntity, fault.InvalidURL, "http"))

	got = a.send(http.MethodPatch, "/links/spring", `{"fallback_url": null, "fallback_when_broken": false}`).is(http.StatusOK)
	assert.Equal(t, []any{nil, false}, []any{got["fallback_url"], got["fallback_when_broken"]})
}

func TestALinkShowsThatItIsBrokenAndWhyItIsBlocked(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.create("dead")
	a.create("alive")
	dead, err := a.links.Resolve(t.Context(), "dead")
	require.NoError(t, err)
	_, err = a.links.SetBroken(t.Context(), dead.ID, dead.URL, true)
	require.NoError(t, err)
	assert.Equal(t, []string{"dead"}, column(a.get("/links?broken=true").is(http.StatusOK)["data"], "code"))
	assert.Equal(t, []string{"alive"}, column(a.get("/links?broken=false").is(http.StatusOK)["data"], "code"))

	_, err = a.links.Block(t.Context(), screening.Selection{ID: dead.ID}, link.Block{Source: link.SourceWebRisk, Reason: "Malware", Until: start.Add(time.Minute)})
	require.NoError(t, err)
	got := a.get("/links/dead").is(http.StatusOK)
	assert.Equal(t, []any{"blocked", true}, []any{got["status"], got["broken"]})
	assert.Equal(t, []any{map[string]any{"source": "web_risk", "reason": "Malware", "expires_at": "2030-01-31T12:01:00Z"}}, got["blocks"])
	assert.Equal(t, []string{"long_url"}, a.send(http.MethodPatch, "/links/dead", `{"long_url": "https://example.org/"}`).
		fails(http.StatusUnprocessableEntity, fault.URLBlocked, "blocked"))
}
