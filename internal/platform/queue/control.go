package queue

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"hopline/internal/platform/fault"
)

// Pause stops every worker from beginning the queue's tasks, until [Queue.Resume] or a wipe of Redis.
func (q *Queue) Pause(ctx context.Context, job string) error {
	return q.withStatus(ctx, job, func(ctx context.Context, _ Status) error {
		return unavailable(q.redis.SetNX(ctx, asynqKey(job, "paused"), time.Now().Unix(), 0).Err())
	})
}

// Resume undoes [Queue.Pause]. Both are harmless to repeat.
func (q *Queue) Resume(ctx context.Context, job string) error {
	return q.withStatus(ctx, job, func(ctx context.Context, _ Status) error {
		defer q.redis.Publish(ctx, readyChannel, job)
		return unavailable(q.redis.Del(ctx, asynqKey(job, "paused")).Err())
	})
}

// RunNow queues a run of a periodic job, unless one is waiting. Its schedule stays as it is.
func (q *Queue) RunNow(ctx context.Context, job string) error {
	return q.withStatus(ctx, job, q.enqueueRun)
}

func (q *Queue) enqueueRun(ctx context.Context, s Status) error {
	switch {
	case s.Every == 0:
		return fault.New(fault.Invalid, "The %s queue is not a periodic job. Its tasks are sent to it, and sent again until they succeed.", s.Name).On("queue")
	case s.Paused:
		return fault.New(fault.Invalid, "The %s queue is paused. Resume it first.", s.Name).On("queue")
	case s.Waiting > 0:
		return nil
	}
	return unavailable(q.Enqueue(ctx, s.Name, "now-"+rand.Text(), nil))
}

// withStatus calls act with the status of a queue. It refuses an unknown name, so that a caller's
// text never becomes a Redis key.
func (q *Queue) withStatus(ctx context.Context, job string, act func(context.Context, Status) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	all, err := q.Statuses(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(s Status) bool { return s.Name == job })
	if i < 0 {
		return fault.New(fault.NotFound, "There is no queue with that name. Take one from the list of queues.").On("queue")
	}
	return act(ctx, all[i])
}
