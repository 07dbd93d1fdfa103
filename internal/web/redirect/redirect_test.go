package redirect_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/dev/testenv"
	"hopline/internal/link"
)

func TestARedirectIsTwoHeadersAndOneClick(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const odd = "https://example.org/a//b/../c%2Fd?z=1&a=%7e+x&a#Top"
	s.create("first", link.Input{Settings: link.Settings{URL: odd}})
	s.edit("first", link.Edit{Alias: link.Set("second")})
	r := request(http.MethodGet, "/second?fbclid=1", "Referer", "https://example.com/post", "X-Forwarded-For", "203.0.113.7")
	r.RemoteAddr = "10.0.0.2:4000"

	w := s.serve(r)

	assert.Equal(t, http.StatusFound, w.Code)
	assert.Equal(t, http.Header{"Location": {odd}, "Cache-Control": {"private, max-age=0"}}, w.Header())
	assert.Empty(t, w.Body.String())
	assert.Equal(t, []click.Visit{{
		Time: s.clock.Now(), Link: link.Key("", "first"), Workspace: "main", Code: "second",
		Client: netip.MustParseAddr("203.0.113.7"), UserAgent: browser, Referer: "https://example.com/post", Bare: true,
		Query: "fbclid=1", Destination: odd,
	}}, s.recorded())
}

func TestAliasesAreReachedAsPeopleVisitThem(t *testing.T) {
	t.Parallel()
	var cases struct {
		Accepted []string
		Visits   []struct {
			Path   string
			Status int
		}
	}
	data, err := os.ReadFile("../../link/shortcode/testdata/aliases.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &cases))
	require.NotEmpty(t, cases.Visits)
	s := newSite(t)
	s.create("docs", link.Input{})

	for _, visit := range cases.Visits {
		assert.Equal(t, visit.Status, s.get(visit.Path).Code, visit.Path)
	}
	for _, alias := range cases.Accepted {
		s.create(alias, link.Input{})
		assert.Equal(t, http.StatusFound, s.get((&url.URL{Path: "/" + alias}).EscapedPath()).Code, alias)
	}
	assert.Equal(t, http.StatusFound, s.get("/cafe%CC%81").Code, "decomposed")
	for _, path := range []string{"/", "//docs", "/x/../docs", "/docs%00", "/%FF", "/admin"} {
		assert.Equal(t, http.StatusNotFound, s.get(path).Code, path)
	}
}

func TestCodesAreServedOnlyUnderTheBasePath(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.BasePath = "/shorts"
	s.create("docs", link.Input{})

	assert.Equal(t, http.StatusFound, s.get("/shorts/docs").Code)
	for _, path := range []string{"/docs", "/shortsdocs", "/shorts", "/shorts/"} {
		assert.Equal(t, http.StatusNotFound, s.get(path).Code, path)
	}
}

func TestOnlyPermanentRedirectsAreCachedAndNeverPastExpiry(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for i, c := range []struct {
		status int
		left   time.Duration
		maxAge int
	}{
		{302, 0, 0}, {307, 0, 0}, {302, time.Hour, 0},
		{301, 0, 90}, {308, 0, 90}, {301, time.Hour, 90},
		{301, 30900 * time.Millisecond, 30}, {308, 500 * time.Millisecond, 0},
	} {
		code, input := "c"+strconv.Itoa(i), link.Input{Settings: link.Settings{Redirect: c.status}}
		if c.left > 0 {
			input.ExpiresAt = s.clock.Now().Add(c.left)
		}
		s.create(code, input)

		w := s.get("/" + code)
		assert.Equal(t, c.status, w.Code)
		assert.Equal(t, fmt.Sprintf("private, max-age=%d", c.maxAge), w.Header().Get("Cache-Control"), "%+v", c)
	}
}

func TestTheAnswerFollowsTheLinkThroughItsLife(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	start := s.clock.Now().Add(time.Minute)
	answers := func(status int, when string) {
		t.Helper()
		w := s.get("/docs")
		assert.Equal(t, status, w.Code, when)
		assert.Equal(t, status == http.StatusFound, w.Header().Get("Location") != "", when)
		assert.NotContains(t, w.Body.String(), "example.org", when)
	}

	answers(http.StatusNotFound, "unknown")
	s.create("docs", link.Input{Settings: link.Settings{StartsAt: start, ExpiresAt: start.Add(time.Minute)}})
	answers(http.StatusNotFound, "not started")
	s.edit("docs", link.Edit{Settings: link.Settings{Disabled: true}})
	answers(http.StatusGone, "disabled and not started")
	s.edit("docs", link.Edit{Blanks: link.Zero("disabled")})
	s.clock.Advance(time.Minute)
	answers(http.StatusFound, "at its start")
	s.clock.Advance(time.Minute)
	answers(http.StatusGone, "at its expiry")
	s.edit("docs", link.Edit{Blanks: link.Null("expiresAt")})
	s.block("docs", link.Block{Source: link.SourceAdmin})
	answers(http.StatusForbidden, "blocked")
	require.NoError(t, s.store.Delete(t.Context(), owner, link.Key("", "docs"), nil))
	answers(http.StatusGone, "blocked and deleted")

	assert.Len(t, s.recorded(), 1)
}

var prefetches = [][]string{
	{"Sec-Purpose", "prefetch"}, {"Sec-Purpose", "prefetch;prerender"}, {"Purpose", "Prefetch"},
	{"X-Purpose", "preview"}, {"X-Moz", "prefetch"},
}

func TestAPrefetchIsRedirectedButNotCounted(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("docs", link.Input{})

	assert.Equal(t, destination, s.do(http.MethodHead, "/docs").Header().Get("Location"))
	for _, header := range prefetches {
		assert.Equal(t, destination, s.get("/docs", header...).Header().Get("Location"), header)
	}
	assert.Empty(t, s.recorded())

	for _, bot := range []string{"", chatApp} {
		assert.Equal(t, destination, s.get("/docs", "User-Agent", bot).Header().Get("Location"))
	}
	assert.Len(t, s.recorded(), 2, "bots are counted, and told apart later")
}

func TestOnly307And308RedirectOtherMethods(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for stored, answer := range map[int]int{301: 405, 302: 405, 307: 307, 308: 308} {
		code := strconv.Itoa(stored)
		s.create(code, link.Input{Settings: link.Settings{Redirect: stored}})
		for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodOptions} {
			w := s.do(method, "/"+code)
			assert.Equal(t, answer, w.Code, "%s on a %d", method, stored)
			if answer == http.StatusMethodNotAllowed {
				assert.Equal(t, "GET, HEAD", w.Header().Get("Allow"))
			}
		}
	}
	assert.Len(t, s.recorded(), 4, "the POSTs and PUTs that were redirected")
}

