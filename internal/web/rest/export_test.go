package rest_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/fault"
)

func (got answer) lines() []string {
	got.t.Helper()
	require.Equal(got.t, http.StatusOK, got.Code, got.Body.String())
	return strings.FieldsFunc(got.Body.String(), func(r rune) bool { return r == '\n' })
}

func TestLinksAreExportedInTheFormatAskedForUnderTheListsFilters(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.create("plain")
	a.post("/links", `{"long_url": "https://example.com/", "alias": "tagged", "tags": ["mail"]}`).is(http.StatusCreated)

	all := a.get("/exports/links")
	assert.Len(t, all.lines(), 3)
	assert.Equal(t, "text/csv; charset=utf-8", all.Header().Get("Content-Type"))

	tagged := a.get("/exports/links?format=jsonl&tag=mail")
	assert.Equal(t, "tagged", tagged.is(http.StatusOK)["code"])
	assert.Equal(t, "attachment; filename=links.jsonl", tagged.Header().Get("Content-Disposition"))

	none := a.as(stranger).get("/exports/links?format=jsonl")
	assert.Empty(t, none.lines())
	assert.Equal(t, "application/x-ndjson", none.Header().Get("Content-Type"))
	assert.Empty(t, a.sendLoosely(http.MethodHead, "/exports/links", "").lines())
}

func TestClicksAndStatisticsAreExportedForALinkAndRange(t *testing.T) {
	t.Parallel()
	a := newClickedAPI(t)
	a.create("unclicked")
	assert.Len(t, a.get("/exports/clicks?format=jsonl&code=spring&from=2030-02-02&to=2030-02-02").lines(), 1)
	assert.Empty(t, a.get("/exports/clicks?format=jsonl&code=spring&from=2030-02-02&to=2030-02-02&time_zone=Asia/Dhaka").lines())
	assert.Empty(t, a.get("/exports/clicks?format=jsonl&code=unclicked").lines())

	for _, code := range []string{"/spring", "https://go.example/shorts/spring"} {
		assert.Len(t, a.get("/exports/clicks?format=jsonl&code="+code).lines(), 4)
		assert.Len(t, a.get("/exports/stats?format=jsonl&by=country&code="+code).lines(), 2)
	}

	countries := a.get("/exports/stats?code=spring&by=country&from=2030-01-31").lines()
	require.Len(t, countries, 3)
	assert.Regexp(t, "^GB,2", countries[1])

	for _, kind := range []string{"links", "clicks", "stats"} {
		a.get("/exports/"+kind+"?tag=mial").fails(http.StatusNotFound, fault.NotFound, `no link with the tag "mial"`)
	}
	a.as(stranger).get("/exports/clicks?code=spring").fails(http.StatusNotFound, fault.NotFound, "no link")
	assert.Equal(t, 1, strings.Count(a.get("/exports/clicks?domain=brand.example").Body.String(), "\n"), "without a code, the domain is a filter")
	a.get("/exports/clicks?channel=(other)").fails(http.StatusUnprocessableEntity, fault.BadRequest, "cannot be filtered on")
	a.get("/exports/clicks?channel=mail").fails(http.StatusUnprocessableEntity, fault.BadRequest, "is not a channel")
	assert.Equal(t, http.StatusUnprocessableEntity, a.get("/exports/stats?by=colour").Code)
}

func TestCSVStartsWithAByteOrderMarkUnlessItIsDeclined(t *testing.T) {
	t.Parallel()
	a := newClickedAPI(t)
	id := a.imported("url,title\nhttps://example.com/,"+strings.Repeat("메뉴", 2000)+"\n", `{}`)
	for _, path := range []string{"/exports/links", "/exports/clicks", "/exports/stats", "/imports/" + id + "/result", "/imports/" + id + "/errors"} {
		plain := a.get(path + "?bom=false").Body.String()
		assert.Regexp(t, `^[a-zA-Z]+,`, plain, path)
		assert.Equal(t, "\ufeff"+plain, a.get(path).Body.String(), path)
	}
	assert.Regexp(t, `^\{`, a.get("/exports/links?format=jsonl").Body.String())
	a.get("/exports/stats?bom=false&code=lost").fails(http.StatusNotFound, fault.NotFound, "no link")
}

func TestClicksAreChosenAndWrittenInTheTimeZone(t *testing.T) {
	t.Parallel()
	a := newClickedAPI(t)
	const day = "/exports/clicks?from=2030-02-03&to=2030-02-03&time_zone=Asia/Dhaka"
	lines := a.get(day).lines()
	require.Len(t, lines, 2)
	assert.Regexp(t, `^2030-02-03T05:30:00\+06:00,`, lines[1])
	assert.Equal(t, "2030-02-03T05:30:00+06:00", a.get(day + "&format=jsonl").is(http.StatusOK)["at"])
}
