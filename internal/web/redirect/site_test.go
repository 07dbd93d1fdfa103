package redirect_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/domain"
)

const onBrand = "https://" + branded

func TestACodeIsADifferentLinkOnEachDomain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.BasePath = "/shorts"
	s.create("sale", link.Input{})
	s.create("home-only", link.Input{})
	s.create("sale", link.Input{Settings: link.Settings{URL: "https://example.org/brand"}, Domain: new(branded), Password: new(secret)})

	assert.Equal(t, destination, s.get("/shorts/sale").Header().Get("Location"))
	assert.Contains(t, s.get(onBrand+"/sale").Body.String(), `href="/-/report?link=go.example.net%2Fsale"`)
	assertSent(t, s.serve(attempt(onBrand+"/sale", secret)), http.StatusSeeOther, "https://example.org/brand")
	assertPage(t, s.get(onBrand+"/home-only"), http.StatusNotFound)
	assert.Equal(t, link.Key(branded, "sale"), s.recorded()[1].Link)
}

func TestTheDefaultDomainDrawsTheQRCodeOfAnother(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.opts.BasePath = "/shorts"
	s.hosts[branded].NotFoundURL = "https://example.org/lost"
	s.create("sale", link.Input{})
	s.create("home-only", link.Input{})
	s.create("sale", link.Input{Domain: new(branded)})

	drawn := s.get("/shorts/qr/sale?domain=" + branded)
	assert.Equal(t, http.StatusOK, drawn.Code)
	assert.Equal(t, s.get(onBrand+"/qr/sale").Body.Bytes(), drawn.Body.Bytes())
	assert.NotEqual(t, s.get("/shorts/qr/sale").Body.Bytes(), drawn.Body.Bytes())
	assertPage(t, s.get("/shorts/qr/home-only?domain="+branded), http.StatusNotFound)
	assertPage(t, s.get("/shorts/qr/sale?domain=unknown.example.org"), http.StatusNotFound)

	s.hosts[branded].Removed = true
	assertPage(t, s.get("/shorts/qr/sale?domain="+branded), http.StatusGone)
}

func TestTheLinksOfALostDomainAreGone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("sale", link.Input{Settings: link.Settings{FallbackURL: fallback}, Domain: new(branded)})

	for _, c := range []struct {
		site   *domain.Site
		status int
	}{
		{&domain.Site{Host: branded, Workspace: owner.Workspace, Removed: true}, http.StatusGone},
		{&domain.Site{Host: branded, Workspace: "another"}, http.StatusGone},
		{nil, http.StatusServiceUnavailable},
	} {
		s.hosts[branded] = c.site
		for _, path := range []string{"/sale", "/sale+", "/qr/sale"} {
			assertPage(t, s.get(onBrand+path), c.status)
		}
	}
}

func TestADomainHasItsOwnRedirectsAndFilesUnlessSuspended(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	suspended := false
	s.opts.BasePath, s.opts.Suspended = "/shorts", func(auth.WorkspaceID) bool { return suspended }
	s.hosts[""].AssetLinks = `[{"relation": []}]`
	s.hosts[branded].Settings = domain.Settings{
		RootURL: "https://example.org/", NotFoundURL: "https://example.org/lost", AppleAppSiteAssociation: `{"applinks": {}}`,
	}

	assertSent(t, s.get(onBrand+"/"), http.StatusFound, "https://example.org/")
	assertSent(t, s.get(onBrand+"/unknown"), http.StatusFound, "https://example.org/lost")
	file := s.get(onBrand + "/.well-known/apple-app-site-association")
	assert.JSONEq(t, `{"applinks": {}}`, file.Body.String())
	assert.Equal(t, "application/json", file.Header().Get("Content-Type"))
	assert.JSONEq(t, `[{"relation": []}]`, s.get("/.well-known/assetlinks.json").Body.String())
	for _, address := range []string{onBrand + "/.well-known/assetlinks.json", onBrand + "/qr/unknown", "/shorts/unknown"} {
		assertPage(t, s.get(address), http.StatusNotFound)
	}
	assert.Empty(t, s.recorded())

	suspended = true
	for _, path := range []string{"/", "/unknown", "/.well-known/apple-app-site-association"} {
		assertPage(t, s.get(onBrand+path), http.StatusNotFound)
	}
}
