package telemetry

import (
	"context"
	"io"
	"log/slog"

	"go.opentelemetry.io/otel/trace"
)

// NewLogger returns a logger that writes a line for each record, as JSON or else as key=value.
// A record whose context is in a trace has trace_id and span_id.
func NewLogger(out io.Writer, level slog.Level, asJSON bool) *slog.Logger {
	opts := &slog.HandlerOptions{Level: level}
	if asJSON {
		return slog.New(traceIDHandler{slog.NewJSONHandler(out, opts)})
	}
	return slog.New(traceIDHandler{slog.NewTextHandler(out, opts)})
}

// traceIDHandler adds the ids of the context's span to each record.
type traceIDHandler struct{ slog.Handler }

func (h traceIDHandler) Handle(ctx context.Context, record slog.Record) error {
	if in := trace.SpanContextFromContext(ctx); in.IsValid() {
		record = record.Clone()
		record.AddAttrs(slog.String("trace_id", in.TraceID().String()), slog.String("span_id", in.SpanID().String()))
	}
	return h.Handler.Handle(ctx, record)
}

func (h traceIDHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return traceIDHandler{h.Handler.WithAttrs(attrs)}
}

func (h traceIDHandler) WithGroup(name string) slog.Handler {
	return traceIDHandler{h.Handler.WithGroup(name)}
}
