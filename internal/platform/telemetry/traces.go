package telemetry

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"google.golang.org/grpc"

	"hopline/internal/platform/telemetry/span"
)

// flushTimeout is the longest that a collector can delay a shutdown.
const flushTimeout = 2 * time.Second

// Traces exports a process's spans. The zero value exports none.
type Traces struct {
	// Tracer starts no spans while tracing is off.
	Tracer   span.Tracer
	provider *sdk.TracerProvider
	exporter *otlptrace.Exporter
}

// NewTraces starts exporting spans if the process's OTEL_* variables name a collector.
// OpenTelemetry reads those variables itself. A bad value is logged as a warning.
func NewTraces(service, version string, logger *slog.Logger) *Traces {
	if !tracingWanted(logger) {
		return &Traces{}
	}
	logLibraryWarnings(logger)
	exporter, err := otlptrace.New(context.Background(), newClient(logger))
	if err != nil {
		logger.Warn("tracing is off, because the exporter cannot start", "error", err)
		return &Traces{}
	}
	process, err := resource.New(context.Background(),
		resource.WithAttributes(attribute.String("service.name", service), attribute.String("service.version", version)),
		resource.WithHost(), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		logger.Warn("traces lack some of OTEL_RESOURCE_ATTRIBUTES", "error", err)
	}
	provider := sdk.NewTracerProvider(sdk.WithResource(process), sdk.WithBatcher(&loggingExporter{SpanExporter: exporter, logger: logger}))
	return &Traces{Tracer: span.NewTracer(provider), provider: provider, exporter: exporter}
}

// Close sends the remaining spans, and drops those that the collector has not taken within flushTimeout.
func (t *Traces) Close() {
	if t.provider == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	// When the provider times out, it leaves the exporter retrying in the background.
	context.AfterFunc(ctx, func() { _ = t.exporter.Shutdown(ctx) })
	_ = t.provider.Shutdown(ctx) // Lost spans are no reason for a shutdown to fail.
}

// tracingWanted reads the variables that turn tracing on and off, which the Go SDK leaves to its caller.
// Given no endpoint, or one that they cannot parse, the exporters would send to localhost.
func tracingWanted(logger *slog.Logger) bool {
	exporter, endpoint := strings.ToLower(getenv("OTEL_TRACES_EXPORTER")), exporterSetting("ENDPOINT")
	if strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true") || exporter == "none" || exporter == "" && endpoint == "" {
		return false
	}
	if _, err := url.Parse(endpoint); err != nil || endpoint == "" && exporter != "otlp" {
		logger.Warn("tracing is off until OTEL_EXPORTER_OTLP_ENDPOINT is a URL, such as http://localhost:4318")
		return false
	}
	if exporter != "" && exporter != "otlp" {
		logger.Warn("OTEL_TRACES_EXPORTER is ignored: write otlp or none")
	}
	return true
}

func newClient(logger *slog.Logger) otlptrace.Client {
	overGRPC := []otlptracegrpc.Option{otlptracegrpc.WithDialOption(grpc.WithNoProxy())}
	overHTTP := []otlptracehttp.Option{otlptracehttp.WithProxy(directOnly)}
	if exporterSetting("ENDPOINT") == "" {
		// The specification's default is a collector on localhost without TLS. The exporters would use TLS.
		overGRPC, overHTTP = append(overGRPC, otlptracegrpc.WithInsecure()), append(overHTTP, otlptracehttp.WithInsecure())
	}
	switch strings.ToLower(exporterSetting("PROTOCOL")) {
	case "grpc":
		return otlptracegrpc.NewClient(overGRPC...)
	case "", "http/protobuf", "http/json":
	default:
		logger.Warn("OTEL_EXPORTER_OTLP_PROTOCOL is ignored: write http/protobuf, http/json or grpc")
	}
	return otlptracehttp.NewClient(overHTTP...)
}

// directOnly chooses no proxy, and refuses a redirect, which would carry secret headers to another host.
// Passing an [http.Client] with CheckRedirect would make the exporter ignore its TLS and timeout variables.
func directOnly(request *http.Request) (*url.URL, error) {
	if request.Response != nil {
		return nil, errors.New("the collector answered with a redirect")
	}
	return nil, nil
}

// exporterSetting prefers the variable for traces to the one for all signals, as the exporters do.
func exporterSetting(name string) string {
	return cmp.Or(getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), getenv("OTEL_EXPORTER_OTLP_"+name))
}

func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }
