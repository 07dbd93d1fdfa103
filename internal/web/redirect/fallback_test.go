package redirect_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
)

const fallback = "https://example.net/instead"

func assertSent(t *testing.T, w *httptest.ResponseRecorder, status int, to string) {
	t.Helper()
	assert.Equal(t, status, w.Code)
	assert.Equal(t, to, w.Header().Get("Location"))
	assert.Equal(t, "private, no-store", w.Header().Get("Cache-Control"))
}

func TestALinkThatHasEndedLeadsToItsFallbackUncounted(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("expired", link.Input{Settings: link.Settings{FallbackURL: fallback, Redirect: http.StatusMovedPermanently, ExpiresAt: s.clock.Now().Add(time.Minute)}})
	s.create("used", link.Input{Settings: link.Settings{FallbackURL: fallback, MaxClicks: 1}})
	s.create("disabled", link.Input{Settings: link.Settings{FallbackURL: fallback}})
	s.create("deleted", link.Input{Settings: link.Settings{FallbackURL: fallback}})
	s.edit("disabled", link.Edit{Settings: link.Settings{Disabled: true}})
	require.NoError(t, s.store.Delete(t.Context(), owner, link.Key("", "deleted"), nil))
	assertSent(t, s.get("/used"), http.StatusFound, destination)
	s.clock.Advance(time.Minute)

	for _, path := range []string{"/expired", "/used", "/disabled"} {
		assertSent(t, s.get(path), http.StatusFound, fallback)
	}
	assertPage(t, s.get("/deleted"), http.StatusGone)
	assert.Len(t, s.recorded(), 1)
}

func TestABrokenLinkFallsBackOnlyIfItsOwnerChoseThat(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for code, chosen := range map[string]bool{"chosen": true, "plain": false} {
		s.create(code, link.Input{Settings: link.Settings{FallbackURL: fallback, FallbackWhenBroken: chosen}})
		_, err := s.store.SetBroken(t.Context(), link.Key("", code), destination, true)
		require.NoError(t, err)
	}

	assertSent(t, s.get("/chosen"), http.StatusFound, fallback)
	assert.Equal(t, destination, s.get("/plain").Header().Get("Location"))
	assert.Len(t, s.recorded(), 2)
}
