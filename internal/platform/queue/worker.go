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
)

// Work runs the jobs, and schedules the periodic ones, until ctx ends.
// Tasks under way then see their contexts end, and Work returns once they have.
func (q *Queue) Work(ctx context.Context, logger *slog.Logger, jobs ...Job) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	running.Go(func() { q.attend(ctx, logger, jobs) })
	for _, job := range jobs {
		logger := logger.With("job", job.Name)
		server := asynq.NewServerFromRedisClient(q.redis, asynq.Config{
			Concurrency:       max(job.Concurrency, 1),
			Queues:            map[string]int{job.Name: 1},
			TaskCheckInterval: job.pickup(),
			ShutdownTimeout:   5 * time.Second,
			Logger:            asynqLogger{logger},
			LogLevel:          asynq.WarnLevel,
		})
		if err := server.Start(handler(ctx, q.counted(job), q.tracerFor(job.Name), logger)); err != nil {
			return fmt.Errorf("start the %s queue: %w", job.Name, err)
		}
		running.Go(func() {
			if job.Every > 0 {
				q.schedule(ctx, job, logger)
			}
			<-ctx.Done()
			server.Shutdown()
		})
	}
	<-ctx.Done()
	return nil
}

// pickup is how often an idle worker looks for a task. Someone waits for a task that was sent.
func (j Job) pickup() time.Duration {
	if j.Every == 0 {
		return 50 * time.Millisecond
	}
	return min(j.Every/2, 400*time.Millisecond)
}

// handler is not a method, which would show asynq's and Redis's types to every package that has
// a job, and cost each of them seconds to compile.
func handler(working context.Context, j Job, tracer *taskTracer, logger *slog.Logger) asynq.HandlerFunc {
	return func(ctx context.Context, task *asynq.Task) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(working, cancel)()

		ctx, step := tracer.begin(ctx, task.Headers())
		err := j.Run(ctx, task.Payload())
		step.End(err)
		if err == nil || working.Err() != nil {
			// A stop is no failure: the next period, or the sender, takes the work up again.
			return nil
		}
		logger.ErrorContext(ctx, "task failed", "error", err)
		return err
	}
}

// schedule enqueues one task in each period. Every worker tries; the period is the task's id,
// which stays taken until the period is over, so one of them succeeds.
func (q *Queue) schedule(ctx context.Context, job Job, logger *slog.Logger) {
	var last string
	for {
		period := time.Now().Truncate(job.Every)
		wait := time.Until(period.Add(job.Every))
		id := strconv.FormatInt(period.UnixMilli(), 10)

		// Periods that pass during a long run are not made up for.
		waiting, err := q.Waiting(job.Name, last)
		if err == nil && !waiting {
			last = id
			err = q.enqueue(ctx, job.Name, nil, asynq.TaskID(id), asynq.Retention(job.Every+time.Second))
		}
		if err != nil {
			logger.Debug("job not scheduled", "error", err)
			wait = min(wait, time.Second)
		}
		if mongodb.Pause(ctx, wait) != nil {
			return
		}
	}
}

// counted returns the job with its successes noted for [Queue.Statuses].
func (q *Queue) counted(job Job) Job {
	run := job.Run
	job.Run = func(ctx context.Context, payload []byte) error {
		err := run(ctx, payload)
		if err == nil {
			q.noteSuccess(ctx, job.Name)
		}
		return err
	}
	return job
}

type asynqLogger struct{ logger *slog.Logger }

func (l asynqLogger) Debug(args ...any) { l.logger.Debug(fmt.Sprint(args...)) }
func (l asynqLogger) Info(args ...any)  { l.logger.Info(fmt.Sprint(args...)) }
func (l asynqLogger) Warn(args ...any)  { l.logger.Warn(fmt.Sprint(args...)) }
func (l asynqLogger) Error(args ...any) { l.logger.Error(fmt.Sprint(args...)) }
func (l asynqLogger) Fatal(args ...any) { l.logger.Error(fmt.Sprint(args...)) }
