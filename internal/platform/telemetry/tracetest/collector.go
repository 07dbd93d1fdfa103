// Package tracetest is an OTLP/HTTP collector on loopback, for tests.
package tracetest

import (
	"compress/gzip"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// Span is one that was received. Its ids are in hex, and Attributes has those that are strings.
type Span struct {
	Service, Name     string
	Trace, ID, Parent string
	Failed            bool
	Attributes        map[string]string
}

// Collector keeps what it is sent.
type Collector struct {
	// URL is the value for OTEL_EXPORTER_OTLP_ENDPOINT.
	URL string

	t     *testing.T
	mu    sync.Mutex
	raw   []byte
	spans []Span
}

// NewCollector returns one that listens until the test ends.
func NewCollector(t *testing.T) *Collector {
	c := &Collector{t: t}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

func (c *Collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v1/traces" || r.Header.Get("Content-Type") != "application/x-protobuf" {
		http.NotFound(w, r)
		return
	}
	var data otlp.TracesData
	body, err := readBody(r)
	if err != nil || !assert.NoError(c.t, proto.Unmarshal(body, &data)) {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw = append(c.raw, body...)
	for _, process := range data.ResourceSpans {
		for _, scope := range process.ScopeSpans {
			for _, s := range scope.Spans {
				c.spans = append(c.spans, Span{
					Service: texts(process.Resource.Attributes)["service.name"], Name: s.Name,
					Trace: hex.EncodeToString(s.TraceId), ID: hex.EncodeToString(s.SpanId), Parent: hex.EncodeToString(s.ParentSpanId),
					Failed: s.Status.GetCode() == otlp.Status_STATUS_CODE_ERROR, Attributes: texts(s.Attributes),
				})
			}
		}
	}
}

func readBody(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(r.Body)
	}
	unpacked, err := gzip.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unpacked)
}

func texts(attributes []*common.KeyValue) map[string]string {
	byKey := map[string]string{}
	for _, a := range attributes {
		byKey[a.Key] = a.Value.GetStringValue()
	}
	return byKey
}

// Raw returns every byte received, in which to look for what must not be there.
func (c *Collector) Raw() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.raw)
}

// Spans returns those received so far.
func (c *Collector) Spans() []Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.spans)
}

// Named returns the first span of that name, once there is one.
func (c *Collector) Named(name string) Span {
	c.t.Helper()
	return c.Await(name, func(s Span) bool { return s.Name == name })
}

// Await returns the first span that fits, once there is one.
func (c *Collector) Await(what string, fits func(Span) bool) Span {
	c.t.Helper()
	require.Eventually(c.t, func() bool { return slices.ContainsFunc(c.Spans(), fits) }, time.Minute, 10*time.Millisecond, "no span: %s", what)
	spans := c.Spans()
	return spans[slices.IndexFunc(spans, fits)]
}
