package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"hopline/internal/platform/fault"
)

const (
	// Each queue keeps its newest failures, for a limited time.
	keptFailures   = 100
	keptFor        = 7 * 24 * time.Hour
	maxErrorLength = 1000
)

// Failure is the record of a task that failed, or whose worker died. It never has the payload.
type Failure struct {
	ID    string
	At    time.Time
	Error string
}

func oldestKept(now time.Time) string { return strconv.FormatInt(now.Add(-keptFor).Unix(), 10) }

// recordFailures replaces the tasks that asynq has archived with records. asynq would keep them for
// 90 days, and a payload may be large and hold what must not be stored.
func (q *Queue) recordFailures(ctx context.Context, jobs []Job) error {
	failed, err := q.jobsWith(ctx, jobs, "archived")
	for _, job := range failed {
		err = errors.Join(err, q.recordArchived(ctx, job))
	}
	return err
}

func (q *Queue) recordArchived(ctx context.Context, job string) error {
	// A wipe during a task removes the queue from this set, and the inspector then says that it does not exist.
	if err := q.redis.SAdd(ctx, "asynq:queues", job).Err(); err != nil {
		return err
	}
	const page = 20
	for ctx.Err() == nil {
		tasks, err := q.inspector.ListArchivedTasks(job, asynq.PageSize(page))
		if err != nil {
			return err
		}
		for _, task := range tasks {
			// The task is deleted first, because a Redis that is out of memory still allows that. If
			// several workers try, the one whose delete succeeds records the failure.
			if err := q.inspector.DeleteTask(job, task.ID); errors.Is(err, asynq.ErrTaskNotFound) {
				continue
			} else if err != nil {
				return err
			}
			reason := strings.ToValidUTF8(task.LastErr[:min(len(task.LastErr), maxErrorLength)], "")
			if err := q.record(ctx, job, Failure{ID: task.ID, At: task.LastFailedAt.UTC(), Error: reason}); err != nil {
				return err
			}
		}
		if len(tasks) < page {
			break
		}
	}
	return nil
}

func (q *Queue) record(ctx context.Context, job string, f Failure) error {
	record, err := json.Marshal(f)
	if err != nil {
		return err
	}
	key, pipe := ownKey(job, "failures"), q.redis.TxPipeline()
	pipe.ZAdd(ctx, key, redis.Z{Score: float64(f.At.Unix()), Member: record})
	pipe.ZRemRangeByScore(ctx, key, "-inf", "("+oldestKept(time.Now()))
	pipe.ZRemRangeByRank(ctx, key, 0, -keptFailures-1)
	pipe.Expire(ctx, key, keptFor)
	return execute(ctx, pipe)
}

// Failures lists a queue's failures, newest first.
func (q *Queue) Failures(ctx context.Context, job string) (failures []Failure, err error) {
	err = q.withStatus(ctx, job, func(ctx context.Context, _ Status) error {
		failures, _, err = q.failures(ctx, job)
		return err
	})
	return failures, err
}

// failures returns a queue's failures, and the stored form of each.
func (q *Queue) failures(ctx context.Context, job string) ([]Failure, []string, error) {
	records, err := q.redis.ZRangeArgs(ctx, redis.ZRangeArgs{Key: ownKey(job, "failures"), Start: 0, Stop: -1, Rev: true}).Result()
	if err != nil {
		return nil, nil, unavailable(err)
	}
	var failures []Failure
	for _, record := range records {
		var f Failure
		if err := json.Unmarshal([]byte(record), &f); err != nil {
			return nil, nil, fmt.Errorf("read a failure of %s: %w", job, err)
		}
		if time.Since(f.At) > keptFor {
			break
		}
		failures = append(failures, f)
	}
	return failures, records, nil
}

// Retry runs a periodic job now in place of a run that failed, and deletes that failure.
func (q *Queue) Retry(ctx context.Context, job, id string) error {
	return q.withStatus(ctx, job, func(ctx context.Context, s Status) error {
		return q.deleteFailureAfter(ctx, job, id, func() error { return q.enqueueRun(ctx, s) })
	})
}

// DeleteFailure deletes the record of one failure.
func (q *Queue) DeleteFailure(ctx context.Context, job, id string) error {
	return q.withStatus(ctx, job, func(ctx context.Context, _ Status) error {
		return q.deleteFailureAfter(ctx, job, id, func() error { return nil })
	})
}

// ClearFailures deletes the records of all a queue's failures.
func (q *Queue) ClearFailures(ctx context.Context, job string) error {
	return q.withStatus(ctx, job, func(ctx context.Context, _ Status) error {
		return unavailable(q.redis.Del(ctx, ownKey(job, "failures")).Err())
	})
}

// deleteFailureAfter deletes the record of a failure, provided that it exists and that first succeeds.
func (q *Queue) deleteFailureAfter(ctx context.Context, job, id string, first func() error) error {
	failures, records, err := q.failures(ctx, job)
	if err != nil {
		return err
	}
	var matching []any
	for i, f := range failures {
		if f.ID == id {
			matching = append(matching, records[i])
		}
	}
	if len(matching) == 0 {
		return fault.New(fault.NotFound, "The %s queue has no failed task with that id.", job).On("id")
	}
	if err := first(); err != nil {
		return err
	}
	return unavailable(q.redis.ZRem(ctx, ownKey(job, "failures"), matching...).Err())
}
