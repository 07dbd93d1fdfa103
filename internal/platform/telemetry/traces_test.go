package telemetry_test

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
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

type collector struct {
	*tracetest.Collector
	t *testing.T
}

func newCollector(t *testing.T) collector { return collector{tracetest.NewCollector(t), t} }

// traces returns the log too, which is safe to read once they are closed.
func (c collector) traces(settings map[string]string) (*telemetry.Traces, *bytes.Buffer) {
	env := map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": c.URL}
	maps.Copy(env, settings)
	to, err := telemetry.ReadCollector(env)
	require.NoError(c.t, err)
	var log bytes.Buffer
	traces := telemetry.NewTraces(to, "hopline", "test", telemetry.NewLogger(&log, slog.LevelInfo, false))
	c.t.Cleanup(traces.Close)
	return traces, &log
}

func traceOnce(traces *telemetry.Traces) {
	_, step := traces.Tracer.Request(context.Background(), "once", "")
	step.End(nil)
	traces.Close()
}

func TestAnAPIRequestJoinsItsCallersTraceAndAVisitDoesNot(t *testing.T) {
	t.Parallel()
	c, metrics := newCollector(t), newMetrics(t)
	traces, _ := c.traces(nil)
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

func TestSpansAreSentAsTheSettingsSayAndAgainAfterA503(t *testing.T) {
	t.Parallel()
	c := newCollector(t)
	var requests atomic.Int64
	secure := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer a+b", r.Header.Get("Authorization"))
		assert.Equal(t, "gzip", r.Header.Get("Content-Encoding"))
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		http.StripPrefix("/otlp", c).ServeHTTP(w, r)
	}))
	defer secure.Close()
	roots := filepath.Join(t.TempDir(), "roots.pem")
	require.NoError(t, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))

	traces, _ := c.traces(map[string]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT": secure.URL + "/otlp/", "OTEL_EXPORTER_OTLP_CERTIFICATE": roots,
		"OTEL_EXPORTER_OTLP_HEADERS": "Authorization=other", "OTEL_EXPORTER_OTLP_TRACES_HEADERS": "Authorization=Bearer%20a+b, x=y",
		"OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
	})
	// A full batch is sent at once, and so without a stop's short deadline.
	const batch = 512
	for range batch {
		_, step := traces.Tracer.Request(t.Context(), "one of many", "")
		step.End(nil)
	}
	assert.Equal(t, "hopline", c.Named("one of many").Service)
	assert.Len(t, c.Spans(), batch)
}

func TestACollectorThatRefusesIsLoggedWithoutItsURL(t *testing.T) {
	t.Parallel()
	c := newCollector(t)
	traces, log := c.traces(map[string]string{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": c.URL + "/wrong?key=secret"})
	traceOnce(traces)
	assert.Contains(t, log.String(), "it answered 404")
	assert.NotContains(t, log.String(), "secret")
}

func TestThereAreNoTracesUnlessAskedFor(t *testing.T) {
	t.Parallel()
	for _, env := range []map[string]string{
		{"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"},
		{"OTEL_EXPORTER_OTLP_ENDPOINT": "http://localhost:4318", "OTEL_SDK_DISABLED": "TRUE"},
		{"OTEL_EXPORTER_OTLP_ENDPOINT": "http://localhost:4318", "OTEL_TRACES_EXPORTER": "none"},
	} {
		to, err := telemetry.ReadCollector(env)
		require.NoError(t, err)
		assert.Nil(t, to, env)
	}
}

func TestABadExporterSettingIsNamedAndNotShown(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"OTEL_TRACES_EXPORTER", "OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_PROTOCOL",
		"OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TIMEOUT", "OTEL_EXPORTER_OTLP_COMPRESSION",
		"OTEL_EXPORTER_OTLP_CERTIFICATE", "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE",
	} {
		env := map[string]string{"OTEL_TRACES_EXPORTER": "otlp"}
		env[name] = "secret"
		_, err := telemetry.ReadCollector(env)
		require.ErrorContains(t, err, name+": ")
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestALogLineInATraceNamesIt(t *testing.T) {
	t.Parallel()
	traces, _ := newCollector(t).traces(nil)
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
