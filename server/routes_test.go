package main

import (
	"net/http"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/app"
	"hopline/internal/app/config"
)

func TestEverythingIsServedUnderTheBasePath(t *testing.T) {
	t.Parallel()
	s := migrated(t).server(noWorker, "--base-url=https://example.com/shorts/")
	created := s.mustCreate(vars{"url": "https://example.org/", "alias": "a/b"})
	assert.Equal(t, "https://example.com/shorts/a/b", created.ShortURL)

	public, ops := newClient(t, "http://"+s.Addr(), ""), newClient(t, "http://"+s.OpsAddr(), "")
	for path, status := range map[string]int{
		"/shorts/a/b": 302, "/shorts": 302, "/shorts/": 302, "/shorts/healthz": 200, "/shorts/readyz": 200,
		"/shorts/robots.txt": 200, "/shorts/favicon.ico": 204, "/shorts/graphql": 400,
		"/shorts/api/v1/openapi.json": 200, "/shorts/api/v1/links": 401, "/shorts/api": 404, "/api/v1/openapi.json": 404,
		"/shorts/debug/pprof/": 404, "/shorts/a//b": 404, "/shorts/x/../a/b": 404,
		"/shorts/app": 302, "/shorts/app/": 200, "/shorts/app/links/new": 200, "/shorts/app/assets/gone.js": 404, "/app/": 404,
		"/a/b": 404, "/shortsa/b": 404, "/graphql": 404, "/": 404,
	} {
		assert.Equal(t, status, public.get(path).status, path)
	}
	assert.Equal(t, http.StatusOK, s.rest(http.MethodGet, "/api/v1/links/a%2Fb", nil).status)
	assert.NotEmpty(t, s.location(s.mustCreate(vars{"url": "https://example.org/", "alias": "apiary"}).Code))
	assert.NotEmpty(t, s.location(s.mustCreate(vars{"url": "https://example.org/", "alias": "apple"}).Code))
	assert.Equal(t, "/shorts/app/", s.location(""))
	assert.Contains(t, s.get("/app/links/new").body, `<base href="/shorts/app/">`)
	assert.Contains(t, s.get("/robots.txt").body, "Disallow: /shorts/app/\n")
	assert.Contains(t, s.out.String(), "Dashboard     https://example.com/shorts/app/\n")
	assert.Contains(t, ops.get("/metrics").body, `hopline_http_requests_total{route="dashboard",status="404"} 1`)

	for path, status := range map[string]int{
		"/healthz": 200, "/readyz": 200, "/debug/pprof/heap": 200, "/debug/pprof/cmdline": 404, "/shorts/a/b": 404,
	} {
		assert.Equal(t, status, ops.get(path).status, path)
	}
}

func TestAPortInUseNamesItsSetting(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	taken := in.server(noWorker).Addr()
	for flag, setting := range map[string]string{"--addr": "HOPLINE_ADDR", "--ops-addr": "HOPLINE_OPS_ADDR", "--https-addr": "HOPLINE_HTTPS_ADDR"} {
		opts, _ := in.options(config.Server, []string{flag, taken, "--base-url=https://example.com"})
		_, err := app.NewServer(opts)
		assert.ErrorContains(t, err, setting+": "+taken+" is in use")
	}
}

func TestAPanicIsLoggedWithoutTheVisitorsAddress(t *testing.T) {
	t.Parallel()
	in := migrated(t)
	var broken atomic.Bool
	in.now = func() time.Time {
		if broken.Load() && strings.Contains(string(debug.Stack()), "net/http.(*conn).serve") {
			panic("broken clock, seen from [2001:db8::7]:443")
		}
		return time.Now()
	}
	s := in.server(noWorker)
	broken.Store(true)

	r, err := http.NewRequest(http.MethodGet, s.base+"/sale", nil)
	require.NoError(t, err)
	_, err = s.transport.RoundTrip(r) //nolint:bodyclose // There is no response.
	require.Error(t, err)

	assert.Contains(t, s.out.String(), "panic serving (address): broken clock, seen from (address)")
}
