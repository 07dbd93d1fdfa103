package yourls_test

import (
	"bytes"
	"encoding/xml"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/click/spool"
	"hopline/internal/click/stats"
	"hopline/internal/dev/linktest"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/web/middleware"
	"hopline/internal/web/yourls"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type api struct {
	t       *testing.T
	handler http.Handler
	clock   *testenv.Clock
	ledger  *ledger.Ledger
}

func newAPI(t *testing.T) *api {
	t.Parallel()
	db, logger := testenv.MigratedMongo(t, store.Schema, click.Schema, ledger.Schema), testenv.Logger(t)
	a := &api{t: t, clock: testenv.NewClock(time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC))}
	now := a.clock.Now
	links := linktest.New(t, db, blocklist.New(db, logger, now), now, store.Options{BaseURL: "https://go.example"})
	a.ledger = ledger.New(db, ledger.Options{Inbox: click.NewInbox(db, now), Links: links.Totals, Now: now, Logger: logger})
	a.handler = yourls.New(yourls.Options{
		Links: links.Service, Analytics: stats.New(a.ledger, links.Totals, now),
		Guard: middleware.New(middleware.Options{
			Authenticate: linktest.Authenticate(auth.Quota{}), Log: logger, Client: func(*http.Request) netip.Addr { return netip.MustParseAddr("192.0.2.1") },
		}),
	})
	return a
}

const formType = "application/x-www-form-urlencoded"

func request(method, query, contentType, body string) *http.Request {
	r := httptest.NewRequest(method, "/yourls-api.php?"+query, strings.NewReader(body))
	r.Header.Set("Content-Type", contentType)
	return r
}

// send requires the status, and returns the body.
func (a *api) send(status int, r *http.Request) string {
	a.t.Helper()
	got := httptest.NewRecorder()
	a.handler.ServeHTTP(got, r)
	require.Equal(a.t, status, got.Code, got.Body.String())
	assert.Equal(a.t, "no-referrer", got.Header().Get("Referrer-Policy"))
	assert.Equal(a.t, "private, no-store", got.Header().Get("Cache-Control"))
	return got.Body.String()
}

// get calls as the owner and for JSON, unless the query says otherwise.
func (a *api) get(status int, query string) string {
	a.t.Helper()
	return a.send(status, request(http.MethodGet, query+"&signature=owner&format=json", "", ""))
}

func TestALinkIsMadeAndExpanded(t *testing.T) {
	a := newAPI(t)
	const shorten = "action=shorturl&url=https://example.com/a;b&keyword=spring&title=Spring%0Asale"
	for range 2 {
		assert.JSONEq(t, `{"status": "success", "code": "", "message": "https://example.com/a;b added to database", "errorCode": "", "statusCode": "200",
			"url": {"keyword": "spring", "url": "https://example.com/a;b", "title": "Spring sale", "date": "2030-01-31 12:00:00", "ip": ""},
			"title": "Spring sale", "shorturl": "https://go.example/spring"}`, a.get(200, shorten))
	}
	assert.JSONEq(t, `{"keyword": "spring", "shorturl": "https://go.example/spring", "longurl": "https://example.com/a;b", "title": "Spring sale",
		"message": "success", "statusCode": "200"}`, a.get(200, "action=expand&shorturl=https://go.example/spring"))
	assert.Equal(t, "https://example.com/a;b", a.get(200, "action=expand&shorturl=spring&format=simple"))
	assert.Regexp(t, `^https://go\.example/\w+$`, a.get(200, "action=shorturl&url=example.com&format=simple&signature=links:create"))
	assert.JSONEq(t, `{"version": "1.10.2"}`, a.get(200, "action=version"))
}

func TestParametersMayBePostedInEitherKindOfForm(t *testing.T) {
	a := newAPI(t)
	assert.Equal(t, "https://go.example/a", a.send(200, request(http.MethodPost, "format=simple&keyword=b", formType, "signature=owner&action=shorturl&url=example.com&keyword=a")))

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, value := range map[string]string{"signature": "owner", "action": "expand", "shorturl": "a", "format": "simple"} {
		require.NoError(t, form.WriteField(name, value))
	}
	require.NoError(t, form.Close())
	r := request(http.MethodPost, "", form.FormDataContentType(), body.String())
	require.True(t, yourls.IsCall(r))
	assert.Equal(t, "https://example.com", a.send(200, r))

	assert.Contains(t, a.send(400, request(http.MethodPost, "", form.FormDataContentType(), "cut off")), "malformed")
	assert.Contains(t, a.send(413, request(http.MethodPost, "", formType, strings.Repeat("a", 40_000))), "over 32 KB")
	assert.Contains(t, a.send(400, request(http.MethodHead, "signature=owner&action=shorturl&url=example.com", "", "")), "GET or POST")
}

func TestXMLIsTheDefaultAndKeepsTextAsText(t *testing.T) {
	a := newAPI(t)
	const title, destination = `<script>&amp;]]>"é`, "https://example.com/?a=1&b=2"
	body := a.send(200, request(http.MethodGet, url.Values{"signature": {"owner"}, "action": {"shorturl"}, "url": {destination}, "title": {title}}.Encode(), "", ""))
	var got struct {
		XMLName xml.Name `xml:"root"`
		Title   string   `xml:"title"`
		URL     string   `xml:"url>url"`
	}
	require.NoError(t, xml.Unmarshal([]byte(body), &got))
	assert.Equal(t, []string{title, destination}, []string{got.Title, got.URL})
	assert.NotContains(t, body, "<script")
}

