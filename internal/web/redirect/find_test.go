package redirect_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/link"
	"hopline/internal/link/domain"
	"hopline/internal/link/routing"
	"hopline/internal/link/screening"
)

func withRoutes(url string, routes routing.Routes) link.Input {
	return link.Input{Settings: link.Settings{URL: url, Extras: link.Extras{Routes: routes}}}
}

func (s *site) location(path string) string { return s.get(path).Header().Get("Location") }

func TestAnAliasIsReachedAsPeopleTypeAndPasteIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.SharedMaxAge = time.Hour
	var missed []string
	s.opts.Missed = func(_ *domain.Site, code string) { missed = append(missed, code) }
	s.create("promo", link.Input{})
	s.create("Café", link.Input{})
	for code, paths := range map[string][]string{
		"promo": {"/PROMO", "/Promo", "/promo&utm_source=x", "/promo%E2%80%8B", "/promo%E2%80%8E", "/promo%E3%80%82", "/promo%E0%A5%A4", "/promo%E2%80%9D", "/PROMO/).&a"},
		"Café":  {"/caf%C3%A9", "/CAFE%CC%81"},
	} {
		for _, path := range append(paths, paths...) {
			w := s.get("https://hop.example.com" + path)
			require.Equal(t, destination, w.Header().Get("Location"), path)
			assert.Equal(t, "private, max-age=0", w.Header().Get("Cache-Control"), "no purge names %s", path)
			visits := s.recorded()
			assert.Equal(t, code, visits[len(visits)-1].Code)
		}
	}
	assert.Contains(t, s.get("https://hop.example.com/promo").Header().Get("Cache-Control"), "s-maxage")
	assert.Contains(t, s.get("/PROMO+").Body.String(), "https://hop.example.com/promo<")
	assert.Equal(t, s.get("/qr/promo").Header().Get("ETag"), s.get("/qr/PROMO").Header().Get("ETag"))

	for _, path := range []string{"/Nope%E3%80%82", "/promo/x&a=1", "/promo/x%20y", "https://" + branded + "/PROMO"} {
		assert.Equal(t, http.StatusNotFound, s.get(path).Code, path)
	}
	assert.Equal(t, []string{"Nope", "promo/x", "PROMO"}, missed)

	s.block("promo", link.Block{Source: link.SourceAdmin, Key: "case"})
	assert.Equal(t, http.StatusForbidden, s.get("/PROMO").Code)
}

func TestParametersAttachedWithAnAmpersandAreAQuery(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := withRoutes(destination, routing.Routes{
		ForwardQuery: true, Rules: []routing.Rule{{Parameters: []routing.Parameter{{Name: "from"}}, URL: destination + "/ruled"}},
	})
	s.create("promo", in)
	assert.Equal(t, destination+"?utm_source=a%26b/c&x=1", s.location("/promo&utm_source=a%26b/c&qr=1?x=1"))
	assert.Equal(t, "utm_source=a%26b/c&qr=1&x=1", s.recorded()[0].Query)
	assert.Equal(t, destination+"/ruled?from=mail", s.location("/promo&from=mail"))

	in.Password = new("open")
	s.create("vault", in)
	assert.Contains(t, s.get("/vault&a=1?b=2").Body.String(), `action="?b=2&amp;hopline-continue"`)
	assert.Equal(t, destination+"?a=1&b=2", s.serve(attempt("/vault&a=1?b=2&hopline-continue", "open")).Header().Get("Location"))
}

func TestAPathIsForwardedByteForByte(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.BasePath = "/s"
	s.create("docs", withRoutes("https://example.org/manual/?v=2#top", routing.Routes{ForwardPath: true}))
	s.create("docs/faq", link.Input{})
	s.create("docs/old", withRoutes("https://example.net", routing.Routes{ForwardPath: true}))
	for _, rest := range []string{
		"/", "/a/b", "/A/b/", "/a.", "/a).", "/a%2Fb%2f|", "/a%20b", "/%E9", "/%ED%95%A0%E3%80%82", "/c++", "/a+", "/a&b=c", "/a;v=1", "/@x", "/@",
		"/a//b", "/a...b", "/.git", "/100%25", "/faq/more", "/api", strings.Repeat("/deep", 1000),
	} {
		for _, code := range []string{"/s/docs", "/s/DOCS"} {
			assert.Equal(t, "https://example.org/manual"+rest+"?v=2#top", s.location(code+rest))
			visits := s.recorded()
			assert.Equal(t, "docs", visits[len(visits)-1].Code)
		}
	}
	for path, want := range map[string]string{
		"/s/docs": "https://example.org/manual/?v=2#top", "/s/docs).": "https://example.org/manual/?v=2#top",
		"/s/docs/faq": destination, "/s/docs/FAQ/": destination, "/s/docs/old/@x": "https://example.net/@x",
	} {
		assert.Equal(t, want, s.location(path), path)
	}
	for _, rest := range []string{"/../x", "/%2e%2e/x", "/..%2fx", `/..\x`, "/..;/x", "//example.com", "/old/../x"} {
		assert.Equal(t, http.StatusNotFound, s.get("/s/docs"+rest).Code, rest)
	}
	assert.Contains(t, s.get("/s/docs/faq+").Body.String(), "Link preview")
	reported, err := s.store.Resolve(t.Context(), "https://hop.example.com/DOCS/a/b%20c")
	require.NoError(t, err)
	assert.Equal(t, "docs", reported.Code)
}

