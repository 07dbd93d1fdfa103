package redirect_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
	"hopline/internal/link/screening"
)

func (s *site) caution(code string, on bool) {
	s.t.Helper()
	_, err := s.store.SetCaution(s.t.Context(), screening.Selection{ID: link.Key("", code)}, on)
	require.NoError(s.t, err)
}

func TestACautionedLinkRedirectsAndCountsOnlyAfterContinue(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("odd", link.Input{})
	s.caution("odd", true)

	w := s.get("/odd")
	assertPage(t, w, http.StatusOK)
	assert.Contains(t, w.Body.String(), "It leads to example.org.")
	assert.Contains(t, w.Body.String(), `action="?hopline-continue"`)
	assert.Contains(t, w.Body.String(), `href="/-/report?link=odd"`)
	assertPage(t, s.get("/odd?hopline-continue"), http.StatusOK)
	assertPage(t, s.do(http.MethodPost, "/odd?hopline-continue", "Sec-Fetch-Site", "cross-site"), http.StatusOK)
	assert.Empty(t, s.recorded())

	assertSent(t, s.do(http.MethodPost, "/odd?hopline-continue", "Sec-Fetch-Site", "same-origin"), http.StatusSeeOther, destination)
	assert.Len(t, s.recorded(), 1)

	s.caution("odd", false)
	assertSent(t, s.do(http.MethodPost, "/odd?hopline-continue"), http.StatusSeeOther, destination)
}

func TestCautionKeepsACappedDestinationSecretAndCoversTheFallback(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("once", link.Input{Settings: link.Settings{MaxClicks: 1, FallbackURL: fallback}})
	s.caution("once", true)

	assert.NotContains(t, s.get("/once").Body.String(), "example.org")
	assertSent(t, s.do(http.MethodPost, "/once?hopline-continue"), http.StatusSeeOther, destination)
	assertPage(t, s.get("/once"), http.StatusOK)
	assertSent(t, s.do(http.MethodPost, "/once?hopline-continue"), http.StatusSeeOther, fallback)
}

func TestCautionLetsAProgramsPostThrough(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("hook", link.Input{Settings: link.Settings{Redirect: http.StatusTemporaryRedirect}})
	s.caution("hook", true)
	assert.Equal(t, http.StatusTemporaryRedirect, s.do(http.MethodPost, "/hook").Code)
}
