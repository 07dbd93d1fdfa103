package telemetry_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"hopline/internal/platform/telemetry"
	"hopline/internal/platform/telemetry/span"
	"hopline/internal/platform/telemetry/tracetest"
)

func answering(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func call(route *telemetry.Route, next http.HandlerFunc, headers ...string) {
	r := httptest.NewRequest(http.MethodGet, "/secret-code?token=secret", nil)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	route.Serve(next, httptest.NewRecorder(), r)
}

func TestRequestsAreCountedByRouteAndStatus(t *testing.T) {
	t.Parallel()
	metrics := newMetrics(t)
	visits, api := metrics.Sampled("redirect", span.Tracer{}, 1), metrics.API("rest", span.Tracer{})
	call(visits, answering(http.StatusFound))
	call(visits, answering(http.StatusFound))
	call(visits, answering(http.StatusGone))
	call(api, func(http.ResponseWriter, *http.Request) {})
	assert.Panics(t, func() { call(api, func(http.ResponseWriter, *http.Request) { panic("a fault") }) })

	gone, hangUp := context.WithCancel(t.Context())
	hangUp()
	visits.Serve(answering(http.StatusServiceUnavailable), httptest.NewRecorder(), httptest.NewRequestWithContext(gone, http.MethodGet, "/", nil))

	for _, line := range []string{
		`hopline_http_requests_total{route="redirect",status="302"} 2`,
		`hopline_http_requests_total{route="redirect",status="410"} 1`,
		`hopline_http_requests_total{route="redirect",status="499"} 1`,
		`hopline_http_requests_total{route="redirect",status="503"} 0`,
		`hopline_http_requests_total{route="rest",status="200"} 1`,
		`hopline_http_requests_total{route="rest",status="500"} 1`,
		`hopline_http_request_duration_seconds_count{route="redirect"} 4`,
	} {
		assert.Contains(t, scrape(metrics), line+"\n")
	}
}

func TestAStreamIsCountedButNotTimed(t *testing.T) {
	t.Parallel()
	metrics := newMetrics(t)
	route := metrics.API("graphql", span.Tracer{})
	call(route, answering(http.StatusSwitchingProtocols))
	call(route, func(w http.ResponseWriter, _ *http.Request) { assert.NoError(t, http.NewResponseController(w).Flush()) })

	assert.Contains(t, scrape(metrics), `hopline_http_requests_total{route="graphql",status="101"} 1`)
	assert.Contains(t, scrape(metrics), `hopline_http_requests_total{route="graphql",status="200"} 1`)
	assert.Contains(t, scrape(metrics), `hopline_http_request_duration_seconds_count{route="graphql"} 0`)
}

// It is not parallel, because allocations are counted for the whole process.
func TestARequestThatIsNotSampledAllocatesNothing(t *testing.T) {
	traces, _ := startTraces(t, env{endpoint: tracetest.NewCollector(t).URL})
	route := newMetrics(t).Sampled("redirect", traces.Tracer, 1<<30)
	w, r, next := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil), answering(http.StatusFound)
	assert.Zero(t, testing.AllocsPerRun(1000, func() { route.Serve(next, w, r) }))
}

func BenchmarkRoute(b *testing.B) {
	metrics, err := telemetry.New()
	if err != nil {
		b.Fatal(err)
	}
	route := metrics.Sampled("redirect", span.Tracer{}, 0)
	w, r, next := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil), answering(http.StatusFound)
	b.ReportAllocs()
	for b.Loop() {
		route.Serve(next, w, r)
	}
}
