package telemetry_test

import (
	"bytes"
	"context"
	"encoding/pem"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"hopline/internal/platform/telemetry"
	"hopline/internal/platform/telemetry/tracetest"
)

// No test in this file is parallel, because OpenTelemetry reads the process's environment.

const (
	prefix   = "OTEL_EXPORTER_OTLP_"
	endpoint = prefix + "ENDPOINT"
	protocol = prefix + "PROTOCOL"
	headers  = prefix + "HEADERS"
)

type env map[string]string

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *logBuffer) await(t *testing.T, text string) {
	t.Helper()
	require.Eventually(t, func() bool { return strings.Contains(l.String(), text) }, time.Minute, 10*time.Millisecond, text)
}

// startTraces sets the given OTEL_* variables and clears all others.
func startTraces(t *testing.T, variables ...env) (*telemetry.Traces, *logBuffer) {
	all := env{}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	for _, some := range variables {
		maps.Copy(all, some)
	}
	for name, value := range all {
		t.Setenv(name, value)
	}
	log := &logBuffer{}
	traces := telemetry.NewTraces("hopline", "test", telemetry.NewLogger(log, slog.LevelDebug, false))
	t.Cleanup(traces.Close)
	return traces, log
}

// unbatched sends each span at once, so that a test does not depend on the short deadline of Close.
var unbatched = env{"OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "1"}

func trace(traces *telemetry.Traces, name string) {
	_, step := traces.Tracer.Request(context.Background(), name, "")
	step.End(nil)
}

// dualCollector takes spans over HTTP and over gRPC on one port.
type dualCollector struct {
	*tracetest.Collector
	otlp.UnimplementedTraceServiceServer
	server *httptest.Server
	// header is that of the latest request.
	header atomic.Pointer[http.Header]
	// refusing makes the collector answer with an error that quotes the caller's key.
	refusing atomic.Bool
	requests atomic.Int64
}

func newDualCollector(t *testing.T, start func(*httptest.Server)) *dualCollector {
	c := &dualCollector{Collector: tracetest.NewCollector(t)}
	rpc := grpc.NewServer()
	otlp.RegisterTraceServiceServer(rpc, c)
	c.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer c.requests.Add(1)
		c.header.Store(new(r.Header.Clone()))
		switch {
		case r.Header.Get("Content-Type") == "application/grpc":
			rpc.ServeHTTP(w, r)
		case c.refusing.Load():
			http.Error(w, "unknown key\n"+r.Header.Get("X-Key"), http.StatusUnauthorized)
		default:
			c.ServeHTTP(w, r)
		}
	}))
	c.server.EnableHTTP2, c.server.Config.Protocols = true, new(http.Protocols)
	c.server.Config.Protocols.SetHTTP1(true)
	c.server.Config.Protocols.SetHTTP2(true)
	c.server.Config.Protocols.SetUnencryptedHTTP2(true)
	start(c.server)
	t.Cleanup(c.server.Close)
	c.URL = c.server.URL
	return c
}

func (c *dualCollector) Export(_ context.Context, spans *otlp.ExportTraceServiceRequest) (*otlp.ExportTraceServiceResponse, error) {
	if c.refusing.Load() {
		return nil, status.Error(codes.Unauthenticated, "unknown key "+c.header.Load().Get("X-Key"))
	}
	body, err := proto.Marshal(spans)
	request := httptest.NewRequest(http.MethodPost, "/v1/traces", bytes.NewReader(body))
	request.Header.Set("Content-Type", "application/x-protobuf")
	c.ServeHTTP(httptest.NewRecorder(), request)
	return &otlp.ExportTraceServiceResponse{}, err
}

func forEachProtocol(t *testing.T, test func(t *testing.T, chosen env)) {
	for _, name := range []string{"http/protobuf", "grpc"} {
		t.Run(name, func(t *testing.T) { test(t, env{protocol: name}) })
	}
}

