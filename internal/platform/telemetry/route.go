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

// hungUp stands for a failure whose caller had left, and so failed nobody. nginx has the same number.
const hungUp = 499

// Route counts, times and traces one kind of request. A request that is not traced costs two
// readings of the clock and a few atomic additions, and allocates nothing.
type Route struct {
	name   string
	tracer span.Tracer
	// oneIn is the share of requests that are offered to the tracer. Zero is none.
	oneIn int
	// joins lets a caller's traceparent header count.
	joins bool

	time    func(time.Duration)
	counter *prometheus.CounterVec
	// byStatus spares a request the counter's lookup by label.
	byStatus [1000]atomic.Pointer[prometheus.Counter]
}

// API returns a route that offers every request to the tracer, in the caller's trace if it names one.
func (m *Metrics) API(name string, tracer span.Tracer) *Route {
	return m.route(&Route{name: name, tracer: tracer, oneIn: 1, joins: true})
}

// Sampled returns a route that offers the tracer one request in so many, whatever the caller asks for.
func (m *Metrics) Sampled(name string, tracer span.Tracer, oneIn int) *Route {
	return m.route(&Route{name: name, tracer: tracer, oneIn: oneIn})
}

func (m *Metrics) route(r *Route) *Route {
	if !r.tracer.On() {
		r.oneIn = 0
	}
	labels := prometheus.Labels{"route": r.name}
	r.time = m.timer("hopline_http_request_duration_seconds", "Time taken to answer a request, but for streams.", labels)
	r.counter = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "hopline_http_requests_total", Help: "Requests answered.", ConstLabels: labels,
	}, []string{"status"})
	m.registry.MustRegister(r.counter)
	// A rate misses the rise of a series that was not there before.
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

// Serve has next answer the request. As with any handler, next must not use w after it returns.
func (r *Route) Serve(next http.Handler, w http.ResponseWriter, request *http.Request) {
	started := time.Since(epoch)
	var step span.Span
	if r.oneIn > 0 && rand.IntN(r.oneIn) == 0 {
		request, step = r.trace(request)
	}
	noted := answers.Get().(*answer)
	noted.ResponseWriter = w

	status := http.StatusInternalServerError // It stays so if next panics.
	defer func() {
		if status >= 500 && request.Context().Err() != nil {
			status = hungUp
		}
		r.counterOf(status).Inc()
		if status != http.StatusSwitchingProtocols && !noted.streamed {
			r.time(time.Since(epoch) - started)
		}
		endRequest(step, status)
		*noted = answer{}
		answers.Put(noted)
	}()
	next.ServeHTTP(noted, request)
	status = cmp.Or(noted.status, http.StatusOK)
}

// epoch lets a request read the monotonic clock alone, at half the cost of [time.Now].
var epoch = time.Now()

var methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

// trace leaves out the path, since a code may be a secret.
func (r *Route) trace(request *http.Request) (*http.Request, span.Span) {
	method, parent := "_OTHER", ""
	if slices.Contains(methods, request.Method) {
		method = request.Method
	}
	if r.joins {
		parent = request.Header.Get("Traceparent")
	}
	ctx, step := r.tracer.Request(request.Context(), method+" "+r.name, parent)
	step.Set("http.request.method", method)
	step.Set("hopline.route", r.name)
	return request.WithContext(ctx), step
}

func endRequest(step span.Span, status int) {
	if !step.Recording() {
		return
	}
	step.SetInt("http.response.status_code", status)
	if status >= 500 {
		step.Fail(strconv.Itoa(status))
	}
	step.End(nil)
}

var answers = sync.Pool{New: func() any { return new(answer) }}

// answer notes how a request was answered.
type answer struct {
	http.ResponseWriter
	status int
	// streamed is set by a flush. Such an answer lasts as long as its reader likes.
	streamed bool
}

func (a *answer) WriteHeader(status int) {
	a.ResponseWriter.WriteHeader(status)
	if a.status < http.StatusOK {
		a.status = status
	}
}

// FlushError serves [http.ResponseController].
func (a *answer) FlushError() error {
	a.streamed = true
	return http.NewResponseController(a.ResponseWriter).Flush()
}

// Unwrap serves [http.ResponseController].
func (a *answer) Unwrap() http.ResponseWriter { return a.ResponseWriter }
