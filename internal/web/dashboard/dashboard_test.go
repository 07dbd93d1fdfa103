package dashboard

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var script = strings.Repeat("console.log(1);", 100)

func builtApp(t *testing.T, basePath string) *Handler {
	t.Parallel()
	h, err := newHandler(fstest.MapFS{
		"built/README.md":              {Data: []byte("placeholder")},
		"built/app/.sources":           {Data: []byte("digest")},
		"built/app/index.html":         {Data: []byte(`<base href="/app/"><p>The app`)},
		"built/app/theme.js":           {Data: []byte("1")},
		"built/app/assets/main-1a2.js": {Data: []byte(script)},
	}, basePath)
	require.NoError(t, err)
	return h
}

func ask(h *Handler, method, target string, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	h.ServeHTTP(w, r)
	return w
}

func TestEveryPagePathGivesThePageWithItsBase(t *testing.T) {
	h := builtApp(t, "/a&b c")
	for _, path := range []string{"", "links/abc.def/edit", "index.html", "../README.md", ".sources"} {
		got := ask(h, http.MethodGet, "/a&b%20c/app/"+path)
		assert.Equal(t, http.StatusOK, got.Code, path)
		assert.Equal(t, `<base href="/a&amp;b%20c/app/"><p>The app`, got.Body.String(), path)
		assert.Equal(t, "no-cache", got.Header().Get("Cache-Control"))
		assert.Contains(t, got.Header().Get("Content-Type"), "text/html")
	}
	assert.Equal(t, "/a&b%20c/app/?q=1", ask(h, http.MethodGet, "/a&b%20c/app?q=1").Header().Get("Location"))
}

func TestAHashedFileIsKeptForEverAndGzippedForWhoeverTakesThat(t *testing.T) {
	h := builtApp(t, "")
	for accepted, gzipped := range map[string]bool{"": false, "br": false, "gzip;q=0": false, "br, GZIP;q=0.5": true, "gzip, deflate": true} {
		got := ask(h, http.MethodGet, "/app/assets/main-1a2.js", "Accept-Encoding", accepted)
		assert.Contains(t, got.Header().Get("Cache-Control"), "immutable")
		assert.Contains(t, got.Header().Get("Content-Type"), "javascript")
		assert.Equal(t, "Accept-Encoding", got.Header().Get("Vary"))
		require.Equal(t, gzipped, got.Header().Get("Content-Encoding") == "gzip", accepted)
		var body io.Reader = got.Body
		if gzipped {
			var err error
			body, err = gzip.NewReader(body)
			require.NoError(t, err)
		}
		text, err := io.ReadAll(body)
		require.NoError(t, err)
		assert.Equal(t, script, string(text))
	}
}

func TestAFileWithAFixedNameIsCheckedEachTime(t *testing.T) {
	h := builtApp(t, "")
	first := ask(h, http.MethodGet, "/app/theme.js", "Accept-Encoding", "gzip")
	assert.Equal(t, "1", first.Body.String())
	assert.Equal(t, "no-cache", first.Header().Get("Cache-Control"))
	assert.Equal(t, http.StatusNotModified, ask(h, http.MethodGet, "/app/theme.js", "If-None-Match", first.Header().Get("ETag")).Code)
	assert.Equal(t, http.StatusOK, ask(h, http.MethodGet, "/app/", "If-None-Match", first.Header().Get("ETag")).Code)
}

func TestEveryAnswerHasThePolicyAndNoRefusalIsKept(t *testing.T) {
	h := builtApp(t, "")
	for request, status := range map[string]int{
		"GET /app/": 200, "HEAD /app/": 200, "GET /app": 302, "GET /app/assets/old.js": 404, "GET /app/assets/": 404, "POST /app/": 405,
	} {
		method, path, _ := strings.Cut(request, " ")
		got := ask(h, method, path)
		assert.Equal(t, status, got.Code, request)
		assert.Contains(t, got.Header().Get("Content-Security-Policy"), "default-src 'self';")
		assert.Contains(t, got.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'")
		assert.NotContains(t, got.Header().Get("Content-Security-Policy"), "unsafe")
		assert.Equal(t, "nosniff", got.Header().Get("X-Content-Type-Options"))
		assert.Equal(t, "same-origin", got.Header().Get("Referrer-Policy"))
		assert.Equal(t, status != http.StatusOK, got.Header().Get("Cache-Control") == "private, no-store", request)
	}
}

func TestWithoutABuildThePageSaysHowToMakeOne(t *testing.T) {
	t.Parallel()
	page, err := embedded.ReadFile("unbuilt/index.html")
	require.NoError(t, err)
	h, err := newHandler(fstest.MapFS{"built/README.md": {}, "unbuilt/index.html": {Data: page}}, "")
	require.NoError(t, err)
	assert.Contains(t, ask(h, http.MethodGet, "/app/sign-in").Body.String(), "make run")
}

func TestAPageWithNoBaseIsRefused(t *testing.T) {
	t.Parallel()
	_, err := newHandler(fstest.MapFS{"built/app/index.html": {Data: []byte("<p>")}}, "")
	assert.ErrorContains(t, err, `lacks <base href="/app/">`)
}

func TestTheEmbeddedPageFindsItsFilesUnderABasePath(t *testing.T) {
	t.Parallel()
	h, err := New("/shorts")
	require.NoError(t, err)
	page := ask(h, http.MethodGet, "/shorts/app/").Body.String()
	named := regexp.MustCompile(`(?:src|href)="(?:\./)?([^"]+\.(?:js|css))"`).FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, named)
	for _, match := range named {
		assert.Contains(t, h.files, match[1])
	}
}