func TestSpansAreSentAsTheVariablesSay(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, chosen env) {
		c := newDualCollector(t, (*httptest.Server).StartTLS)
		roots := filepath.Join(t.TempDir(), "roots.pem")
		require.NoError(t, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.server.Certificate().Raw}), 0o600))
		traces, log := startTraces(t, chosen, unbatched, env{
			endpoint: c.URL, prefix + "CERTIFICATE": roots, prefix + "TIMEOUT": "0", prefix + "COMPRESSION": "GZIP",
			headers: "Authorization=other", prefix + "TRACES_HEADERS": "Authorization=Bearer%20a+b, x=y",
		})
		trace(traces, "sent")

		assert.Equal(t, "hopline", c.Named("sent").Service)
		got := c.header.Load()
		assert.Equal(t, chosen[protocol] == "grpc", got.Get("Content-Type") == "application/grpc")
		assert.Equal(t, "Bearer a+b", got.Get("Authorization"))
		assert.Equal(t, "gzip", got.Get("Content-Encoding")+got.Get("Grpc-Encoding"))
		assert.Empty(t, log.String())
	})
}

func TestTheProtocolForTracesWinsInAnyCase(t *testing.T) {
	c := newDualCollector(t, (*httptest.Server).Start)
	traces, _ := startTraces(t, unbatched, env{endpoint: c.URL, protocol: "http/protobuf", prefix + "TRACES_PROTOCOL": "GRPC"})
	trace(traces, "sent")
	c.Named("sent")
	assert.Equal(t, "application/grpc", c.header.Load().Get("Content-Type"))
}

func TestABadValueIsAWarningThatDoesNotShowIt(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, chosen env) {
		for _, bad := range []struct {
			variables env
			warning   string
		}{
			{env{"OTEL_TRACES_EXPORTER": "secret"}, "OTEL_TRACES_EXPORTER"},
			{env{protocol: "secret"}, protocol},
			{env{headers: "Bearer secret"}, headers},
			{env{headers: "Authorization: secret=="}, headers},
			{env{headers: "Authorization=secret%zz"}, headers},
			{env{prefix + "TIMEOUT": "secret"}, prefix + "TIMEOUT"},
			{env{prefix + "TIMEOUT": "-1"}, prefix + "TIMEOUT"},
			{env{prefix + "COMPRESSION": "secret"}, prefix + "COMPRESSION"},
			{env{prefix + "CERTIFICATE": "secret"}, "tls ca cert"},
			{env{prefix + "CLIENT_CERTIFICATE": os.DevNull, prefix + "CLIENT_KEY": "-----BEGIN secret"}, "tls client key"},
			{env{"OTEL_BSP_SCHEDULE_DELAY": "secret"}, "OTEL_BSP_SCHEDULE_DELAY"},
			{env{"OTEL_BSP_MAX_QUEUE_SIZE": "-1"}, "OTEL_BSP_MAX_QUEUE_SIZE"},
			{env{"OTEL_TRACES_SAMPLER": "sometimes"}, "sampler"},
		} {
			t.Run(bad.warning, func(t *testing.T) {
				c := newDualCollector(t, (*httptest.Server).Start)
				traces, log := startTraces(t, chosen, unbatched, env{endpoint: c.URL}, bad.variables)
				trace(traces, "sent")
				c.Named("sent")
				assert.Regexp(t, "level=WARN .*"+bad.warning, log.String())
				assert.NotContains(t, log.String(), "secret")
			})
		}
	})
}

