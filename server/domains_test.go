package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/app"
	"hopline/internal/app/config"
	"hopline/internal/link/domain/acmetest"
)

const brand = "go.brand.example"

type claim struct {
	ID        string
	TXTRecord struct{ Name, Value string }
}

func (c *client) addDomain(host string) claim {
	c.t.Helper()
	got := ask[struct {
		Domain claim
		outcome
	}](c, `mutation($host: String!) { it: addDomain(host: $host) { domain { id txtRecord { name value } } `+userErrors+` } }`, vars{"host": host})
	require.Empty(c.t, got.UserErrors)
	return got.Domain
}

// vouchFor adds a domain and marks it verified, as only an admin can. It returns its id.
func (c *client) vouchFor(host string) string {
	c.t.Helper()
	id := c.addDomain(host).ID
	c.must(fmt.Sprintf(`markDomainVerified(id: %q)`, id))
	return id
}

func (c *client) at(host string) *client { return c.with("Host", host) }

func TestTheWorkerVerifiesADomainByItsTXTRecord(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker)
	ops := newClient(t, "http://"+s.OpsAddr(), "")
	owner, squatter := s.owner("owner@example.com"), s.owner("squatter@example.com")
	squatter.addDomain(brand)
	added := owner.addDomain(brand)
	input := vars{"url": "https://example.com/branded", "alias": "sale", "domain": brand}
	assert.Contains(t, owner.create(input).problems(), "input.domain")
	assert.Equal(t, http.StatusNotFound, ops.get("/-/tls/ask?domain="+brand).status)

	in.dns.SetTXT(added.TXTRecord.Name, "unrelated", added.TXTRecord.Value)
	in.worker()
	ops.awaitStatus("/-/tls/ask?domain="+brand, http.StatusOK)

	assert.Contains(t, squatter.create(input).problems(), "input.domain")
	created := owner.mustCreate(input)
	assert.Contains(t, created.ShortURL, "://"+brand)
	assert.Equal(t, created.URL, s.at(brand).location("sale"))
	assert.Equal(t, http.StatusNotFound, s.get("/sale").status)
}

func TestACustomDomainServesItsOwnLinksAndPagesAndNothingElse(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	s := in.server(noWorker, "--base-url=https://example.org/shorts")
	id := s.vouchFor(brand)
	s.mustCreate(vars{"url": "https://example.com/default", "alias": "sale"})
	branded := s.mustCreate(vars{"url": "https://example.com/branded", "alias": "sale", "domain": brand})
	s.mustCreate(vars{"url": "https://example.com/plans", "alias": "plans", "domain": brand, "password": goodPassword})
	assert.Equal(t, "https://"+brand+"/sale", branded.ShortURL)

	// A server that starts later knows the domain before it is ready.
	root := newClient(t, "http://"+in.server(noWorker, "--base-url=https://example.org/shorts").Addr(), adminAPIKey)
	custom := root.at(brand)
	assert.Equal(t, branded.URL, custom.location("sale"))
	assert.Equal(t, branded.URL, root.at("GO.Brand.example.:443").location("sale"))
	assert.Equal(t, "https://example.com/default", root.at("unknown.example").location("shorts/sale"))
	assert.Contains(t, custom.get("/sale+").body, branded.URL)
	assert.Equal(t, branded.ShortURL+"?qr=1", custom.scan("/qr/sale"))
	assert.Equal(t, branded.ShortURL+"?qr=1", root.scan("/shorts/qr/sale?domain="+brand))
	assert.Equal(t, "https://example.org/shorts/sale?qr=1", root.scan("/shorts/qr/sale?domain=example.org"))
	assert.Equal(t, "https://example.com/plans", custom.unlock("plans", goodPassword).header.Get("Location"))
	assert.Equal(t, http.StatusOK, custom.get("/robots.txt").status)
	for _, base := range []string{"", "/shorts"} {
		for _, path := range []string{"/graphql?query={__typename}", "/api/v1/links", "/api/v1/openapi.json", "/app/", "/healthz", "/"} {
			assert.Equal(t, http.StatusNotFound, custom.rest(http.MethodGet, base+path, nil).status, base+path)
		}
	}

	const apple, google = `{"applinks": {}}`, `[{"relation": []}]`
	s.must(fmt.Sprintf(`updateDomain(id: %q, input: {rootUrl: "https://example.com/home", notFoundUrl: "https://example.com/lost",
		appleAppSiteAssociation: %q, assetLinks: %q})`, id, apple, google))
	custom.awaitStatus("/", http.StatusFound)
	assert.Equal(t, "https://example.com/home", custom.location(""))
	assert.Equal(t, "https://example.com/lost", custom.location("unknown"))
	for path, want := range map[string]string{"/.well-known/apple-app-site-association": apple, "/.well-known/assetlinks.json": google} {
		got := custom.get(path)
		assert.Equal(t, want, got.body)
		assert.Contains(t, got.header.Get("Content-Type"), "application/json")
		assert.Equal(t, http.StatusNotFound, root.get(path).status)
	}

	s.must(fmt.Sprintf(`updateDomain(id: "default", input: {rootUrl: "https://example.com/about", assetLinks: %q})`, google))
	root.awaitStatus("/.well-known/assetlinks.json", http.StatusOK)
	assert.Equal(t, "https://example.com/about", root.location("shorts"))

	s.must(fmt.Sprintf(`removeDomain(id: %q)`, id))
	custom.awaitStatus("/sale", http.StatusGone)
	assert.Equal(t, http.StatusGone, custom.get("/shorts/graphql").status)
}

