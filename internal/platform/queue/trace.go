package queue

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"hopline/internal/platform/telemetry/span"
)

// untracedSampleEvery is how often each job traces a task that no traced request sent.
// Tracing them all would give several traces a second.
const untracedSampleEvery = time.Minute

// Trace makes [Queue.Work] trace its tasks. Call it first.
func (q *Queue) Trace(tracer span.Tracer) { q.tracer = tracer }

// taskTracer begins the spans of one job's tasks.
type taskTracer struct {
	tracer span.Tracer
	job    string
	sample rate.Sometimes
}

func (q *Queue) tracerFor(job string) *taskTracer {
	return &taskTracer{tracer: q.tracer, job: job, sample: rate.Sometimes{Interval: untracedSampleEvery}}
}

func (t *taskTracer) begin(ctx context.Context, headers map[string]string) (context.Context, span.Span) {
	wanted := len(headers) > 0
	if !wanted {
		t.sample.Do(func() { wanted = true })
	}
	if !wanted {
		return ctx, span.Span{}
	}
	ctx, step := t.tracer.Task(ctx, "process "+t.job, headers)
	describeTask(step, t.job)
	return ctx, step
}

func describeTask(step span.Span, job string) {
	step.Set("messaging.system", "asynq")
	step.Set("messaging.destination.name", job)
}