func TestTracingIsOffWithoutAUsableEndpoint(t *testing.T) {
	c := tracetest.NewCollector(t)
	for _, off := range []struct {
		variables env
		warns     bool
	}{
		{env{}, false},
		{env{protocol: "grpc", headers: "x-key=secret"}, false},
		{env{endpoint: c.URL, "OTEL_SDK_DISABLED": "TRUE"}, false},
		{env{endpoint: c.URL, "OTEL_TRACES_EXPORTER": "none"}, false},
		{env{"OTEL_TRACES_EXPORTER": "zipkin"}, true},
		{env{endpoint: "http://secret host"}, true},
		{env{endpoint: c.URL, prefix + "TRACES_ENDPOINT": "127.0.0.1:4317/secret"}, true},
	} {
		traces, log := startTraces(t, off.variables)
		assert.False(t, traces.Tracer.On(), off.variables)
		assert.Equal(t, off.warns, strings.Contains(log.String(), "level=WARN"), off.variables)
		assert.NotContains(t, log.String(), "secret")
	}
}

func TestAnOutageIsLoggedOnceAndWithoutTheKeyThatWasRefused(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, chosen env) {
		c := newDualCollector(t, (*httptest.Server).Start)
		c.refusing.Store(true)
		traces, log := startTraces(t, chosen, unbatched, env{endpoint: c.URL, headers: "x-key=secret"})
		for range 3 {
			trace(traces, "refused")
		}
		require.Eventually(t, func() bool { return c.requests.Load() == 3 }, time.Minute, 10*time.Millisecond)
		c.refusing.Store(false)
		trace(traces, "taken")

		log.await(t, "takes spans again")
		assert.Equal(t, 1, strings.Count(log.String(), "level=WARN"))
		assert.Regexp(t, "401 Unauthorized|Unauthenticated", log.String())
		assert.NotContains(t, log.String(), "secret")
	})
}

func TestAKeyInTheEndpointIsNotLogged(t *testing.T) {
	traces, log := startTraces(t, unbatched, env{prefix + "TRACES_ENDPOINT": tracetest.NewCollector(t).URL + "/secret?key=secret"})
	trace(traces, "refused")
	log.await(t, "404 Not Found")
	assert.NotContains(t, log.String(), "secret")
}

func TestAnUntrustedCertificateIsNamedInTheWarning(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, chosen env) {
		c := newDualCollector(t, (*httptest.Server).StartTLS)
		traces, log := startTraces(t, chosen, unbatched, env{endpoint: c.URL, prefix + "TIMEOUT": "2000"})
		require.Eventually(t, func() bool {
			trace(traces, "refused")
			return log.String() != ""
		}, time.Minute, time.Second)
		assert.Contains(t, log.String(), "unknown authority")
	})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := newDualCollector(t, (*httptest.Server).Start)
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere.URL+"/v1/traces", http.StatusTemporaryRedirect))
	defer redirecting.Close()
	traces, log := startTraces(t, unbatched, env{endpoint: redirecting.URL, headers: "x-key=secret"})
	trace(traces, "refused")
	log.await(t, "answered with a redirect")
	assert.Zero(t, elsewhere.requests.Load())
}

// Every timeout is off, so this test would hang if a span or Close waited for the collector.
func TestACollectorThatNeverAnswersBlocksNeitherSpansNorClose(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, chosen env) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close()
		traces, log := startTraces(t, chosen, env{endpoint: "http://" + listener.Addr().String(), prefix + "TIMEOUT": "0", "OTEL_BSP_EXPORT_TIMEOUT": "0"})
		for range 10_000 {
			trace(traces, "more than the queue holds")
		}
		conn, err := listener.Accept()
		require.NoError(t, err)
		defer conn.Close()

		traces.Close()
		log.await(t, "takes no spans")
		_, _ = io.Copy(io.Discard, conn) // This returns once the exporter has closed its connection.
	})
}

func TestAskingForOTLPNeedsNoEndpoint(t *testing.T) {
	// It starts no span, so nothing is sent to the default port.
	traces, log := startTraces(t, env{"OTEL_TRACES_EXPORTER": "otlp"})
	assert.True(t, traces.Tracer.On())
	assert.NotContains(t, log.String(), "level=WARN")
}
