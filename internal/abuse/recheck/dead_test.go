package recheck

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/link"
	"hopline/internal/platform/egress"
)

func serve(t *testing.T, status func(*http.Request) int) (url string, check DeadLinks) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, userAgent, r.UserAgent())
		w.WriteHeader(status(r))
	}))
	t.Cleanup(server.Close)
	return server.URL, DeadLinks{Every: day, Client: egress.New(egress.Options{AllowPrivate: true})}
}

func TestThreeFailuresInARowBreakALinkAndASuccessHealsIt(t *testing.T) {
	f := newFixture(t)
	assert.Empty(t, New(f.Options).Jobs(), "the check is off by default")
	var status atomic.Int32
	url, check := serve(t, func(*http.Request) int { return int(status.Load()) })
	f.DeadLinks = check
	id := f.create(url)[0]
	for i, step := range []struct {
		after  time.Duration
		status int32
		broken bool
	}{
		{0, 404, false}, {time.Hour, 404, false}, {time.Hour, 200, false},
		{day, 404, false}, {time.Minute, 404, false}, {time.Hour, 503, false}, {time.Hour, 410, true},
		{day, 403, true}, {day, 200, false},
	} {
		status.Store(step.status)
		f.after(step.after)
		assert.Equal(t, step.broken, f.get(id).Broken, "step %d", i)
	}
}

func TestAHostIsAskedForAFewPagesARoundAndForAllInTheEnd(t *testing.T) {
	f := newFixture(t)
	var requests atomic.Int32
	url, check := serve(t, func(*http.Request) int { requests.Add(1); return 200 })
	f.DeadLinks = check
	for i := range maxProbesPerHost + 2 {
		f.create(fmt.Sprint(url, "/", i))
	}
	f.after(0)
	f.after(time.Second)
	assert.EqualValues(t, maxProbesPerHost, requests.Load())
	f.after(probeEvery)
	f.after(probeEvery)
	assert.EqualValues(t, maxProbesPerHost+2, requests.Load())
}

func TestOnlyTheHostsKeptForExamplesAreSpared(t *testing.T) {
	t.Parallel()
	for host, spared := range map[string]bool{
		"example.com": true, "docs.example.org": true, "example.net": true, "myexample.com": false, "example.com.test": false,
	} {
		assert.Equal(t, spared, isExample(host), host)
	}
}

func TestAProbeCallsDeadOnlyWhatAVisitorWouldFindDead(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]health{200: alive, 401: unknown, 403: unknown, 404: dead, 429: throttled, 500: dead} {
		url, check := serve(t, func(r *http.Request) int {
			if r.Method == http.MethodHead {
				return http.StatusNotFound
			}
			return status
		})
		assert.Equal(t, want, check.probe(t.Context(), url), status)
	}
	url, check := serve(t, func(*http.Request) int { panic(http.ErrAbortHandler) })
	assert.Equal(t, dead, check.probe(t.Context(), url))
	check.Client = egress.New(egress.Options{})
	assert.Equal(t, unknown, check.probe(t.Context(), url), "a private address is not judged")
}

func TestALinkWithNoWebPageIsNeverBroken(t *testing.T) {
	f := newFixture(t)
	url, check := serve(t, func(*http.Request) int { return http.StatusNotFound })
	f.DeadLinks = check
	made, err := f.links.Create(t.Context(), owner, link.Input{Settings: link.Settings{URL: "mailto:a@example.com", FallbackURL: url}}, "")
	require.NoError(t, err)
	for range 4 {
		f.after(day)
	}
	assert.False(t, f.get(made.Link.ID).Broken)
}