func TestWithMongoDBDownOnlyCachedUncappedLinksRedirect(t *testing.T) {
	t.Parallel()
	proxy := testenv.Proxy(t, newDatabase(t))
	s := siteOn(t, proxy.URL)
	s.create("cached", link.Input{})
	s.create("cold", link.Input{})
	s.create("capped", link.Input{Settings: link.Settings{MaxClicks: 10}})
	s.do(http.MethodHead, "/cached")
	s.do(http.MethodHead, "/capped")

	proxy.Freeze()
	assert.Equal(t, http.StatusFound, s.get("/cached").Code)
	for _, path := range []string{"/cold", "/unknown", "/capped"} {
		w := s.get(path)
		assertPage(t, w, http.StatusServiceUnavailable)
		assert.Equal(t, "5", w.Header().Get("Retry-After"))
	}
	assert.Len(t, s.recorded(), 1)

	proxy.Restore()
	testenv.Eventually(t, "the cold link redirects", func() bool { return s.get("/cold").Code == http.StatusFound })
}

// headerSink is a response that costs nothing itself.
type headerSink struct {
	http.ResponseWriter
	header http.Header
	status int
}

func (w *headerSink) Header() http.Header    { return w.header }
func (w *headerSink) WriteHeader(status int) { w.status = status }

func hotRedirect(t testing.TB) (serve func(), w *headerSink) {
	s := newSite(t)
	s.create("docs", link.Input{})
	s.opts.Record, s.opts.Now, s.opts.NotFoundRate = func(click.Visit) {}, time.Now, 600
	handler, r := s.handler(), request(http.MethodGet, "/docs", "Referer", "https://example.com/")
	handler.ServeHTTP(httptest.NewRecorder(), r)
	w = &headerSink{header: http.Header{}}
	return func() { handler.ServeHTTP(w, r) }, w
}

// Not parallel: allocations are counted for the whole process.
func TestARedirectFromMemoryAllocatesNothing(t *testing.T) {
	serve, w := hotRedirect(t)
	assert.Zero(t, testing.AllocsPerRun(10_000, serve))
	assert.Equal(t, http.StatusFound, w.status)
}

func BenchmarkRedirectFromMemory(b *testing.B) {
	serve, _ := hotRedirect(b)
	b.ReportAllocs()
	for b.Loop() {
		serve()
	}
}

func TestEveryLinkOfASuspendedWorkspaceIsBlocked(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	suspended := owner.Workspace
	s.opts.Suspended = func(workspace auth.WorkspaceID) bool { return workspace == suspended }
	s.create("plain", link.Input{})
	s.create("once", link.Input{Settings: link.Settings{MaxClicks: 1}})
	s.create("disabled", link.Input{})
	s.edit("disabled", link.Edit{Settings: link.Settings{Disabled: true}})
	s.create("deleted", link.Input{})
	require.NoError(t, s.store.Delete(t.Context(), owner, link.Key("", "deleted"), nil))

	for _, path := range []string{"/plain", "/once", "/disabled"} {
		assertPage(t, s.get(path), http.StatusForbidden)
	}
	assertPage(t, s.get("/deleted"), http.StatusGone)
	assert.Empty(t, s.recorded())

	suspended = "another"
	assert.Equal(t, http.StatusFound, s.get("/plain").Code)
	assert.Equal(t, http.StatusFound, s.get("/once").Code, "its click was not spent")
}
