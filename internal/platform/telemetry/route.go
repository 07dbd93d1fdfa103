package telemetry

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"hopline/internal/platform/telemetry/span"
)

// statusClientClosed is counted in place of a 5xx status if the client had already disconnected, as in nginx.
const statusClientClosed = 499

// Route counts, times and traces one kind of request. A request that is not traced costs two
// readings of the clock and a few atomic additions, and allocates nothing.
type Route struct {
	name   string
	tracer span.Tracer
	// One request in oneIn is passed to the tracer, whose sampler may still drop it. Zero passes none.
	oneIn int
	// joinsCallerTrace makes a request part of the trace that its traceparent header names.
	joinsCallerTrace bool

	observe func(time.Duration)
	counter *prometheus.CounterVec
	// byStatus caches each status's counter, so that a request needs no lookup by label.
	byStatus [1000]atomic.Pointer[prometheus.Counter]
}

// API returns a route that traces every request, in the caller's trace if it names one.
func (m *Metrics) API(name string, tracer span.Tracer) *Route {
	return m.route(&Route{name: name, tracer: tracer, oneIn: 1, joinsCallerTrace: true})
}

// Sampled returns a route that traces one request in oneIn, and ignores the traceparent header.
func (m *Metrics) Sampled(name string, tracer span.Tracer, oneIn int) *Route {
	return m.route(&Route{name: name, tracer: tracer, oneIn: oneIn})
}

func (m *Metrics) route(r *Route) *Route {
	if !r.tracer.On() {
		r.oneIn = 0
	}
	labels := prometheus.Labels{"route": r.name}
	r.observe = m.timer("hopline_http_request_duration_seconds", "Time taken to answer a request, but for streams.", labels)
	r.counter = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "hopline_http_requests_total", Help: "Requests answered.", ConstLabels: labels,
	}, []string{"status"})
	m.registry.MustRegister(r.counter)
	// The usual statuses start at zero, because Prometheus's rate() misses the first increase of a new series.
	for _, status := range []int{200, 302, 404, 429, 500, 503} {
		r.counterOf(status)
	}
	return r
}

func (r *Route) counterOf(status int) prometheus.Counter {
	if known := r.byStatus[status].Load(); known != nil {
		return *known
	}
	counter := r.counter.WithLabelValues(strconv.Itoa(status))
	r.byStatus[status].Store(&counter)
	return counter
}

// Serve calls next and records the outcome. As with any handler, next must not use w after it returns.
func (r *Route) Serve(next http.Handler, w http.ResponseWriter, request *http.Request) {
	started := time.Since(epoch)
	var requestSpan span.Span
	if r.oneIn > 0 && rand.IntN(r.oneIn) == 0 {
		request, requestSpan = r.trace(request)
	}
	recorder := recorders.Get().(*statusRecorder)
	recorder.ResponseWriter = w

	status := http.StatusInternalServerError // This is what is counted if next panics.
	defer func() {
		if status >= 500 && request.Context().Err() != nil {
			status = statusClientClosed
		}
		r.counterOf(status).Inc()
		if status != http.StatusSwitchingProtocols && !recorder.streamed {
			r.observe(time.Since(epoch) - started)
		}
		endRequest(requestSpan, status)
		*recorder = statusRecorder{}
		recorders.Put(recorder)
	}()
	next.ServeHTTP(recorder, request)
	status = cmp.Or(recorder.status, http.StatusOK)
}

// epoch lets a request read the monotonic clock alone, at half the cost of [time.Now].
var epoch = time.Now()

var methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

// trace starts the request's span. It leaves out the path, since a short code may be a secret.
func (r *Route) trace(request *http.Request) (*http.Request, span.Span) {
	method, parent := "_OTHER", ""
	if slices.Contains(methods, request.Method) {
		method = request.Method
	}
	if r.joinsCallerTrace {
		parent = request.Header.Get("Traceparent")
	}
	ctx, requestSpan := r.tracer.Request(request.Context(), method+" "+r.name, parent)
	requestSpan.Set("http.request.method", method)
	requestSpan.Set("hopline.route", r.name)
	return request.WithContext(ctx), requestSpan
}

func endRequest(requestSpan span.Span, status int) {
	if !requestSpan.Recording() {
		return
	}
	requestSpan.SetInt("http.response.status_code", status)
	if status >= 500 {
		requestSpan.Fail(strconv.Itoa(status))
	}
	requestSpan.End(nil)
}

var recorders = sync.Pool{New: func() any { return new(statusRecorder) }}

// statusRecorder records a response's status, and whether it was streamed.
type statusRecorder struct {
	http.ResponseWriter
	status int
	// streamed is set by a flush. A stream stays open as long as the client wants, so it is not timed.
	streamed bool
}

func (s *statusRecorder) WriteHeader(status int) {
	s.ResponseWriter.WriteHeader(status)
	if s.status < http.StatusOK {
		s.status = status
	}
}

// FlushError is called by [http.ResponseController].
func (s *statusRecorder) FlushError() error {
	s.streamed = true
	return http.NewResponseController(s.ResponseWriter).Flush()
}

// Unwrap is called by [http.ResponseController].
func (s *statusRecorder) Unwrap() http.ResponseWriter { return s.ResponseWriter }
