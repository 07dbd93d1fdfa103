package queue

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"hopline/internal/platform/mongodb"
)

const (
	workersKey = "queue:workers"
	sinceKey   = "queue:since"

	heartbeatEvery = 2 * time.Second
	// workerTimeout is how long after its last heartbeat a worker counts as gone.
	workerTimeout = 15 * time.Second
)

// Worker is a process that runs jobs.
type Worker struct {
	Host    string
	PID     int
	Started time.Time
	// Jobs has the period of each job, or zero.
	Jobs map[string]time.Duration
}

// workerEntry is a worker as Redis stores it. A dead worker's entry stays until another worker
// runs, so that its jobs are still listed.
type workerEntry struct {
	Worker
	// Seen is the last heartbeat, by Redis's clock so that the machines' clocks need not agree.
	// It is zero once the worker has stopped.
	Seen time.Time

	id   string
	live bool
}

// Workers lists the live workers, oldest first.
func (q *Queue) Workers(ctx context.Context) ([]Worker, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	entries, err := q.workerEntries(ctx)
	var live []Worker
	for _, m := range entries {
		if m.live {
			live = append(live, m.Worker)
		}
	}
	return live, unavailable(err)
}

func (q *Queue) workerEntries(ctx context.Context) ([]workerEntry, error) {
	pipe := q.redis.Pipeline()
	now, stored := pipe.Time(ctx), pipe.HGetAll(ctx, workersKey)
	if err := execute(ctx, pipe); err != nil {
		return nil, err
	}
	var entries []workerEntry
	for id, entry := range stored.Val() {
		m := workerEntry{id: id}
		m.live = json.Unmarshal([]byte(entry), &m) == nil && now.Val().Sub(m.Seen) < workerTimeout
		entries = append(entries, m)
	}
	slices.SortFunc(entries, func(a, b workerEntry) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.id, b.id)) })
	return entries, nil
}

// jobsOf returns each job's period and its number of workers.
func jobsOf(entries []workerEntry) map[string]Status {
	jobs := map[string]Status{}
	for _, m := range entries {
		for name, every := range m.Jobs {
			s := jobs[name]
			s.Every = every
			if m.live {
				s.Workers++
			}
			jobs[name] = s
		}
	}
	return jobs
}

// heartbeat keeps this worker listed, records its jobs' failures, and calls markReady for each job
// that has a pending task, until ctx ends.
func (q *Queue) heartbeat(ctx context.Context, logger *slog.Logger, jobs []Job, markReady func(job string)) {
	host, _ := os.Hostname() // A worker with no name is still listed.
	self := workerEntry{id: rand.Text(), Worker: Worker{Host: host, PID: os.Getpid(), Started: time.Now(), Jobs: map[string]time.Duration{}}}
	for _, job := range jobs {
		self.Jobs[job.Name] = job.Every
	}
	for {
		pending, err := q.jobsWith(ctx, jobs, "pending")
		for _, job := range pending {
			markReady(job)
		}
		if err == nil {
			err = errors.Join(q.register(ctx, self), q.recordFailures(ctx, jobs))
		}
		if err != nil {
			logger.Debug("the worker's heartbeat failed", "error", err)
		}
		if mongodb.Pause(ctx, heartbeatEvery) != nil {
			break
		}
	}

	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
	defer cancel()
	// If this write fails, the worker counts as gone after workerTimeout.
	if entry, err := json.Marshal(self); err == nil {
		q.redis.HSet(last, workersKey, self.id, entry)
	}
}

// jobsWith returns the jobs that have tasks in a state. While none has, that takes one command.
func (q *Queue) jobsWith(ctx context.Context, jobs []Job, state string) (found []string, err error) {
	keys := make([]string, len(jobs))
	for i, job := range jobs {
		keys[i] = asynqKey(job.Name, state)
	}
	if n, err := q.redis.Exists(ctx, keys...).Result(); n == 0 {
		return nil, err
	}
	pipe, exists := q.redis.Pipeline(), make([]*redis.IntCmd, len(keys))
	for i, key := range keys {
		exists[i] = pipe.Exists(ctx, key)
	}
	err = execute(ctx, pipe)
	for i, job := range jobs {
		if exists[i].Val() > 0 {
			found = append(found, job.Name)
		}
	}
	return found, err
}

// register renews this worker's entry, or writes it again after a wipe of Redis.
func (q *Queue) register(ctx context.Context, self workerEntry) error {
	entries, err := q.workerEntries(ctx)
	if err != nil {
		return err
	}
	if self.Seen, err = q.redis.Time(ctx).Result(); err != nil {
		return err
	}
	entry, err := json.Marshal(self)
	if err != nil {
		return err
	}
	pipe := q.redis.TxPipeline()
	for _, m := range entries {
		if !m.live {
			pipe.HDel(ctx, workersKey, m.id)
		}
	}
	pipe.HSet(ctx, workersKey, self.id, entry)
	if !slices.ContainsFunc(entries, func(m workerEntry) bool { return m.id == self.id }) {
		for name := range self.Jobs {
			pipe.HSetNX(ctx, sinceKey, name, self.Seen.UnixMilli())
		}
	}
	return execute(ctx, pipe)
}
