package queue

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/hibiken/asynq"

	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/wake"
)

// longestSkip is the longest that a job with [Job.Topics] goes without a run.
const longestSkip = 30 * time.Second

// Work runs the jobs, and schedules the periodic ones, until ctx ends.
// Tasks under way then see their contexts end, and Work returns once they have.
func (q *Queue) Work(ctx context.Context, changes *wake.Stream, logger *slog.Logger, jobs ...Job) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	config := asynq.Config{
		Queues:            map[string]int{},
		TaskCheckInterval: time.Millisecond, // The dispatcher does the waiting.
		// No task is delayed or retried, and a finished one is kept only to hold its id.
		DelayedTaskCheckInterval: time.Hour,
		JanitorInterval:          30 * time.Second,
		ShutdownTimeout:          5 * time.Second,
		Logger:                   asynqLogger{logger},
		LogLevel:                 asynq.WarnLevel,
	}
	tasks, handlers := newDispatcher(ctx, q.redis, jobs), map[string]asynq.HandlerFunc{}
	for _, job := range jobs {
		config.Queues[job.Name] = 1
		config.Concurrency += job.slots()
		handlers[job.Name] = handler(ctx, q, job, logger.With("job", job.Name))
	}
	server := asynq.NewServerFromRedisClient(tasks, config)
	err := server.Start(asynq.HandlerFunc(func(ctx context.Context, task *asynq.Task) error {
		job, _ := asynq.GetQueueName(ctx)
		defer tasks.release(job)
		return handlers[job](ctx, task)
	}))
	if err != nil {
		return fmt.Errorf("start the queues: %w", err)
	}
	defer server.Shutdown()

	running.Go(tasks.listen)
	running.Go(func() { q.heartbeat(ctx, logger, jobs, tasks.markReady) })
	for _, job := range jobs {
		if job.Every > 0 {
			running.Go(func() { q.schedule(ctx, job, changes.Subscribe(job.Topics...), logger) })
		}
	}
	<-ctx.Done()
	return nil
}

// handler is not a method, which would show asynq's and Redis's types to every package that has
// a job, and cost each of them seconds to compile.
func handler(working context.Context, q *Queue, job Job, logger *slog.Logger) asynq.HandlerFunc {
	tracer := q.tracerFor(job.Name)
	return func(ctx context.Context, task *asynq.Task) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(working, cancel)()

		ctx, step := tracer.begin(ctx, task.Headers())
		err := job.Run(ctx, task.Payload())
		if err == nil {
			q.countSuccess(ctx, job.Name)
		}
		step.End(err)
		if err == nil || working.Err() != nil {
			// Stopping the worker does not fail a task. The next period, or the sender, repeats the work.
			return nil
		}
		logger.ErrorContext(ctx, "task failed", "error", err)
		return err
	}
}

// schedule enqueues a task in each period in which the job may have work. Every worker tries.
// The period is the task's id, which stays taken until the period is over, so only one succeeds.
func (q *Queue) schedule(ctx context.Context, job Job, changed *wake.Signal, logger *slog.Logger) {
	for ctx.Err() == nil {
		period := time.Now().Truncate(job.Every)
		// Periods that pass during a long run, or a pause, are not made up for.
		waiting, err := q.redis.LLen(ctx, asynqKey(job.Name, "pending")).Result()
		if err == nil && waiting == 0 {
			id := strconv.FormatInt(period.UnixMilli(), 10)
			err = q.enqueue(ctx, job.Name, nil, asynq.TaskID(id), asynq.Retention(job.Every+time.Second))
		}
		switch untilNext := time.Until(period.Add(job.Every)); {
		case err != nil:
			logger.Debug("job not scheduled", "job", job.Name, "error", err)
			_ = mongodb.Pause(ctx, min(job.Every, time.Second))
		case len(job.Topics) == 0:
			_ = mongodb.Pause(ctx, untilNext)
		default:
			_ = changed.Wait(ctx, untilNext, longestSkip)
		}
	}
}

type asynqLogger struct{ logger *slog.Logger }

func (l asynqLogger) Debug(args ...any) { l.logger.Debug(fmt.Sprint(args...)) }
func (l asynqLogger) Info(args ...any)  { l.logger.Info(fmt.Sprint(args...)) }
func (l asynqLogger) Warn(args ...any)  { l.logger.Warn(fmt.Sprint(args...)) }
func (l asynqLogger) Error(args ...any) { l.logger.Error(fmt.Sprint(args...)) }
func (l asynqLogger) Fatal(args ...any) { l.logger.Error(fmt.Sprint(args...)) }
