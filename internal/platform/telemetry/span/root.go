package span

import (
	"context"
	"errors"
	"os"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Tracer starts the outermost span of a request or a task. The zero value starts none.
type Tracer struct{ start startFunc }

type startFunc func(ctx context.Context, name string, kind trace.SpanKind) (context.Context, trace.Span)

// NewTracer returns a tracer whose spans go to the provider.
func NewTracer(provider trace.TracerProvider) Tracer {
	tracer := provider.Tracer(Scope)
	return Tracer{func(ctx context.Context, name string, kind trace.SpanKind) (context.Context, trace.Span) {
		return tracer.Start(ctx, name, trace.WithSpanKind(kind))
	}}
}

// On reports whether the process exports traces.
func (t Tracer) On() bool { return t.start != nil }

// Request starts the span of a request. parent is its traceparent header, which may be empty or wrong.
func (t Tracer) Request(ctx context.Context, name, parent string) (context.Context, Span) {
	return t.root(ctx, name, parent, trace.SpanKindServer)
}

// Task starts the span of a task, in the trace that [Headers] described if there was one.
func (t Tracer) Task(ctx context.Context, name string, headers map[string]string) (context.Context, Span) {
	return t.root(ctx, name, headers[header], trace.SpanKindConsumer)
}

func (t Tracer) root(ctx context.Context, name, parent string, kind trace.SpanKind) (context.Context, Span) {
	if !t.On() {
		return ctx, Span{}
	}
	ctx, _ = t.start(propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{header: parent}), name, kind)
	return ctx, Of(ctx)
}

func errorType(err error) string {
	switch {
	case errors.Is(err, context.Canceled):
		return "canceled"
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return "timeout"
	default:
		return "_OTHER" // OpenTelemetry's conventions use this for an error of no known type.
	}
}
