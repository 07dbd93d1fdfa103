package telemetry

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// GaugePatience is how long a scrape waits for its gauges. They are read together, so it stays
// well within Prometheus's usual 10 s however many of them wait for a frozen store.
const GaugePatience = 3 * time.Second

// Gauge publishes what read returns at each scrape.
func (m *Metrics) Gauge(name, help string, read func(context.Context) (float64, error)) {
	m.GaugeBy(name, help, "", func(ctx context.Context) (map[string]float64, error) {
		value, err := read(ctx)
		return map[string]float64{"": value}, err
	})
}

// GaugeBy is [Metrics.Gauge] with a series for each value of a label. There must be few of them.
func (m *Metrics) GaugeBy(name, help, label string, read func(context.Context) (map[string]float64, error)) {
	Table(m, label, read, Column[float64]{name, help, func(value float64) (float64, bool) { return value, true }})
}

// Column is one gauge of a [Table].
type Column[Row any] struct {
	Name, Help string
	// Value reports false for a row that has no such figure.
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
	m.readers = append(m.readers, func(ctx context.Context) { latest.Store(new(readInTime(ctx, read))) })
}

// readInTime gives no rows for a read that fails or is late. Some libraries take no context.
func readInTime[Row any](ctx context.Context, read func(context.Context) (map[string]Row, error)) map[string]Row {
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
	// A scraper that hangs up must not empty the gauges under another.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), GaugePatience)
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
