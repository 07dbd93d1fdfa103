package queue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"hopline/internal/platform/fault"
)

// callTimeout bounds a call that someone waits for. A frozen Redis accepts connections and never answers.
const callTimeout = 3 * time.Second

var errUnavailable = fault.New(fault.Unavailable, "Redis, which holds the queues, is not answering. Try again shortly.")

// Status is what Redis knows of one queue. A wipe of Redis resets it.
type Status struct {
	Name string
	// Every is zero unless the job is periodic.
	Every  time.Duration
	Paused bool
	// Waiting and Running count tasks, and Latency is how long the oldest has waited.
	Waiting, Running int64
	Latency          time.Duration
	// PerMinute counts the tasks that succeeded in the last whole minute.
	PerMinute int64
	// ProcessedToday includes FailedToday. The day is UTC's.
	ProcessedToday, FailedToday int64
	// Failures is how many [Queue.Failures] has.
	Failures int64
	// Workers counts the live processes that run the job.
	Workers int
	// LastSuccess is zero if there has been none since Since, when a worker first offered the job.
	LastSuccess, Since time.Time
	// NextRun is zero unless the job is periodic, has a worker and is not paused.
	NextRun time.Time
}

// asynqKey names one of asynq's own keys. They are read directly because asynq's inspector takes no
// context, and samples each queue's memory at every call, which costs too much for every scrape.
func asynqKey(job, part string) string { return "asynq:{" + job + "}:" + part }

func ownKey(job, part string) string { return "queue:{" + job + "}:" + part }

func minuteKey(job string, at time.Time) string {
	return ownKey(job, "minute:"+strconv.FormatInt(at.Unix()/60, 10))
}

// Statuses lists by name the queues that workers serve, or last served, and any other that holds tasks.
func (q *Queue) Statuses(ctx context.Context) ([]Status, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	workers, err := q.workerEntries(ctx)
	if err != nil {
		return nil, unavailable(err)
	}
	used, err := q.redis.SMembers(ctx, "asynq:queues").Result()
	if err != nil {
		return nil, unavailable(err)
	}
	known := jobsOf(workers)
	names := slices.AppendSeq(used, maps.Keys(known))
	slices.Sort(names)
	names = slices.Compact(names)

	now, pipe := time.Now(), q.redis.Pipeline()
	all, readers := make([]Status, len(names)), make([]func() string, len(names))
	for i, name := range names {
		all[i] = known[name]
		all[i].Name = name
		readers[i] = queryStatus(ctx, pipe, &all[i], now)
	}
	if err := execute(ctx, pipe); err != nil {
		return nil, unavailable(err)
	}
	queuedAt := map[int]*redis.StringCmd{}
	for i, read := range readers {
		if oldest := read(); oldest != "" {
			queuedAt[i] = pipe.HGet(ctx, asynqKey(names[i], "t:"+oldest), "pending_since")
		}
	}
	if err := execute(ctx, pipe); err != nil {
		return nil, unavailable(err)
	}
	for i, reply := range queuedAt {
		if nanos := intOf(reply); nanos > 0 {
			all[i].Latency = max(now.Sub(time.Unix(0, nanos)), 0)
		}
	}
	return slices.DeleteFunc(all, func(s Status) bool {
		_, served := known[s.Name]
		return !served && (s.Waiting == 0 || !s.Since.IsZero() && len(known) > 0)
	}), nil
}

// queryStatus adds the commands that read a queue's status to pipe. Once pipe has run, read fills s
// and returns the id of the oldest waiting task.
func queryStatus(ctx context.Context, pipe redis.Pipeliner, s *Status, now time.Time) (read func() string) {
	today := now.UTC().Format(time.DateOnly)
	var (
		paused    = pipe.Exists(ctx, asynqKey(s.Name, "paused"))
		waiting   = pipe.LLen(ctx, asynqKey(s.Name, "pending"))
		oldest    = pipe.LIndex(ctx, asynqKey(s.Name, "pending"), -1)
		running   = pipe.LLen(ctx, asynqKey(s.Name, "active"))
		processed = pipe.Get(ctx, asynqKey(s.Name, "processed:"+today))
		failed    = pipe.Get(ctx, asynqKey(s.Name, "failed:"+today))
		perMinute = pipe.Get(ctx, minuteKey(s.Name, now.Add(-time.Minute)))
		failures  = pipe.ZCount(ctx, ownKey(s.Name, "failures"), oldestKept(now), "+inf")
		success   = pipe.Get(ctx, ownKey(s.Name, "success"))
		since     = pipe.HGet(ctx, sinceKey, s.Name)
	)
	return func() string {
		s.Paused, s.Waiting, s.Running, s.Failures = paused.Val() == 1, waiting.Val(), running.Val(), failures.Val()
		s.ProcessedToday, s.FailedToday, s.PerMinute = intOf(processed), intOf(failed), intOf(perMinute)
		s.LastSuccess, s.Since = timeOf(success), timeOf(since)
		if s.Every > 0 && s.Workers > 0 && !s.Paused {
			s.NextRun = now.Truncate(s.Every).Add(s.Every)
		}
		return oldest.Val()
	}
}

// countSuccess records that a task has succeeded. It returns no error, since the work is done either way.
func (q *Queue) countSuccess(ctx context.Context, job string) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	now, pipe := time.Now(), q.redis.Pipeline()
	pipe.Set(ctx, ownKey(job, "success"), now.UnixMilli(), 0)
	pipe.Incr(ctx, minuteKey(job, now))
	pipe.Expire(ctx, minuteKey(job, now), 2*time.Minute)
	_ = execute(ctx, pipe)
}

// execute runs a pipeline in which a missing key is no error.
func execute(ctx context.Context, pipe redis.Pipeliner) error {
	commands, err := pipe.Exec(ctx)
	if !errors.Is(err, redis.Nil) {
		return err
	}
	for _, command := range commands {
		if err := command.Err(); err != nil && !errors.Is(err, redis.Nil) {
			return err
		}
	}
	return nil
}

// intOf returns the number in a reply, or zero for a missing key.
func intOf(reply *redis.StringCmd) int64 {
	n, _ := reply.Int64()
	return n
}

func timeOf(reply *redis.StringCmd) time.Time {
	if millis := intOf(reply); millis > 0 {
		return time.UnixMilli(millis)
	}
	return time.Time{}
}

// unavailable wraps an error from Redis for the caller. It returns nil for nil.
func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (%w)", errUnavailable, err)
}
