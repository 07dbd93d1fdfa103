package rest_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/platform/fault"
)

func TestTheFeedGivesEachClickOnceWithItsLinksMetadata(t *testing.T) {
	t.Parallel()
	a := newClickedAPI(t)
	a.send(http.MethodPatch, "/links/spring", `{"external_id": "ada", "metadata": {"list": 4}, "tags": ["mail"]}`).is(http.StatusOK)
	assert.Nil(t, a.as("stats:read").get("/clicks").is(http.StatusOK)["data"].([]any)[0].(map[string]any)["metadata"], "it needs links:read")
	first := a.get("/clicks?limit=3&tag=mail").is(http.StatusOK)
	assert.Equal(t, []string{"ada", "ada", "ada"}, column(first["data"], "external_id"))
	assert.Equal(t, map[string]any{"list": 4.0}, first["data"].([]any)[0].(map[string]any)["metadata"])
	assert.Equal(t, true, first["has_more"])

	rest := a.get("/clicks?cursor=" + first["next_cursor"].(string)).is(http.StatusOK)
	assert.Equal(t, []string{"FR"}, column(rest["data"], "country"))
	end := first["latest_cursor"].(string)
	a.get("/clicks?cursor="+end).equals(http.StatusOK, `{"data": [], "has_more": false, "next_cursor": "`+end+`", "latest_cursor": "`+end+`"}`)

	assert.Len(t, a.get("/clicks?code=spring").is(http.StatusOK)["data"], 4)
	assert.Empty(t, a.get("/clicks?tag=other").is(http.StatusOK)["data"])
	assert.Empty(t, a.as(stranger).get("/clicks").is(http.StatusOK)["data"])
	a.as(stranger).get("/clicks?code=spring").fails(http.StatusNotFound, fault.NotFound, "no link")
	assert.Equal(t, []string{"cursor"}, a.get("/clicks?cursor=nonsense").fails(http.StatusUnprocessableEntity, fault.BadRequest, "not a cursor"))
}

func TestStatsCoverTheWorkspaceOrATag(t *testing.T) {
	t.Parallel()
	a := newClickedAPI(t)
	a.send(http.MethodPatch, "/links/spring", `{"tags": ["mail"]}`).is(http.StatusOK)
	const shown = "breakdown=country&compare=period_before"
	want := a.get("/links/spring/stats?" + shown).Body.String()
	a.get("/stats?"+shown).equals(http.StatusOK, want)
	a.get("/stats?tag=mail&"+shown).equals(http.StatusOK, want)
	for query, clicks := range map[string]int{"tag=other": 0, "country=gb": 2, "domain=brand.example": 0, "from=2030-02-01": 1} {
		assert.EqualValues(t, clicks, a.get("/stats?" + query).is(http.StatusOK)["total_clicks"], query)
	}

	top := a.get("/stats/top-links?tag=mail&country=GB").is(http.StatusOK)["data"].([]any)[0].(map[string]any)
	assert.Equal(t, []any{"spring", 2.0}, []any{top["link"].(map[string]any)["code"], top["clicks"]})
	assert.Empty(t, a.get("/stats/top-links?tag=other").is(http.StatusOK)["data"])
}