// secureServer starts a server that gets its certificates from a test authority. Each test needs a
// host of its own, because certmagic merges the orders for one name across the whole process.
func (in *installation) secureServer(host string, flags ...string) (*server, *acmetest.Authority) {
	in.t.Helper()
	opts, out := in.options(config.Server, append(flags, "--https-addr=127.0.0.1:0", "--base-url=https://"+host))
	bound, err := app.NewServer(opts)
	require.NoError(in.t, err)
	// The authority needs the ports, which are known only now.
	port := func(addr string) int { return int(netip.MustParseAddrPort(addr).Port()) }
	authority := acmetest.New(in.t, in.dns.Addr, port(bound.Addr()), port(bound.HTTPSAddr()))
	opts.Config.ACME = config.ACME{Directory: authority.Directory, Roots: authority.RootsFile}
	s := &server{bound, newClient(in.t, "http://"+bound.Addr(), adminAPIKey), out, in.background(bound.Run)}
	s.awaitStatus("/readyz", http.StatusOK)
	return s, authority
}

// secure returns a client that reaches host on the server's HTTPS listener.
func (s *server) secure(host string, authority *acmetest.Authority) *client {
	c := newClient(s.t, "https://"+host, adminAPIKey)
	c.transport.TLSClientConfig, c.transport.ForceAttemptHTTP2 = &tls.Config{RootCAs: authority.Issued}, true
	c.transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, s.HTTPSAddr())
	}
	return c
}

func TestHTTPSIsAutomaticForTheBaseURLAndVerifiedDomainsOnly(t *testing.T) {
	t.Parallel()
	const host = "links.hopline.example"
	s, authority := migrated(t).secureServer(host, noWorker, "--hsts=1d")

	api := s.secure(host, authority)
	api.vouchFor(brand)
	api.addDomain("pending.example")
	created := api.mustCreate(vars{"url": "https://example.com/", "alias": "sale", "domain": brand})
	visit := s.secure(brand, authority).get("/sale")
	assert.Equal(t, created.URL, visit.header.Get("Location"))
	assert.Equal(t, "max-age=86400", visit.header.Get("Strict-Transport-Security"))

	for _, name := range []string{"pending.example", "unknown.example"} {
		dialer := tls.Dialer{Config: &tls.Config{ServerName: name, RootCAs: authority.Issued}}
		_, err := dialer.DialContext(t.Context(), "tcp", s.HTTPSAddr())
		assert.ErrorContains(t, err, "remote error", name)
	}
	assert.NotContains(t, s.out.String(), "TLS handshake error")

	assert.Regexp(t, `^https://`+brand+`(:\d+)?/sale\?a=1$`, s.at(brand).get("/sale?a=1").header.Get("Location"))
	assert.NotEqual(t, http.StatusOK, s.at(host).graphql(countLinks, nil).status, "the API is not served in the clear")
	assert.Contains(t, s.metrics(), `hopline_certificate_expiry_timestamp_seconds{host="`+brand+`"`)
}
