package queue

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// ErrFull means that Redis is at its memory limit with nothing to evict. It then takes no task,
// and gives none to a worker.
var ErrFull = errors.New("redis is out of memory")

// Full reports whether Redis refuses tasks for want of memory. It changes nothing.
func (q *Queue) Full(ctx context.Context) bool {
	// Redis checks its memory before it finds that the key does not exist.
	return outOfMemory(q.redis.SetXX(ctx, "queue:absent", "", 0).Err())
}

// Withdraw deletes a task that no worker has taken. It works while Redis is out of memory.
func (q *Queue) Withdraw(job, id string) error {
	if err := q.inspector.DeleteTask(job, id); err != nil {
		return fmt.Errorf("withdraw a task of %s: %w", job, err)
	}
	return nil
}

// outOfMemory matches the error's text, which is all that asynq keeps of an error from Redis.
func outOfMemory(err error) bool {
	return err != nil && strings.Contains(err.Error(), "OOM command not allowed")
}
