package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
)

func TestProxiesAreTrustedByNameAndLoopbackByDefault(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	in.now = testenv.NewClock(time.Now()).Now // A held client regains guesses as time passes.
	for _, c := range []struct {
		setting, hop string
		toldApart    bool
	}{
		{"", "", true},
		{"", ", 10.1.2.3", false},
		{"none", "", false},
		{"10.0.0.0/8", "", false},
		{"private", ", 10.1.2.3, fd00::1", true},
		{"private", ", 172.68.1.1", false},
		{"cloudflare", ", 172.68.1.1", true},
		{"cloudflare,10.1.2.3", ", 2606:4700::1, 10.1.2.3", true},
	} {
		in.environ = []string{"HOPLINE_TRUSTED_PROXIES=" + c.setting}
		s := in.server(noWorker, "--not-found-rate=1")
		for guesses := 0; s.from("203.0.113.7"+c.hop).get("/guess").status != http.StatusTooManyRequests; guesses++ {
			require.Less(t, guesses, 100)
		}
		assert.Equal(t, c.toldApart, s.from("203.0.113.8"+c.hop).get("/guess").status == http.StatusNotFound, "%+v", c)
		require.NoError(t, s.stop())
	}
}

// doctor returns what the command prints.
func (in *installation) doctor() string {
	out, _ := in.command("doctor") // Its other findings, such as a full disk, depend on the machine.
	return out
}

func TestDoctorTellsOfAProxyThatAnyServerDidNotTrust(t *testing.T) {
	t.Parallel()
	const finding = "forwarded headers"
	for name, c := range map[string]struct{ setting, header, value string }{
		"the peer":                {"192.0.2.1", "X-Forwarded-For", "203.0.113.7"},
		"behind a trusted one":    {"127.0.0.1", "X-Forwarded-For", "203.0.113.7, 10.1.2.3"},
		"without X-Forwarded-For": {"127.0.0.1", "X-Real-IP", "203.0.113.7"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in, clock := migrated(t), testenv.NewClock(time.Now())
			in.now = clock.Now
			s := in.server(noWorker, "--trusted-proxies="+c.setting)
			s.get("/guess")
			assert.NotContains(t, in.doctor(), finding)
			assert.Nil(t, ask[*time.Time](s.client, `{ it: untrustedProxySeenAt }`, nil))

			s.get("/guess", c.header, c.value)
			testenv.Eventually(t, "doctor tells of the proxy", func() bool { return strings.Contains(in.doctor(), finding) })
			assert.WithinDuration(t, clock.Now(), ask[time.Time](s.client, `{ it: untrustedProxySeenAt }`, nil), time.Second)
			assert.NotRegexp(t, `203\.0\.113|10\.1\.2\.3`, in.doctor()+s.out.String())

			require.NoError(t, s.stop())
			clock.Advance(25 * time.Hour)
			assert.NotContains(t, in.doctor(), finding)
		})
	}
}

func TestWhatMustNotBeStoredIsAlsoPrivate(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker)
	capped := s.mustCreate(vars{"url": "https://example.com/", "maxClicks": 1})
	for name, got := range map[string]page{
		"a capped link":  s.get("/" + capped.Code),
		"a page":         s.get("/unknown"),
		"health":         s.get("/healthz"),
		"GraphQL":        s.graphql(`{ __typename }`, nil),
		"REST":           s.rest(http.MethodGet, "/api/v1/links", nil),
		"an export":      s.rest(http.MethodGet, "/api/v1/exports/links", nil),
		"the dashboard":  s.request(http.MethodPost, "/app/", nil),
		"a proxy's call": newClient(t, "http://"+s.OpsAddr(), "").get("/-/tls/ask?domain=" + brand),
	} {
		assert.Equal(t, "private, no-store", got.header.Get("Cache-Control"), name)
	}
}

func TestACDNMayKeepARedirectOnlyOnTheHostThatAPurgeNames(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker, "--cdn-max-age=10m", "--base-url=https://hop.example")
	s.vouchFor(brand)
	s.mustCreate(vars{"url": "https://example.com/", "alias": "sale"})
	s.mustCreate(vars{"url": "https://example.com/", "alias": "sale", "domain": brand})
	for host, shared := range map[string]bool{
		"hop.example": true, "www.hop.example": false, "hop.example.": false, "hop.example:8443": false,
		brand: true, brand + ".": false, brand + ":8443": false, strings.ToUpper(brand): false,
	} {
		got := s.at(host).get("/sale")
		require.Equal(t, http.StatusFound, got.status, host)
		assert.Equal(t, shared, strings.Contains(got.header.Get("Cache-Control"), "s-maxage"), host)
	}
}