func TestStatisticsCountPeople(t *testing.T) {
	a := newAPI(t)
	var packer click.Packer
	for i, code := range strings.Split("abcdefghijk", "") {
		a.get(200, "action=shorturl&url=example.com&keyword="+code)
		for n := range (i+1)%11 + 1 {
			packer.Add(&click.Click{Link: link.Key("", code), Workspace: "acme", At: a.clock.Now().UnixMilli(), Bot: n == 0})
		}
		a.clock.Advance(time.Second)
	}
	require.NoError(t, a.ledger.Inbox.Store(t.Context(), spool.BatchID{1}, &packer))
	require.NoError(t, a.ledger.Fold(t.Context()))
	require.NoError(t, a.ledger.CopyBacklog(t.Context()))

	const totals, success = `{"total_links": 11, "total_clicks": 55}`, `"message": "success", "statusCode": "200"`
	const b = `{"shorturl": "https://go.example/b", "url": "https://example.com", "title": "", "timestamp": "2030-01-31 12:00:01", "ip": "", "clicks": 2}`
	assert.JSONEq(t, `{"link": `+b+`, `+success+`}`, a.get(200, "action=url-stats&shorturl=b"))
	assert.JSONEq(t, `{"db-stats": `+totals+`, `+success+`}`, a.get(200, "action=db-stats"))
	assert.JSONEq(t, `{"stats": `+totals+`, `+success+`}`, a.get(200, "action=stats"))
	assert.JSONEq(t, `{"links": {"link_1": `+b+`}, "stats": `+totals+`, `+success+`}`, a.get(200, "action=stats&filter=bottom&start=2&limit=1"))
	codes := func(query string) (all string) {
		for _, found := range regexp.MustCompile(`go\.example/(\w)`).FindAllStringSubmatch(a.get(200, "action=stats&"+query), -1) {
			all += found[1]
		}
		return all
	}
	assert.Equal(t, "jihgfedcbak", codes("limit=20"), "link_10 comes after link_9")
	assert.Equal(t, "kji", codes("filter=last&limit=3&format=xml"))
	assert.Len(t, codes("filter=rand&limit=4"), 4)
	assert.Empty(t, codes("limit=20&signature=stranger"))
}

func TestRefusalsHaveYOURLSsStatusAndSayWhy(t *testing.T) {
	a := newAPI(t)
	a.get(200, "action=shorturl&url=example.com&keyword=taken")
	assert.JSONEq(t, `{"status": "fail", "code": "error:request", "message": "Error: short URL not found", "errorCode": "404", "statusCode": "404"}`,
		a.get(404, "action=expand&shorturl=taken&signature=stranger"))
	for cause, query := range map[string]string{
		`"error:keyword".*is taken`: "action=shorturl&url=example.org&keyword=taken",
		`"error:nourl"`:             "action=shorturl",
		"action must be":            "action=delete",
		`^\{.*no JSONP`:             "action=version&format=jsonp&callback=alert",
		"filter must be":            "action=stats&limit=many",
		"at most 5000":              "action=stats&limit=5001",
		"malformed":                 "action=shorturl&url=example.com/100%",
		"not UTF-8":                 "action=shorturl&url=example.com&title=%ff",
	} {
		assert.Regexp(t, cause, a.get(400, query))
	}
	for cause, query := range map[string]string{
		"key is wrong":    "action=version&signature=wrong",
		"Send an API key": "action=version&signature=",
		"time-limited":    "action=version&timestamp=1900000000&signature=0123456789abcdef",
		"no username":     "action=version&signature=&username=ann&password=secret",
		"stats:read":      "action=url-stats&shorturl=taken&signature=links:read",
		"links:read":      "action=db-stats&signature=stats:read",
	} {
		assert.Contains(t, a.get(403, query), cause)
	}
}

func TestOnlyARequestWithoutTheAPIsParametersIsAVisit(t *testing.T) {
	t.Parallel()
	for _, query := range []string{"action=", "a=1&signature=key", "a=%zz;Signature=key", "username=ann", "%73ignature=key"} {
		assert.True(t, yourls.IsCall(request(http.MethodGet, query, "", "")), query)
		assert.True(t, yourls.IsCall(request(http.MethodPost, "", formType, query)), query)
	}
	visit := request(http.MethodPost, "utm_source=action&reaction=1", formType, "password=action")
	assert.False(t, yourls.IsCall(visit))
	body, err := io.ReadAll(visit.Body)
	require.NoError(t, err)
	assert.Equal(t, "password=action", string(body))
}

func TestACallIsRecognisedInAnyFolder(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]bool{
		"/yourls-api.php": true, "//YOURLS-API.php/": true, "/yourls/yourls-api.php": true, "/a/b/yourls-api.php&signature=key": true,
		"/yourls": false, "/about-yourls-api.php": false, "": false,
	} {
		assert.Equal(t, want, yourls.Has(path), path)
	}
}
