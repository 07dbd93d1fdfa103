package redirect_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
	"hopline/internal/link/routing"
)

const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"

// from gives a request the visitor's address.
func from(address string, r *http.Request) *http.Request {
	r.RemoteAddr = address + ":1234"
	return r
}

func TestRulesSeeTheRequestAndAreNeverCached(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.SharedMaxAge = time.Hour
	s.create("go", link.Input{
		Settings: link.Settings{
			Redirect: http.StatusMovedPermanently,
			Extras: link.Extras{
				Routes: routing.Routes{
					Rules: []routing.Rule{
						{Countries: []string{"GB"}, URL: "https://example.org/country"},
						{Devices: []string{"mobile"}, OperatingSystems: []string{"iOS"}, URL: "https://example.org/phone"},
						{Languages: []string{"pt"}, URL: "https://example.org/language"},
						{Parameters: []routing.Parameter{{Name: "via", Value: "mail"}}, URL: "https://example.org/query"},
						{From: s.clock.Now().Add(time.Minute), URL: "https://example.org/later"},
					},
				},
			},
		},
	})

	for to, w := range map[string]*httptest.ResponseRecorder{
		destination:                    s.get("/go"),
		"https://example.org/country":  s.serve(from("198.51.100.7", request(http.MethodGet, "/go"))),
		"https://example.org/phone":    s.get("/go", "User-Agent", iPhone),
		"https://example.org/language": s.get("/go", "Accept-Language", "pt-BR,en;q=0.5"),
		"https://example.org/query":    s.get("/go?via=mail"),
	} {
		assertSent(t, w, http.StatusMovedPermanently, to)
	}
	s.clock.Advance(time.Minute)
	assertSent(t, s.get("/go"), http.StatusMovedPermanently, "https://example.org/later")
}

func TestAVisitorKeepsAVariantAndTheClickNamesIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("ab", link.Input{
		Settings: link.Settings{
			MaxClicks: 1000,
			Extras: link.Extras{
				Routes: routing.Routes{
					Variants: []routing.Variant{
						{ID: "a", URL: "https://example.org/a", Weight: 1}, {ID: "b", URL: "https://example.org/b", Weight: 1},
					},
				},
			},
		},
	})

	seen := map[string]bool{}
	for i := range 20 {
		visit := from(fmt.Sprintf("203.0.%d.9", i), request(http.MethodGet, "/ab"))
		to := s.serve(visit).Header().Get("Location")
		assertSent(t, s.serve(visit), http.StatusFound, to)
		assert.Equal(t, "https://example.org/"+s.recorded()[2*i].Variant, to)
		seen[to] = true
	}
	assert.Len(t, seen, 2)
}

func TestTheQueryIsForwardedWithoutTheScanMarkerAlsoThroughAPage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("go", link.Input{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{ForwardQuery: true, UTM: routing.UTM{Source: "poster"}}}}})
	s.create("plain", link.Input{})
	const want = destination + "?utm_source=poster&a=1"

	assert.Equal(t, want, s.get("/go?qr=1&a=1").Header().Get("Location"))
	assert.Equal(t, destination, s.get("/plain?qr=1").Header().Get("Location"))
	s.caution("go", true)
	assert.Contains(t, s.get("/go?qr=1&a=1").Body.String(), `action="?qr=1&amp;a=1&amp;hopline-continue"`)
	assertSent(t, s.do(http.MethodPost, "/go?qr=1&a=1&hopline-continue"), http.StatusSeeOther, want)
	s.get("/plain?a=1")

	var scans []bool
	for _, visit := range s.recorded() {
		scans = append(scans, routing.IsScan(visit.Query))
	}
	assert.Equal(t, []bool{true, true, true, false}, scans)
}

func TestAnAppSchemeGetsAPageWithTheWebFallback(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("shop", link.Input{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{DeepLinks: routing.DeepLinks{IOS: "shop://item/7"}}}}})

	w := s.get("/shop", "User-Agent", iPhone)
	require.Equal(t, http.StatusOK, w.Code)
	assert.Equal(t, "private, no-store", w.Header().Get("Cache-Control"))
	assert.Contains(t, w.Body.String(), `href="shop://item/7"`)
	assert.Contains(t, w.Body.String(), `href="`+destination+`"`)
	assert.Len(t, s.recorded(), 1)

	_, script, _ := strings.Cut(w.Body.String(), "<script>")
	script, _, _ = strings.Cut(script, "</script>")
	hash := sha256.Sum256([]byte(script))
	assert.Contains(t, w.Header().Get("Content-Security-Policy"), "script-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"';")
	assertSent(t, s.get("/shop"), http.StatusFound, destination)
}

func TestACDNMayKeepOnlyTheExactAddressOfAPlainLink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.SharedMaxAge = 10 * time.Minute
	s.create("plain", link.Input{})
	s.create("moved", link.Input{Settings: link.Settings{Redirect: http.StatusMovedPermanently}})
	s.create("ending", link.Input{Settings: link.Settings{ExpiresAt: s.clock.Now().Add(5 * time.Minute)}})
	s.create("tagged", link.Input{Settings: link.Settings{Extras: link.Extras{Routes: routing.Routes{UTM: routing.UTM{Source: "mail"}}}}})
	s.create("capped", link.Input{Settings: link.Settings{MaxClicks: 5}})

	for path, want := range map[string]string{
		"/plain":      "public, max-age=0, s-maxage=600",
		"/moved":      "public, max-age=90, s-maxage=600",
		"/plain?qr=1": "private, max-age=0",
		"/plain.":     "private, max-age=0",
		"/pl%61in":    "private, max-age=0",
		"/ending":     "private, max-age=0",
		"/tagged":     "private, max-age=0",
		"/capped":     "private, no-store",
	} {
		assert.Equal(t, want, s.get("https://hop.example.com"+path).Header().Get("Cache-Control"), path)
	}
}
