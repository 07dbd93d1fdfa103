package redirect_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link"
	"hopline/internal/link/routing"
)

const markup = `"><script>alert(1)</script>`

// assertShownAsText checks a page that was given markup to show.
func assertShownAsText(t *testing.T, w *httptest.ResponseRecorder) {
	t.Helper()
	assert.Equal(t, http.StatusOK, w.Code)
	assert.Contains(t, w.Body.String(), "&lt;script&gt;alert(1)")
	assert.NotContains(t, w.Body.String(), "<script")
	assert.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'")
	assert.NotContains(t, w.Header().Get("Content-Security-Policy"), "script-src")
}

func TestThePreviewShowsThisVisitorsDestinationAndCountsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("shop/sale", link.Input{
		Settings: link.Settings{
			URL: destination + "?q=" + markup,
			Extras: link.Extras{
				Routes: routing.Routes{Rules: []routing.Rule{
					{From: s.clock.Now().Add(time.Hour), URL: "https://example.org/launch"},
				}},
			},
		},
	})

	w := s.get("/shop/sale+")
	assertShownAsText(t, w)
	for _, part := range []string{destination, `href="/shop/sale"`, `src="/qr/shop/sale?format=svg"`, `href="/-/report?link=shop%2Fsale"`, "sent elsewhere"} {
		assert.Contains(t, w.Body.String(), part)
	}
	assert.NotContains(t, w.Body.String(), "launch")
	assert.Empty(t, s.recorded())
}

func TestThePreviewOfAnInactiveLinkFollowsItsStatus(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("soon", link.Input{Settings: link.Settings{StartsAt: s.clock.Now().Add(time.Hour)}})
	s.create("off", link.Input{})
	s.create("moved", link.Input{Settings: link.Settings{FallbackURL: fallback}})
	s.create("bad", link.Input{})
	s.edit("off", link.Edit{Settings: link.Settings{Disabled: true}})
	s.edit("moved", link.Edit{Settings: link.Settings{Disabled: true}})
	s.block("bad", link.Block{Source: link.SourceAdmin, Reason: "Phishing"})

	for path, status := range map[string]int{"/unknown+": 404, "/+": 404, "/soon+": 404, "/off+": 410, "/bad+": 403} {
		assertPage(t, s.get(path), status)
	}
	assert.Contains(t, s.get("/moved+").Body.String(), fallback)
	assert.NotContains(t, s.get("/moved+").Body.String(), destination)
}

func TestOnlyPreviewCrawlersGetTheCard(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("news", link.Input{Settings: link.Settings{Extras: link.Extras{Card: link.Card{Title: markup, Description: markup, ImageURL: "https://example.org/card.png"}}}})
	s.create("plain", link.Input{})

	for _, crawler := range []string{chatApp, "Twitterbot/1.0", "facebookexternalhit/1.1", "Slackbot-LinkExpanding 1.0"} {
		w := s.get("/news", "User-Agent", crawler)
		assertShownAsText(t, w)
		assert.Contains(t, w.Body.String(), `<meta property="og:image" content="https://example.org/card.png">`)
		assert.Contains(t, w.Body.String(), `<meta property="og:url" content="https://hop.example.com/news">`)
		assert.Equal(t, http.StatusFound, s.get("/plain", "User-Agent", crawler).Code)
	}
	for _, other := range []string{browser, "Googlebot/2.1", "curl/8.5.0"} {
		assertSent(t, s.get("/news", "User-Agent", other), http.StatusFound, destination)
	}
}
