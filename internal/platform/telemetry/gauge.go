package telemetry

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// GaugeTimeout is how long a scrape waits for its gauges. They are read concurrently, so a scrape
// ends well within Prometheus's usual 10 s, however many gauges wait for a store that hangs.
const GaugeTimeout = 3 * time.Second

// Gauge publishes what read returns at each scrape.
func (m *Metrics) Gauge(name, help string, read func(context.Context) (float64, error)) {
	m.GaugeBy(name, help, "", func(ctx context.Context) (map[string]float64, error) {
		value, err := read(ctx)
		return map[string]float64{"": value}, err
	})
}

// GaugeBy is [Metrics.Gauge] with a series for each value of a label. The label must have few values.
func (m *Metrics) GaugeBy(name, help, label string, read func(context.Context) (map[string]float64, error)) {
	Table(m, label, read, Column[float64]{name, help, func(value float64) (float64, bool) { return value, true }})
}

// Column is one gauge of a [Table].
type Column[Row any] struct {
	Name, Help string
	// Value reports false for a row that has no value for this gauge.
	Value func(Row) (float64, bool)
}

// Table publishes several gauges from one read, which gives a row for each value of the label.
func Table[Row any](m *Metrics, label string, read func(context.Context) (map[string]Row, error), columns ...Column[Row]) {
	var latest atomic.Pointer[map[string]Row]
	latest.Store(new(map[string]Row))
	for _, column := range columns {
		must(m.meter.Float64ObservableGauge(column.Name, metric.WithDescription(column.Help),
			metric.WithFloat64Callback(func(_ context.Context, observer metric.Float64Observer) error {
				for key, row := range *latest.Load() {
					if value, ok := column.Value(row); ok && label == "" {
						observer.Observe(value)
					} else if ok {
						observer.Observe(value, metric.WithAttributes(attribute.String(label, key)))
					}
				}
				return nil
			})))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.readers = append(m.readers, func(ctx context.Context) { latest.Store(new(readWithDeadline(ctx, read))) })
}

// readWithDeadline returns no rows if read fails or ctx ends first. It calls read on another
// goroutine, because some libraries take no context.
func readWithDeadline[Row any](ctx context.Context, read func(context.Context) (map[string]Row, error)) map[string]Row {
	result := make(chan map[string]Row, 1)
	go func() {
		rows, err := read(ctx)
		if err != nil {
			rows = nil
		}
		result <- rows
	}()
	select {
	case rows := <-result:
		return rows
	case <-ctx.Done():
		return nil
	}
}

func (m *Metrics) readGauges(ctx context.Context) {
	// Scrapes share the values, so one whose client disconnects must not empty them for another.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), GaugeTimeout)
	defer cancel()
	m.mu.Lock()
	readers := m.readers
	m.mu.Unlock()

	var reading sync.WaitGroup
	for _, read := range readers {
		reading.Go(func() { read(ctx) })
	}
	reading.Wait()
}
