package redirect_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hopline/internal/link"
)

const secret = "open sesame"

func attempt(path, password string, headers ...string) *http.Request {
	r := request(http.MethodPost, path, append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
	form := url.Values{"password": {password}}.Encode()
	r.Body, r.ContentLength = io.NopCloser(strings.NewReader(form)), int64(len(form))
	return r
}

func TestOnlyTheRightPasswordRedirectsAndCounts(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("vault", link.Input{Settings: link.Settings{Redirect: http.StatusTemporaryRedirect}, Password: new(secret)})

	form := s.get("/vault")
	assertPage(t, form, http.StatusOK)
	assert.Contains(t, form.Body.String(), `type="password"`)
	assertPage(t, s.serve(attempt("/vault", "wrong")), http.StatusForbidden)
	assertPage(t, s.serve(attempt("/vault", strings.Repeat("x", 20_000))), http.StatusBadRequest)
	assertPage(t, s.serve(attempt("/vault", secret, "Sec-Fetch-Site", "cross-site")), http.StatusOK)
	assertPage(t, s.do(http.MethodPost, "/vault?hopline-continue&password=open+sesame"), http.StatusOK)
	assertPage(t, s.do(http.MethodPut, "/vault"), http.StatusMethodNotAllowed)
	assert.Empty(t, s.recorded())

	// Never the link's 307, which would hand the password to the destination.
	assertSent(t, s.serve(attempt("/vault", secret)), http.StatusSeeOther, destination)
	assert.Len(t, s.recorded(), 1)
}

func TestWrongPasswordsAreLimitedForEachLinkAndClient(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("vault", link.Input{Password: new(secret)})
	s.create("other", link.Input{Password: new(secret)})

	for range 12 {
		assert.Equal(t, http.StatusSeeOther, s.serve(attempt("/vault", secret)).Code, "a right one is free")
	}
	for range 10 {
		assert.Equal(t, http.StatusForbidden, s.serve(attempt("/vault", "wrong")).Code)
	}
	refused := s.serve(attempt("/vault", secret))
	assertPage(t, refused, http.StatusTooManyRequests)
	assert.Equal(t, "900", refused.Header().Get("Retry-After"))
	assert.Equal(t, http.StatusSeeOther, s.serve(attempt("/other", secret)).Code)
	assert.Equal(t, http.StatusSeeOther, s.serve(from("203.0.113.5", attempt("/vault", secret))).Code)

	s.clock.Advance(15 * time.Minute)
	assert.Equal(t, http.StatusSeeOther, s.serve(attempt("/vault", secret)).Code)
}

func TestAPasswordComesAfterCautionAndBeforeTheCap(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("once", link.Input{Settings: link.Settings{MaxClicks: 1}, Password: new(secret)})
	s.caution("once", true)

	assert.Contains(t, s.get("/once").Body.String(), "Take care")
	assert.Contains(t, s.do(http.MethodPost, "/once?hopline-continue").Body.String(), `type="password"`)
	assertPage(t, s.serve(attempt("/once?hopline-continue", "wrong")), http.StatusForbidden)
	assertSent(t, s.serve(attempt("/once?hopline-continue", secret)), http.StatusSeeOther, destination)
	assertPage(t, s.serve(attempt("/once?hopline-continue", secret)), http.StatusGone)
}

func TestAGuardedDestinationLeaksNowhere(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	card := link.Card{Description: "For members"}
	s.create("vault", link.Input{Settings: link.Settings{Title: "secret-page", Extras: link.Extras{Card: card}}, Password: new(secret)})
	s.create("once", link.Input{Settings: link.Settings{MaxClicks: 1, Title: "secret-page", Extras: link.Extras{Card: card}}})

	for _, code := range []string{"vault", "once"} {
		for _, cautioned := range []bool{false, true} {
			s.caution(code, cautioned)
			for _, r := range []*http.Request{
				request(http.MethodHead, "/"+code),
				request(http.MethodGet, "/"+code, "Sec-Purpose", "prefetch"),
				request(http.MethodGet, "/"+code, "User-Agent", chatApp),
				request(http.MethodGet, "/"+code+"+"),
				request(http.MethodGet, "/qr/"+code+"?format=svg"),
			} {
				w := s.serve(r)
				assert.Equal(t, http.StatusOK, w.Code, r.URL)
				assert.NotRegexp(t, `example\.org|secret-page`, fmt.Sprint(w.Header(), w.Body), r.URL)
			}
		}
	}
	assertSent(t, s.do(http.MethodPost, "/once?hopline-continue"), http.StatusSeeOther, destination)
}
