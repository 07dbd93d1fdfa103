// Package queue runs background jobs on asynq.
//
// Redis may be wiped at any time, so a task is never the only record of its work, and a job must
// be harmless to repeat. While Redis is down, enqueueing fails and workers wait.
package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"hopline/internal/platform/redisdb"
	"hopline/internal/platform/telemetry/span"
	"hopline/internal/platform/wake"
)

// Job is one kind of background work. Each has its own queue and slots, so none can starve another.
type Job struct {
	// Name names both the task type and its queue.
	Name string
	// Every makes the job periodic: it runs once in each such period, however many workers there are.
	Every time.Duration
	// Topics, if there are any, are the writes that can give a periodic job work. The job then
	// skips more and more periods while there are none, as [wake.Signal.Wait] describes.
	Topics []wake.Topic
	// Concurrency is how many of its tasks one worker runs at once. Zero means one.
	Concurrency int
	// Run does the work. A periodic job gets no payload.
	Run func(ctx context.Context, payload []byte) error
}

func (j Job) slots() int { return max(j.Concurrency, 1) }

// Periodic returns a job that runs once in each period. Given topics, it skips periods while they are quiet.
func Periodic(name string, every time.Duration, run func(context.Context) error, topics ...wake.Topic) Job {
	return Job{Name: name, Every: every, Topics: topics, Run: func(ctx context.Context, _ []byte) error { return run(ctx) }}
}

// Queue is a connection to the task queues.
type Queue struct {
	redis     *redis.Client
	inspector *asynq.Inspector
	tracer    span.Tracer
}

// Connect succeeds while Redis is down. The queue has its own client, which retries, because asynq
// would spin on one that fails at once.
func Connect(redisURL string) (*Queue, error) {
	client, err := redisdb.ConnectRetrying(redisURL)
	if err != nil {
		return nil, err
	}
	redisdb.Trace(client)
	return &Queue{redis: client, inspector: asynq.NewInspectorFromRedisClient(client)}, nil
}

// Close ends the connection. Stop [Queue.Work] first.
func (q *Queue) Close() error { return q.redis.Close() }

// Enqueue adds a task for the named job, unless one with that id is there already.
// A task that fails is not retried, and only a [Failure] is kept of it. The sender must send it again.
func (q *Queue) Enqueue(ctx context.Context, job, id string, payload []byte) error {
	return q.enqueue(ctx, job, payload, asynq.TaskID(id))
}

// Offer adds a task under each id, unless the job has tasks waiting. It is for a caller that works out
// again and again what there is to do, whose tasks must not pile up. It fails with [ErrFull] if no worker can get them.
func (q *Queue) Offer(ctx context.Context, job string, payloads map[string][]byte) error {
	waiting, err := q.redis.LLen(ctx, asynqKey(job, "pending")).Result()
	if err != nil {
		return fmt.Errorf("count the tasks of %s: %w", job, err)
	}
	if waiting > 0 {
		if q.Full(ctx) {
			return ErrFull
		}
		return nil
	}
	for id, payload := range payloads {
		if err := q.Enqueue(ctx, job, id, payload); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) enqueue(ctx context.Context, job string, payload []byte, opts ...asynq.Option) error {
	// An asynq client registers each queue only once, so after a wipe [Queue.Waiting] would
	// find none of a long-lived client's tasks.
	client := asynq.NewClientFromRedisClient(q.redis)
	ctx, step := span.Send(ctx, "send "+job)
	describeTask(step, job)
	task := asynq.NewTaskWithHeaders(job, payload, span.Headers(ctx))
	_, err := client.EnqueueContext(ctx, task, append(opts, asynq.Queue(job), asynq.MaxRetry(0))...)
	switch {
	case err == nil:
		q.redis.Publish(ctx, readyChannel, job) // If this fails, a worker's heartbeat finds the task.
	case errors.Is(err, asynq.ErrTaskIDConflict):
		err = nil
	case outOfMemory(err):
		err = ErrFull
	}
	step.End(err)
	if err != nil {
		return fmt.Errorf("enqueue %s: %w", job, err)
	}
	return nil
}

// Waiting reports whether the task is still in its queue, untouched by any worker.
func (q *Queue) Waiting(job, id string) (bool, error) {
	info, err := q.inspector.GetTaskInfo(job, id)
	if errors.Is(err, asynq.ErrTaskNotFound) || errors.Is(err, asynq.ErrQueueNotFound) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("look up a task of %s: %w", job, err)
	}
	return info.State == asynq.TaskStatePending, nil
}
