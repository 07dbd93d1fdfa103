package telemetry

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"hopline/internal/platform/telemetry/span"
)

const (
	// lastSpansTimeout is all that a collector can add to a stop.
	lastSpansTimeout = 2 * time.Second
	firstRetry       = 250 * time.Millisecond
)

// Traces exports a process's spans.
type Traces struct {
	// Tracer is off if there is no collector.
	Tracer span.Tracer
	close  func(context.Context) error
}

// NewTraces does no I/O, and with a nil collector nothing at all. The SDK reads the variables for
// the sampler, the batches and the resource from the process's environment.
func NewTraces(to *Collector, service, version string, logger *slog.Logger) *Traces {
	if to == nil {
		return &Traces{close: func(context.Context) error { return nil }}
	}
	described, err := resource.New(context.Background(),
		resource.WithAttributes(attribute.String("service.name", service), attribute.String("service.version", version)),
		resource.WithHost(), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		logger.Warn("traces lack some of OTEL_RESOURCE_ATTRIBUTES", "error", err)
	}
	client := &http.Client{
		Transport: &http.Transport{TLSClientConfig: to.tls.Clone(), IdleConnTimeout: time.Minute},
		// A redirect would carry the headers, and any key in them, to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	exporter := must(otlptrace.New(context.Background(), &uploader{to: to, client: client, logger: logger}))
	provider := sdk.NewTracerProvider(sdk.WithResource(described), sdk.WithBatcher(exporter))
	return &Traces{Tracer: span.NewTracer(provider), close: provider.Shutdown}
}

// Close sends the spans that are left, if the collector takes them at once.
func (t *Traces) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), lastSpansTimeout)
	defer cancel()
	_ = t.close(ctx) // Lost spans are no reason for a stop to fail.
}

// uploader speaks OTLP over HTTP. OpenTelemetry's own client for that links all of gRPC.
type uploader struct {
	to      *Collector
	client  *http.Client
	logger  *slog.Logger
	failing atomic.Bool
}

func (*uploader) Start(context.Context) error { return nil }

func (u *uploader) Stop(context.Context) error {
	u.client.CloseIdleConnections()
	return nil
}

// UploadTraces logs the first failure of a series. Given the error, the SDK would log each one.
func (u *uploader) UploadTraces(ctx context.Context, spans []*otlp.ResourceSpans) error {
	ctx, cancel := context.WithTimeout(ctx, u.to.timeout)
	defer cancel()
	err := u.upload(ctx, spans)
	if failed := u.failing.Swap(err != nil); err != nil && !failed {
		u.logger.Warn("the trace collector takes no spans, so they are dropped until it does", "error", err)
	} else if err == nil && failed {
		u.logger.Info("the trace collector takes spans again")
	}
	return nil
}

func (u *uploader) upload(ctx context.Context, spans []*otlp.ResourceSpans) error {
	// TracesData has the same encoding as the export request, whose package needs gRPC.
	body, err := proto.Marshal(&otlp.TracesData{ResourceSpans: spans})
	if err != nil {
		return fmt.Errorf("encode spans: %w", err)
	}
	if u.to.gzip {
		body = compressed(body)
	}
	for wait := firstRetry; ; wait *= 2 {
		again, asked, err := u.post(ctx, body)
		if !again {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(max(wait, asked)):
		}
	}
}

// post reports whether to try again, and after how long if the collector said.
func (u *uploader) post(ctx context.Context, body []byte) (again bool, after time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, u.to.url, bytes.NewReader(body))
	if err != nil {
		return false, 0, withoutURL(err)
	}
	request.Header = u.to.headers.Clone()
	request.Header.Set("Content-Type", "application/x-protobuf")
	if u.to.gzip {
		request.Header.Set("Content-Encoding", "gzip")
	}
	response, err := u.client.Do(request)
	if err != nil {
		return true, 0, withoutURL(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // A connection is reused only once it is read.
	if response.StatusCode/100 == 2 {
		return false, 0, nil
	}
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		again = true
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	return again, time.Duration(seconds) * time.Second, fmt.Errorf("it answered %d", response.StatusCode)
}

// withoutURL drops the endpoint from an error, since it may hold a key.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

func compressed(body []byte) []byte {
	var packed bytes.Buffer
	// Writing to memory cannot fail.
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(body)
	_ = w.Close()
	return packed.Bytes()
}
