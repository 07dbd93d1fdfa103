package telemetry

import (
	"context"
	"log/slog"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"google.golang.org/grpc/status"
)

// logLibraryWarnings sends OpenTelemetry's own reports, such as that of a bad variable, to the logger.
// The library has one logger for the whole process.
func logLibraryWarnings(logger *slog.Logger) {
	otel.SetLogger(logr.FromSlogHandler(libraryHandler{logger.Handler()}))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logger.Warn("OpenTelemetry reports a problem", "problem", err) }))
}

// libraryHandler logs OpenTelemetry's errors and warnings as warnings. It keeps only the message
// and the variable's name, because the other attributes can quote a value, such as a private key.
type libraryHandler struct{ slog.Handler }

// Enabled includes the debug level, at which the SDK reports a bad number.
func (libraryHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelDebug
}

func (h libraryHandler) Handle(ctx context.Context, record slog.Record) error {
	var variable slog.Attr
	for attr := range record.Attrs {
		if attr.Key == "environment variable" {
			variable = slog.Any("variable", attr.Value)
		}
	}
	if record.Level > slog.LevelDebug || variable.Key != "" {
		slog.New(h.Handler).WarnContext(ctx, "OpenTelemetry reports a problem", "problem", record.Message, variable)
	}
	return nil
}

// loggingExporter logs the start and the end of a collector's outage. The SDK would log every failed batch.
type loggingExporter struct {
	sdk.SpanExporter
	logger  *slog.Logger
	failing atomic.Bool
}

func (e *loggingExporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	err := e.SpanExporter.ExportSpans(ctx, spans)
	if wasFailing := e.failing.Swap(err != nil); err != nil && !wasFailing {
		e.logger.Warn("the trace collector takes no spans, so they are dropped until it does", "error", withoutSecrets(err))
	} else if err == nil && wasFailing {
		e.logger.Info("the trace collector takes spans again")
	}
	return nil
}

var urlOrResponse = regexp.MustCompile(`(?s)https?://[^\s"]+|body: .*|partial success: .*`)

// withoutSecrets describes a failed export without the endpoint's URL, whose path may hold a key,
// and without the collector's own text, which may quote a header that it refused.
func withoutSecrets(err error) string {
	if s, ok := status.FromError(err); ok && !strings.Contains(s.Message(), "connection error: desc") {
		return "gRPC status " + s.Code().String()
	}
	return urlOrResponse.ReplaceAllString(err.Error(), "…")
}
