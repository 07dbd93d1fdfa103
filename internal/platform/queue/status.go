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

// patience bounds a call that someone waits for, since a frozen Redis accepts connections.
const patience = 3 * time.Second

var errDown = fault.New(fault.Unavailable, "Redis, which holds the queues, is not answering. Try again shortly.")

// Status is what Redis knows of one queue. A wipe starts its history again.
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

// asynqKey names one of asynq's own keys. Its inspector takes no context, and samples each queue's
// memory at every call, which is too much for every scrape of the metrics.
func asynqKey(job, part string) string { return "asynq:{" + job + "}:" + part }

func ownKey(job, part string) string { return "queue:{" + job + "}:" + part }

func minuteKey(job string, at time.Time) string {
	return ownKey(job, "minute:"+strconv.FormatInt(at.Unix()/60, 10))
}

// Statuses lists by name the queues that workers serve, or last served, and any other that holds tasks.
func (q *Queue) Statuses(ctx context.Context) ([]Status, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	workers, err := q.roster(ctx)
	if err != nil {
		return nil, down(err)
	}
	used, err := q.redis.SMembers(ctx, "asynq:queues").Result()
	if err != nil {
		return nil, down(err)
	}
	offered := offers(workers)
	names := slices.AppendSeq(used, maps.Keys(offered))
	slices.Sort(names)
	names = slices.Compact(names)

	now, pipe := time.Now(), q.redis.Pipeline()
	all, readers := make([]Status, len(names)), make([]func() string, len(names))
	for i, name := range names {
		all[i] = offered[name]
		all[i].Name = name
		readers[i] = askStatus(ctx, pipe, &all[i], now)
	}
	if err := execute(ctx, pipe); err != nil {
		return nil, down(err)
	}
	queuedAt := map[int]*redis.StringCmd{}
	for i, read := range readers {
		if oldest := read(); oldest != "" {
			queuedAt[i] = pipe.HGet(ctx, asynqKey(names[i], "t:"+oldest), "pending_since")
		}
	}
	if err := execute(ctx, pipe); err != nil {
		return nil, down(err)
	}
	for i, reply := range queuedAt {
		if nanos := number(reply); nanos > 0 {
			all[i].Latency = max(now.Sub(time.Unix(0, nanos)), 0)
		}
	}
	return slices.DeleteFunc(all, func(s Status) bool {
		_, served := offered[s.Name]
		return !served && (s.Waiting == 0 || !s.Since.IsZero() && len(offered) > 0)
	}), nil
}

// askStatus adds a queue's questions to pipe. Once that has run, read fills s, and returns the
// id of the oldest waiting task.
func askStatus(ctx context.Context, pipe redis.Pipeliner, s *Status, now time.Time) (read func() string) {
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
		s.ProcessedToday, s.FailedToday, s.PerMinute = number(processed), number(failed), number(perMinute)
		s.LastSuccess, s.Since = moment(success), moment(since)
		if s.Every > 0 && s.Workers > 0 && !s.Paused {
			s.NextRun = now.Truncate(s.Every).Add(s.Every)
		}
		return oldest.Val()
	}
}

// noteSuccess has no error to give: the work is done, whether or not Redis hears of it.
func (q *Queue) noteSuccess(ctx context.Context, job string) {
	ctx, cancel := context.WithTimeout(ctx, patience)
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

// number is zero for a missing key.
func number(reply *redis.StringCmd) int64 {
	n, _ := reply.Int64()
	return n
}

func moment(reply *redis.StringCmd) time.Time {
	if millis := number(reply); millis > 0 {
		return time.UnixMilli(millis)
	}
	return time.Time{}
}

// down returns nil for nil.
func down(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (%w)", errDown, err)
}
