package redirect_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link"
	"hopline/internal/web/redirect"
)

func TestTheBlockedPageNamesItsSourceAndNothingOfTheLink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for code, c := range map[string]struct {
		block link.Block
		want  string
	}{
		"list":     {link.Block{Source: link.SourceList, Key: "<b>feed"}, "block list “&lt;b&gt;feed”"},
		"takedown": {link.Block{Source: link.SourceAdmin, Key: "private"}, "blocked by the administrator"},
		"browsing": {link.Block{Source: link.SourceSafeBrowsing}, "Google Safe Browsing suspects"},
		"risk":     {link.Block{Source: link.SourceWebRisk}, "Advisory provided by Google"},
	} {
		c.block.Reason = "private"
		s.create(code, link.Input{Settings: link.Settings{FallbackURL: fallback}})
		s.edit(code, link.Edit{Settings: link.Settings{Disabled: true}})
		s.block(code, c.block)

		w := s.get("/" + code)
		assert.Equal(t, http.StatusForbidden, w.Code)
		assert.Empty(t, w.Header().Get("Location"))
		assert.Contains(t, w.Body.String(), c.want)
		assert.Contains(t, w.Body.String(), "appeal")
		assert.NotContains(t, w.Body.String(), "example.")
		assert.NotContains(t, w.Body.String(), "private")
	}
	assert.Empty(t, s.recorded())
}

func TestTheBlockedPageLinksToTheContact(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("bad", link.Input{})
	s.block("bad", link.Block{Source: link.SourceAdmin})
	for contact, href := range map[string]string{
		"abuse@example.com":          "mailto:abuse@example.com",
		"https://example.com/appeal": "https://example.com/appeal",
	} {
		s.opts.Contact = contact
		w := httptest.NewRecorder()
		redirect.New(s.opts).ServeHTTP(w, request(http.MethodGet, "/bad"))
		assert.Contains(t, w.Body.String(), `<a href="`+href+`">`+contact+"</a>")
	}
}
