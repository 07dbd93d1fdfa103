package telemetry_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/telemetry"
)

func newMetrics(t *testing.T) *telemetry.Metrics {
	metrics, err := telemetry.New()
	require.NoError(t, err)
	return metrics
}

func scrape(metrics *telemetry.Metrics) string {
	w := httptest.NewRecorder()
	metrics.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return w.Body.String()
}

func TestCountersStartAtZeroAndBelongToTheirOwnSet(t *testing.T) {
	t.Parallel()
	one, other := newMetrics(t), newMetrics(t)
	one.Counter("hopline_things_total", "Things.").Add(3)
	other.Counter("hopline_things_total", "Things.")

	assert.Contains(t, scrape(one), "\nhopline_things_total 3\n")
	assert.Contains(t, scrape(other), "\nhopline_things_total 0\n")
	assert.Contains(t, scrape(other), "\ngo_goroutines ")
}

func TestAGaugeThatCannotBeReadIsLeftOutOfTheScrape(t *testing.T) {
	t.Parallel()
	metrics := newMetrics(t)
	var outage error
	metrics.Gauge("hopline_steady", "Steady.", func(context.Context) (float64, error) { return 1, nil })
	metrics.Gauge("hopline_backlog", "Backlog.", func(context.Context) (float64, error) { return 7, outage })
	metrics.GaugeBy("hopline_entries", "Entries.", "source", func(context.Context) (map[string]float64, error) {
		return map[string]float64{`a "list"`: 2}, outage
	})
	assert.Contains(t, scrape(metrics), "\nhopline_backlog 7\n")
	assert.Contains(t, scrape(metrics), `hopline_entries{source="a \"list\""} 2`)

	outage = errors.New("the store is down")
	during := scrape(metrics)
	assert.Contains(t, during, "\nhopline_steady 1\n")
	assert.NotContains(t, during, "hopline_backlog")
	assert.NotContains(t, during, "hopline_entries")
}

func TestGaugesAreReadTogetherAndAStuckOneHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	metrics := newMetrics(t)
	metrics.Gauge("hopline_stuck", "It ignores its deadline.", func(context.Context) (float64, error) {
		<-t.Context().Done()
		return 1, nil
	})
	// Neither of these can end before the other has begun.
	meeting := make(chan float64)
	metrics.Gauge("hopline_first", "First.", func(context.Context) (float64, error) { return <-meeting, nil })
	metrics.Gauge("hopline_second", "Second.", func(context.Context) (float64, error) {
		meeting <- 1
		return 2, nil
	})

	got := scrape(metrics)
	assert.Contains(t, got, "\nhopline_first 1\n")
	assert.Contains(t, got, "\nhopline_second 2\n")
	assert.NotContains(t, got, "hopline_stuck")
}
