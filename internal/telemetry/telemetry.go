// Package telemetry publishes a process's metrics in the Prometheus format.
//
// Nothing is global, so one process can hold many servers. Counting calls no store. A gauge whose
// store is down is left out of that scrape, and the other metrics are served as usual.
package telemetry

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	exporter "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	sdk "go.opentelemetry.io/otel/sdk/metric"
)

// gaugePatience keeps a scrape within Prometheus's usual 10 s when several gauges wait for a store.
const gaugePatience = time.Second

// Metrics is a set of instruments. It runs nothing between scrapes, so there is nothing to close.
//
// Instruments are named in full, as in "hopline_links_total". Names are fixed at build time, so
// an invalid one panics.
type Metrics struct {
	meter   metric.Meter
	handler http.Handler
}

// New returns a set that has the metrics of the Go runtime and the process.
func New() (*Metrics, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	reader, err := exporter.New(exporter.WithRegisterer(registry), exporter.WithoutScopeInfo(), exporter.WithoutTargetInfo())
	if err != nil {
		return nil, fmt.Errorf("make the Prometheus exporter: %w", err)
	}
	return &Metrics{
		meter:   sdk.NewMeterProvider(sdk.WithReader(reader)).Meter("hopline"),
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}),
	}, nil
}

// Handler serves /metrics.
func (m *Metrics) Handler() http.Handler { return m.handler }

// Counter is a number that only rises. It is safe for concurrent use.
type Counter struct{ counter metric.Int64Counter }

// Add raises the counter by n.
func (c Counter) Add(n int64) { c.counter.Add(context.Background(), n) }

// Counter returns a counter that is published from zero, so that a rate shows its first rise.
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

// Gauge publishes what read returns at each scrape.
func (m *Metrics) Gauge(name, help string, read func(context.Context) (float64, error)) {
	m.observe(name, help, func(ctx context.Context, observer metric.Float64Observer) {
		if value, err := read(ctx); err == nil {
			observer.Observe(value)
		}
	})
}

// GaugeBy is [Metrics.Gauge] with a series for each value of a label. There must be few of them.
func (m *Metrics) GaugeBy(name, help, label string, read func(context.Context) (map[string]float64, error)) {
	m.observe(name, help, func(ctx context.Context, observer metric.Float64Observer) {
		values, err := read(ctx)
		if err != nil {
			return
		}
		for key, value := range values {
			observer.Observe(value, metric.WithAttributes(attribute.String(label, key)))
		}
	})
}

func (m *Metrics) observe(name, help string, observe func(context.Context, metric.Float64Observer)) {
	must(m.meter.Float64ObservableGauge(name, metric.WithDescription(help),
		metric.WithFloat64Callback(func(ctx context.Context, observer metric.Float64Observer) error {
			ctx, cancel := context.WithTimeout(ctx, gaugePatience)
			defer cancel()
			observe(ctx, observer)
			return nil
		})))
}

func must[T any](instrument T, err error) T {
	if err != nil {
		panic(err)
	}
	return instrument
}
