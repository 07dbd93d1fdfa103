package telemetry_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/telemetry"
	"hopline/internal/platform/telemetry/span"
	"hopline/internal/platform/telemetry/tracetest"
)

const (
	callersTrace = "4bf92f3577b34da6a3ce929d0e0e4736"
	traceparent  = "00-" + callersTrace + "-00f067aa0ba902b7-01"
)

func TestAnAPIRequestJoinsItsCallersTraceAndAVisitDoesNot(t *testing.T) {
	c, metrics := tracetest.NewCollector(t), newMetrics(t)
	traces, _ := startTraces(t, env{endpoint: c.URL})
	call(metrics.API("rest", traces.Tracer), func(w http.ResponseWriter, r *http.Request) {
		_, step := span.Call(r.Context(), "store")
		step.End(errors.New("a secret value"))
		w.WriteHeader(http.StatusServiceUnavailable)
	}, "Traceparent", traceparent, "Tracestate", "a=secret")
	call(metrics.Sampled("redirect", traces.Tracer, 1), answering(http.StatusFound), "Traceparent", traceparent)
	call(metrics.Sampled("never", traces.Tracer, 0), answering(http.StatusFound), "Traceparent", traceparent)
	traces.Close()

	assert.Len(t, c.Spans(), 3)
	request, store := c.Named("GET rest"), c.Named("store")
	assert.Equal(t, callersTrace, request.Trace)
	assert.Equal(t, "503", request.Attributes["error.type"])
	assert.Equal(t, request.ID, store.Parent)
	assert.True(t, store.Failed)
	assert.NotEqual(t, callersTrace, c.Named("GET redirect").Trace)
	assert.NotContains(t, c.Raw(), "secret")
	assert.NotContains(t, c.Raw(), "192.0.2.1")
}

func TestALogLineInATraceNamesIt(t *testing.T) {
	traces, _ := startTraces(t, env{endpoint: tracetest.NewCollector(t).URL})
	ctx, step := traces.Tracer.Request(t.Context(), "request", traceparent)
	defer step.End(nil)
	var out bytes.Buffer
	logger := telemetry.NewLogger(&out, slog.LevelInfo, true).With("job", "clicks")

	logger.InfoContext(ctx, "inside")
	var line map[string]string
	require.NoError(t, json.Unmarshal(out.Bytes(), &line))
	assert.Equal(t, callersTrace, line["trace_id"])
	assert.Len(t, line["span_id"], 16)
	assert.Equal(t, "clicks", line["job"])

	out.Reset()
	logger.InfoContext(span.Leave(ctx), "outside")
	assert.NotContains(t, out.String(), "trace_id")
}
