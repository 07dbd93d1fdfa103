package rest_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/web/rest"
)

func TestABadFieldIsNamedAsThisAPISpellsIt(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	for _, c := range []struct{ extra, field, cause string }{
		{`"expiresAt": null`, "expiresAt", "There is no field `expiresAt`"},
		{`"url": "x"`, "url", "There is no field `url`"},
		{`"Title": "x"`, "Title", "There is no field `Title`"},
		{`"title": 7`, "title", "must be a string"},
		{`"title": "\ud83d"`, "title", "surrogate"},
		{`"tags": "mail"`, "tags", "an array of strings"},
		{`"reuse_existing": "yes"`, "reuse_existing", "true or false"},
		{`"code_style": "short"`, "code_style", "random, compact, readable or secret"},
		{`"max_clicks": 1.5`, "max_clicks", "a whole number"},
		{`"max_clicks": 4294967296`, "max_clicks", "a whole number"},
		{`"max_clicks": 0`, "max_clicks", "1 or more"},
		{`"redirect_type": 200`, "redirect_type", "301, 302, 307 or 308"},
		{`"expires_at": "2030-02-30T00:00:00Z"`, "expires_at", "RFC 3339"},
		{`"expires_at": "0001-01-01T00:00:00Z"`, "expires_at", "RFC 3339"},
		{`"expires_at": 1900000000`, "expires_at", "RFC 3339"},
		{`"expires_at": "2020-01-01T00:00:00Z"`, "expires_at", "has passed"},
		{`"expires_in_days": 0`, "expires_in_days", "36500"},
		{`"expires_in_days": 1, "expires_at": "2031-01-01T00:00:00Z"`, "expires_in_days", "not both"},
		{`"long_url": "https://example.org/"`, "", "a field twice"},
	} {
		got := a.post("/links", `{"long_url": "https://example.com/", `+c.extra+`}`)
		assert.Equal(t, []string{c.field}, got.fails(http.StatusUnprocessableEntity, fault.Invalid, c.cause), c.extra)
	}
	fields := a.post("/links", `{"long_url": "ftp://example.com", "alias": "api", "tags": [""]}`).fails(http.StatusUnprocessableEntity, fault.InvalidURL, "http")
	assert.Equal(t, []string{"long_url", "alias", "tags"}, fields)
	assert.Empty(t, a.get("/links").is(http.StatusOK)["data"])
}

func TestABadParameterIsNamed(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.create("x")
	for _, c := range []struct{ path, field, cause string }{
		{"/links?limit=0", "limit", "1 to 100"},
		{"/links?limit=101", "limit", "1 to 100"},
		{"/links?tag=a&tag=b", "tag", "only once"},
		{"/links?tag=%FF", "tag", "UTF-8"},
		{"/links?status=deleted", "status", "active, scheduled"},
		{"/links?clicked=1", "clicked", "true or false"},
		{"/links?page=2", "page", "no query parameter `page`"},
		{"/links/x/stats?granularity=year", "granularity", "minute, hour, day, week or month"},
		{"/links/x/stats?from=yesterday", "from", "a date such as"},
		{"/links/x/stats?time_zone=Mars", "time_zone", "IANA"},
		{"/exports/clicks?time_zone=Local", "time_zone", "IANA"},
		{"/analytics/x/referrers?limit=251", "limit", "1 to 250"},
		{"/analytics/x/timeline?start_date=2030-02-02&end_date=2030-02-01", "start_date", "`start_date` is after `end_date`"},
	} {
		assert.Equal(t, []string{c.field}, a.get(c.path).fails(http.StatusUnprocessableEntity, fault.Invalid, c.cause), c.path)
	}
	assert.Equal(t, []string{"cursor"}, a.get("/links?cursor=x").fails(http.StatusUnprocessableEntity, fault.BadRequest, "not a cursor"))
	a.sendLoosely(http.MethodGet, "/links?tag=100%", "").fails(http.StatusBadRequest, fault.BadRequest, "Percent-encode")
}