func TestThePathsOfADeletedLinkAreGoneWithIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.NotFoundRate = 10
	s.create("docs", withRoutes("https://example.org", routing.Routes{ForwardPath: true}))
	s.create("docs/old", withRoutes("https://example.net", routing.Routes{ForwardPath: true}))
	s.create("docs/erased", withRoutes("https://example.net", routing.Routes{ForwardPath: true}))
	for _, code := range []string{"docs/old", "docs/erased"} {
		require.NoError(t, s.store.Delete(t.Context(), owner, link.Key("", code), nil))
	}
	refusals, err := s.store.Erase(t.Context(), owner, []link.ID{link.Key("", "docs/erased")})
	require.NoError(t, errors.Join(append(refusals, err)...))
	for _, path := range []string{"/docs/old", "/docs/old/page", "/DOCS/OLD/page", "/docs/erased/page"} {
		assert.Equal(t, http.StatusGone, s.get(path).Code, path)
	}
	assert.Equal(t, "https://example.org/new/page", s.location("/docs/new/page"))

	for i := range 100 {
		s.get(fmt.Sprint("/docs/old/", i))
	}
	assert.Equal(t, http.StatusTooManyRequests, s.get("/docs/old/more").Code, "each counts as a wrong guess")
}

func TestAForwardedPathGoesThroughEveryCheckAndRoute(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := withRoutes(destination, routing.Routes{
		ForwardPath: true, ForwardQuery: true, UTM: routing.UTM{Source: "s"},
		Rules:    []routing.Rule{{Parameters: []routing.Parameter{{Name: "r"}}, URL: "https://example.org/rule"}},
		Variants: []routing.Variant{{URL: "https://example.org/variant", Weight: 1}, {URL: "https://example.org/paused"}},
	})
	in.Password, in.MaxClicks, in.FallbackURL = new("open"), 2, "https://example.org/over"
	s.create("docs", in)
	_, err := s.store.SetCaution(t.Context(), screening.Selection{ID: link.Key("", "docs")}, true)
	require.NoError(t, err)

	// An action that is only a query keeps the page's path.
	assert.Contains(t, s.get("/docs/a%2Fb").Body.String(), `action="?hopline-continue"`)
	assert.Contains(t, s.do(http.MethodPost, "/docs/a%2Fb?hopline-continue").Body.String(), `name="password"`)
	for _, step := range [][2]string{
		{"?hopline-continue", "https://example.org/variant/a%2Fb?utm_source=s"},
		{"?r=1&hopline-continue", "https://example.org/rule/a%2Fb?utm_source=s&r=1"},
		{"?hopline-continue", in.FallbackURL},
	} {
		assert.Equal(t, step[1], s.serve(attempt("/docs/a%2Fb"+step[0], "open")).Header().Get("Location"))
	}
}

func TestAForwardedPathIsNoWayRoundABlockList(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	list := filepath.Join(t.TempDir(), "pages")
	require.NoError(t, os.WriteFile(list, []byte("https://example.org/u/bad\nhttps://example.org/u/get?id=7\n"), 0o600))
	loader, err := blocklist.NewLoader(s.lists, []string{list}, nil, t.TempDir())
	require.NoError(t, err)
	require.NoError(t, loader.Load(t.Context()))
	require.NoError(t, s.lists.Sync(t.Context()))
	in := withRoutes("https://example.org/u", routing.Routes{ForwardPath: true, ForwardQuery: true})
	in.MaxClicks = 1
	s.create("u", in)

	for _, rest := range []string{"/bad", "/%62ad", "/./bad", "/bad/", "/bad//", "/.%2Fbad", "/bad;x", "/bad?x=1", "/get?id=7"} {
		assert.Equal(t, http.StatusForbidden, s.get("/u"+rest).Code, rest)
	}
	assert.Empty(t, s.recorded())
	assert.Equal(t, "https://example.org/u/get?id=8", s.location("/u/get?id=8"))
}

func TestAContactAddressGetsNothingAdded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	routes := routing.Routes{ForwardPath: true, ForwardQuery: true, UTM: routing.UTM{Source: "s"}}
	for code, url := range map[string]string{"mail": "mailto:a@example.com?subject=Hi", "call": "tel:+15550100", "text": "sms://+15550100"} {
		s.create(code, withRoutes(url, routes))
		assert.Equal(t, url, s.location("/"+code+"/x?bcc=b@example.com"))
	}
	assert.Contains(t, s.get("/mail+").Body.String(), "mailto:a@example.com?subject=Hi")

	s.create("vault", link.Input{Settings: link.Settings{URL: "tel:123"}, Password: new("open")})
	assert.NotContains(t, s.get("/vault").Header().Get("Content-Security-Policy"), "form-action")
	assert.Equal(t, "tel:123", s.serve(attempt("/vault", "open")).Header().Get("Location"))

	s.create("either", withRoutes("tel:123", routing.Routes{DeepLinks: routing.DeepLinks{IOS: "shop://call"}}))
	assert.Contains(t, s.get("/either", "User-Agent", "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) Mobile/15E148").Body.String(), `href="tel:123"`)

	_, err := s.store.SetCaution(t.Context(), screening.Selection{ID: link.Key("", "call")}, true)
	require.NoError(t, err)
	assert.Contains(t, s.get("/call").Body.String(), "with a tel: address")
}
