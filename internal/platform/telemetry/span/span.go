// Package span adds child spans to the trace that a context is in. Outside a sampled trace it does nothing.
//
// A span takes names that are fixed at build time, and numbers. It never takes a URL, an address,
// a command's values or an error's text, any of which may hold what a visitor or a user sent.
package span

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Scope is the instrumentation scope of every span.
const Scope = "hopline"

// header is the only trace header that is propagated. Baggage and tracestate can hold any text from a caller.
const header = "traceparent"

// Span is a span in progress. The zero value records nothing.
type Span struct{ span trace.Span }

// Of returns the current span of ctx.
func Of(ctx context.Context) Span {
	if s := trace.SpanFromContext(ctx); s.IsRecording() {
		return Span{s}
	}
	return Span{}
}

// Start starts a span for work within this process.
func Start(ctx context.Context, name string) (context.Context, Span) {
	return start(ctx, name, trace.SpanKindInternal)
}

// Call starts a span for a call to a store.
func Call(ctx context.Context, name string) (context.Context, Span) {
	return start(ctx, name, trace.SpanKindClient)
}

// Send starts a span for queueing a task.
func Send(ctx context.Context, name string) (context.Context, Span) {
	return start(ctx, name, trace.SpanKindProducer)
}

func start(ctx context.Context, name string, kind trace.SpanKind) (context.Context, Span) {
	parent := Of(ctx)
	if !parent.Recording() {
		return ctx, Span{}
	}
	ctx, s := parent.span.TracerProvider().Tracer(Scope).Start(ctx, name, trace.WithSpanKind(kind))
	return ctx, Span{s}
}

// Leave returns ctx without its trace, for long-lived work such as a subscription.
func Leave(ctx context.Context) context.Context {
	return trace.ContextWithSpanContext(ctx, trace.SpanContext{})
}

// Recording reports whether the span is sampled, so that a caller can skip computing attributes.
func (s Span) Recording() bool { return s.span != nil }

// Rename replaces the span's name.
func (s Span) Rename(name string) {
	if s.Recording() {
		s.span.SetName(name)
	}
}

// Set adds an attribute, unless its value is empty.
func (s Span) Set(key, value string) {
	if s.Recording() && value != "" {
		s.span.SetAttributes(attribute.String(key, value))
	}
}

// SetInt adds an attribute.
func (s Span) SetInt(key string, value int) {
	if s.Recording() {
		s.span.SetAttributes(attribute.Int(key, value))
	}
}

// Fail marks the span as failed, with a word for the kind of failure.
func (s Span) Fail(kind string) {
	if s.Recording() {
		s.span.SetStatus(codes.Error, "")
		s.Set("error.type", kind)
	}
}

// End finishes the span, as failed if err is not nil.
func (s Span) End(err error) {
	if !s.Recording() {
		return
	}
	if err != nil {
		s.Fail(errorType(err))
	}
	s.span.End()
}

// Headers returns what another process needs to go on with the trace, or nil outside one.
func Headers(ctx context.Context) map[string]string {
	if !Of(ctx).Recording() {
		return nil
	}
	headers := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, headers)
	return headers
}
