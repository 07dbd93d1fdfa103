package redirect_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
	"hopline/internal/web/qr"
)

func TestAQRCodeHoldsTheShortURLWithTheScanMarker(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("poster", link.Input{Settings: link.Settings{StartsAt: s.clock.Now().Add(time.Hour)}})
	s.create("shop/sale", link.Input{Domain: new(branded)})

	for address, text := range map[string]string{
		"/qr/poster":                   "https://hop.example.com/poster?qr=1",
		"/qr/poster?size=200&fg=003":   "https://hop.example.com/poster?qr=1",
		onBrand + "/qr/shop/sale?ec=H": onBrand + "/shop/sale?qr=1",
		"/qr/poster?format=svg":        "https://hop.example.com/poster?qr=1",
	} {
		parsed, err := url.Parse(address)
		require.NoError(t, err)
		style, err := qr.ParseStyle(parsed.Query(), nil)
		require.NoError(t, err)
		want, err := qr.Draw(text, style)
		require.NoError(t, err)

		w := s.get(address)
		assert.Equal(t, want, w.Body.Bytes(), address)
		assert.Equal(t, style.ContentType(), w.Header().Get("Content-Type"))
		assert.Equal(t, "public, max-age=86400", w.Header().Get("Cache-Control"))
		again := s.get(address, "If-None-Match", "W/"+w.Header().Get("ETag"))
		assert.Equal(t, http.StatusNotModified, again.Code)
		assert.Empty(t, again.Body.Bytes())
	}
	assert.Empty(t, s.recorded())
}

func TestAQRCodeIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("bad", link.Input{})
	s.create("good", link.Input{})
	s.block("bad", link.Block{Source: link.SourceAdmin, Reason: "Phishing"})

	assertPage(t, s.get("/qr/unknown"), http.StatusNotFound)
	assertPage(t, s.get("/qr/bad"), http.StatusForbidden)
	assertPage(t, s.do(http.MethodPost, "/qr/good"), http.StatusMethodNotAllowed)
	w := s.get("/qr/good?size=9&fg=eee")
	assertPage(t, w, http.StatusBadRequest)
	assert.Regexp(t, `(?s)size must be.*could not read these colours`, w.Body.String())
}
