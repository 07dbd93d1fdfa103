package redirect_test

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// assertPage checks what holds for every page: it gives no destination away, is neither kept nor
// indexed, and has a policy that admits its own style and nothing else.
func assertPage(t *testing.T, w *httptest.ResponseRecorder, status int) {
	t.Helper()
	body, header := w.Body.String(), w.Header()
	assert.Equal(t, status, w.Code)
	assert.Empty(t, header.Get("Location"))
	assert.NotContains(t, body, "://")
	assert.Equal(t, "private, no-store", header.Get("Cache-Control"))
	assert.Contains(t, header.Get("X-Robots-Tag"), "noindex")
	assert.Equal(t, "text/html; charset=utf-8", header.Get("Content-Type"))
	assert.Equal(t, strconv.Itoa(len(body)), header.Get("Content-Length"))

	_, style, _ := strings.Cut(body, "<style>")
	style, _, _ = strings.Cut(style, "</style>")
	hash := sha256.Sum256([]byte(style))
	assert.Contains(t, header.Get("Content-Security-Policy"), "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"';")
}

func TestTheNotFoundPageEchoesNothingAndHasNoBodyForHead(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	get, head := s.get("/%3Cb%3Emine"), s.do(http.MethodHead, "/other")

	assertPage(t, get, http.StatusNotFound)
	assert.NotContains(t, get.Body.String(), "mine")
	assert.Equal(t, get.Header(), head.Header())
	assert.Empty(t, head.Body.String())
}