func TestABodyMustBeOneJSONObjectOfBoundedSize(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	a.post("/links", "").fails(http.StatusBadRequest, fault.BadRequest, "no body")
	a.post("/links", plainLink+"{}").fails(http.StatusBadRequest, fault.BadRequest, "see byte 37")
	a.post("/links", "{\"long_url\": \"example.com/\xe9\"}").fails(http.StatusBadRequest, fault.BadRequest, "UTF-8")
	a.post("/links", "["+plainLink+"]").fails(http.StatusUnprocessableEntity, fault.Invalid, "must be a JSON object")
	a.post("/links", strings.Repeat(" ", 16<<20+1)).fails(http.StatusRequestEntityTooLarge, fault.BadRequest, "16 MB")
	a.with("Content-Type", "text/plain").post("/links", plainLink).fails(http.StatusUnsupportedMediaType, fault.BadRequest, "application/json")

	a.sendLoosely(http.MethodPost, "/links/", "\ufeff"+plainLink).is(http.StatusCreated)
}

func TestAnErrorRepeatsNoMisplacedKey(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	const key = "0123456789abcdef0123456789abcdef"
	for _, got := range []answer{
		a.post("/links", `{"long_url": `+key+`}`),
		a.post("/links", `{"`+key+`": 1, "api_key": "`+key+`", "max_clicks": "`+key+`", "code_style": "`+key+`"}`),
		a.get("/links?" + key + "&api_key=" + key + "&order=" + key),
		a.sendLoosely(http.MethodGet, "/"+key, ""),
	} {
		assert.GreaterOrEqual(t, got.Code, http.StatusBadRequest)
		assert.NotContains(t, got.Body.String(), key)
	}
	assert.NotContains(t, a.log.String(), key)
}

func TestAWrongPathOrMethodIsAProblemToo(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	for _, path := range []string{"", "/", "/link", "/links//stats", "/../v1/links", "x/links"} {
		a.sendLoosely(http.MethodGet, path, "").fails(http.StatusNotFound, fault.NotFound, root+"/openapi.json")
	}
	got := a.sendLoosely(http.MethodPut, "/links/x", "{}")
	got.fails(http.StatusMethodNotAllowed, fault.BadRequest, "PATCH")
	assert.Equal(t, "GET, HEAD, PATCH, DELETE", got.Header().Get("Allow"))
	a.sendLoosely(http.MethodHead, "/links", "").is(http.StatusOK)
}

func TestAnInternalErrorGoesToTheLogAloneUnderTheRequestID(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	_, err := a.db.Collection("links").InsertOne(t.Context(), bson.M{"_id": link.Key("", "broken"), "revision": "text"})
	require.NoError(t, err)

	got := a.get("/links/broken")
	id := got.Header().Get("X-Request-Id")
	require.NotEmpty(t, id)
	got.fails(http.StatusInternalServerError, fault.Internal, id)
	assert.Equal(t, id, got.is(http.StatusInternalServerError)["request_id"])
	assert.NotContains(t, got.Body.String(), "revision")
	assert.Regexp(t, id+".*revision", a.log.String())
}

func TestAFrozenDatabaseIsUnavailableNotMissing(t *testing.T) {
	t.Parallel()
	proxy := testenv.Proxy(t, testenv.MongoURL(t))
	proxy.Freeze()
	db, err := mongodb.Connect(proxy.URL)
	require.NoError(t, err)

	got := newAPIOn(t, db).get("/links/spring")
	got.fails(http.StatusServiceUnavailable, fault.Unavailable, "Try again")
	assert.NotEmpty(t, got.Header().Get("Retry-After"))

	proxy.Restore()
	require.NoError(t, db.Client().Disconnect(t.Context()))
}

func TestAStartingServerAsksForARetry(t *testing.T) {
	t.Parallel()
	got := answer{httptest.NewRecorder(), t}
	rest.Unavailable(got.ResponseRecorder, httptest.NewRequest(http.MethodGet, root+"/links", nil))
	got.fails(http.StatusServiceUnavailable, fault.Unavailable, "Try again")
	assert.NotEmpty(t, got.Header().Get("Retry-After"))
}
