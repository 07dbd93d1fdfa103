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
	rosterKey = "queue:workers"
	sinceKey  = "queue:since"

	heartbeat = 2 * time.Second
	// silence is how long after its last heartbeat a worker counts as gone.
	silence = 15 * time.Second
)

// Worker is a process that runs jobs.
type Worker struct {
	Host    string
	PID     int
	Started time.Time
	// Jobs has the period of each job, or zero.
	Jobs map[string]time.Duration
}

// A member is a worker's entry in the roster. It outlasts the worker until another one runs, so
// that the jobs are still listed while nobody does them.
type member struct {
	Worker
	// Seen is by Redis's clock, so that the machines' clocks need not agree. A stop makes it zero.
	Seen time.Time

	id   string
	live bool
}

// Workers lists the live workers, oldest first.
func (q *Queue) Workers(ctx context.Context) ([]Worker, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	members, err := q.roster(ctx)
	var live []Worker
	for _, m := range members {
		if m.live {
			live = append(live, m.Worker)
		}
	}
	return live, down(err)
}

func (q *Queue) roster(ctx context.Context) ([]member, error) {
	pipe := q.redis.Pipeline()
	now, entries := pipe.Time(ctx), pipe.HGetAll(ctx, rosterKey)
	if err := execute(ctx, pipe); err != nil {
		return nil, err
	}
	var members []member
	for id, entry := range entries.Val() {
		m := member{id: id}
		m.live = json.Unmarshal([]byte(entry), &m) == nil && now.Val().Sub(m.Seen) < silence
		members = append(members, m)
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.id, b.id)) })
	return members, nil
}

// offers returns each job's period and its number of workers.
func offers(members []member) map[string]Status {
	jobs := map[string]Status{}
	for _, m := range members {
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

// attend keeps this worker in the roster, files its jobs' failures, and calls markReady for each
// job that has a pending task, until ctx ends.
func (q *Queue) attend(ctx context.Context, logger *slog.Logger, jobs []Job, markReady func(job string)) {
	host, _ := os.Hostname() // A worker with no name is still listed.
	self := member{id: rand.Text(), Worker: Worker{Host: host, PID: os.Getpid(), Started: time.Now(), Jobs: map[string]time.Duration{}}}
	for _, job := range jobs {
		self.Jobs[job.Name] = job.Every
	}
	for {
		pending, err := q.jobsWith(ctx, jobs, "pending")
		for _, job := range pending {
			markReady(job)
		}
		if err == nil {
			err = errors.Join(q.announce(ctx, self), q.fileFailures(ctx, jobs))
		}
		if err != nil {
			logger.Debug("the queues were not attended to", "error", err)
		}
		if mongodb.Pause(ctx, heartbeat) != nil {
			break
		}
	}

	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
	defer cancel()
	// If this fails, the worker's silence says the same a little later.
	if entry, err := json.Marshal(self); err == nil {
		q.redis.HSet(last, rosterKey, self.id, entry)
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

// announce renews this worker's entry, or writes it again after a wipe of Redis.
func (q *Queue) announce(ctx context.Context, self member) error {
	members, err := q.roster(ctx)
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
	for _, m := range members {
		if !m.live {
			pipe.HDel(ctx, rosterKey, m.id)
		}
	}
	pipe.HSet(ctx, rosterKey, self.id, entry)
	if !slices.ContainsFunc(members, func(m member) bool { return m.id == self.id }) {
		for name := range self.Jobs {
			pipe.HSetNX(ctx, sinceKey, name, self.Seen.UnixMilli())
		}
	}
	return execute(ctx, pipe)
}
