// Package telemetry publishes a process's metrics in the Prometheus format, exports its traces
// by OTLP, and adds trace ids to its log.
//
// Metrics and tracers are not global, so one process can hold many servers. Counters live in memory.
// A gauge whose store is down is left out of that scrape, and the other metrics are served as usual.
// Nothing waits for the trace collector: while it is down, spans are dropped.
package telemetry

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	exporter "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	sdk "go.opentelemetry.io/otel/sdk/metric"
)

// Metrics is a set of instruments. It runs nothing between scrapes, so there is nothing to close.
//
// Instruments are named in full, as in "hopline_links_total". Names are fixed at build time, so
// an invalid one panics.
type Metrics struct {
	meter    metric.Meter
	registry *prometheus.Registry
	handler  http.Handler

	mu sync.Mutex
	// readers refresh the gauges before each scrape.
	readers []func(context.Context)
}

// New returns a Metrics that already publishes the Go runtime's and the process's own metrics.
func New() (*Metrics, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	reader, err := exporter.New(exporter.WithRegisterer(registry), exporter.WithoutScopeInfo(), exporter.WithoutTargetInfo())
	if err != nil {
		return nil, fmt.Errorf("make the Prometheus exporter: %w", err)
	}
	return &Metrics{
		meter:    sdk.NewMeterProvider(sdk.WithReader(reader)).Meter("hopline"),
		registry: registry,
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}),
	}, nil
}

// Handler serves /metrics.
func (m *Metrics) Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.readGauges(r.Context())
		m.handler.ServeHTTP(w, r)
	})
}

// Counter is a number that only rises. It is safe for concurrent use.
type Counter struct{ counter metric.Int64Counter }

// Add raises the counter by n.
func (c Counter) Add(n int64) { c.counter.Add(context.Background(), n) }

// Counter returns a counter that is published from zero, so that Prometheus's rate() sees its first increase.
func (m *Metrics) Counter(name, help string) Counter {
	counter := Counter{must(m.meter.Int64Counter(name, metric.WithDescription(help)))}
	counter.Add(0)
	return counter
}

// CounterBy publishes counts that are kept elsewhere, with a series for each value of a label.
func (m *Metrics) CounterBy(name, help, label string, read func() map[string]int64) {
	must(m.meter.Int64ObservableCounter(name, metric.WithDescription(help),
		metric.WithInt64Callback(func(_ context.Context, observer metric.Int64Observer) error {
			for key, count := range read() {
				observer.Observe(count, metric.WithAttributes(attribute.String(label, key)))
			}
			return nil
		})))
}

// EnumCounter publishes a counter whose label has a fixed set of values. The function that it
// returns adds one for a value, which must be in that set.
func (m *Metrics) EnumCounter(name, help, label string, values ...string) func(value string) {
	counts := map[string]*atomic.Int64{}
	for _, value := range values {
		counts[value] = new(atomic.Int64)
	}
	m.CounterBy(name, help, label, func() map[string]int64 {
		read := map[string]int64{}
		for value, count := range counts {
			read[value] = count.Load()
		}
		return read
	})
	return func(value string) { counts[value].Add(1) }
}

// CounterOf publishes a count that is kept elsewhere.
func (m *Metrics) CounterOf(name, help string, read func() int64) {
	must(m.meter.Int64ObservableCounter(name, metric.WithDescription(help),
		metric.WithInt64Callback(func(_ context.Context, observer metric.Int64Observer) error {
			observer.Observe(read())
			return nil
		})))
}

// latencyBuckets include the two latency targets: 20 ms for a redirect and 200 ms for creating a link.
var latencyBuckets = []float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 5}

// Timer returns a function that adds a duration to a histogram.
func (m *Metrics) Timer(name, help string) func(time.Duration) { return m.timer(name, help, nil) }

// timer uses Prometheus's own histogram, which takes no lock and looks up no labels.
func (m *Metrics) timer(name, help string, labels prometheus.Labels) func(time.Duration) {
	histogram := prometheus.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, ConstLabels: labels, Buckets: latencyBuckets})
	m.registry.MustRegister(histogram)
	return func(took time.Duration) { histogram.Observe(took.Seconds()) }
}

func must[T any](instrument T, err error) T {
	if err != nil {
		panic(err)
	}
	return instrument
}
