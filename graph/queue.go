package graph

import (
	"context"
	"maps"
	"slices"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/sliceutil"
)

func (r queryResolver) Queues(ctx context.Context) ([]generated.Queue, error) {
	all, err := r.queues.Statuses(ctx, auth.From(ctx))
	return sliceutil.Map(all, queueNode), err
}

func (r queryResolver) QueueWorkers(ctx context.Context) ([]generated.QueueWorker, error) {
	workers, err := r.queues.Workers(ctx, auth.From(ctx))
	return sliceutil.Map(workers, workerNode), err
}

func (r queryResolver) FailedTasks(ctx context.Context, name string) ([]queue.Failure, error) {
	return r.queues.Failures(ctx, auth.From(ctx), name)
}

func (r mutationResolver) PauseQueue(ctx context.Context, name string) (*generated.DonePayload, error) {
	return done(ctx, r.queues.Pause(ctx, auth.From(ctx), name))
}

func (r mutationResolver) ResumeQueue(ctx context.Context, name string) (*generated.DonePayload, error) {
	return done(ctx, r.queues.Resume(ctx, auth.From(ctx), name))
}

func (r mutationResolver) RunJob(ctx context.Context, name string) (*generated.DonePayload, error) {
	return done(ctx, r.queues.RunNow(ctx, auth.From(ctx), name))
}

func (r mutationResolver) RetryFailedTask(ctx context.Context, name, id string) (*generated.DonePayload, error) {
	return done(ctx, r.queues.Retry(ctx, auth.From(ctx), name, id))
}

func (r mutationResolver) DeleteFailedTask(ctx context.Context, name, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.queues.DeleteFailure(ctx, auth.From(ctx), name, id))
}

func (r mutationResolver) ClearFailedTasks(ctx context.Context, name string) (*generated.DonePayload, error) {
	return done(ctx, r.queues.ClearFailures(ctx, auth.From(ctx), name))
}

func queueNode(s queue.Status) generated.Queue {
	return generated.Queue{
		Name:                s.Name,
		Paused:              s.Paused,
		Waiting:             s.Waiting,
		Running:             s.Running,
		LatencySeconds:      s.Latency.Seconds(),
		SucceededLastMinute: s.PerMinute,
		ProcessedToday:      s.ProcessedToday,
		FailedToday:         s.FailedToday,
		FailedTaskCount:     s.Failures,
		WorkerCount:         s.Workers,
		EverySeconds:        ptr.OrNil(s.Every.Seconds()),
		NextRunAt:           timeOrNull(s.NextRun),
		LastSucceededAt:     timeOrNull(s.LastSuccess),
	}
}

func workerNode(w queue.Worker) generated.QueueWorker {
	return generated.QueueWorker{Host: w.Host, Pid: w.PID, StartedAt: w.Started, Queues: slices.Sorted(maps.Keys(w.Jobs))}
}
