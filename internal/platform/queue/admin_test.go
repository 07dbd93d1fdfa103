package queue_test

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/queue"
)

// rarely is a period that no test sees the end of.
const rarely = 100 * 365 * 24 * time.Hour

func awaitStatus(t *testing.T, q *queue.Queue, job, what string, reached func(queue.Status) bool) (found queue.Status) {
	t.Helper()
	testenv.Eventually(t, what, func() bool {
		all, _ := q.Statuses(t.Context())
		for _, found = range all {
			if found.Name == job {
				return reached(found)
			}
		}
		return false
	})
	return found
}

func TestAPausedQueueShowsItsBacklogAndWorksItOffOnceResumed(t *testing.T) {
	t.Parallel()
	q := connect(t, testenv.Redis(t))
	require.NoError(t, q.Enqueue(t.Context(), "mail", "1", []byte("first")))
	require.NoError(t, q.Pause(t.Context(), "mail"))
	require.NoError(t, q.Pause(t.Context(), "mail"))
	require.NoError(t, q.Enqueue(t.Context(), "mail", "2", []byte("second")))
	var mail journal
	work(t, q, mail.job())

	s := awaitStatus(t, q, "mail", "a second's wait beside a worker", func(s queue.Status) bool { return s.Workers == 1 && s.Latency > time.Second })
	assert.True(t, s.Paused)
	assert.EqualValues(t, 2, s.Waiting)
	assert.Zero(t, s.LastSuccess)

	require.NoError(t, q.Resume(t.Context(), "mail"))
	s = awaitStatus(t, q, "mail", "the tasks are done", func(s queue.Status) bool { return s.Waiting+s.Running == 0 && s.ProcessedToday > 0 })
	assert.Equal(t, []string{"first", "second"}, mail.through(t, "second"))
	assert.Zero(t, s.Latency)
	assert.NotZero(t, s.LastSuccess)
}

func TestThroughputIsThatOfTheLastWholeMinute(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	q, client := connect(t, server), server.Client()
	var mail journal
	work(t, q, mail.job())
	require.NoError(t, q.Enqueue(t.Context(), "mail", "1", nil))
	awaitStatus(t, q, "mail", "a success", func(s queue.Status) bool { return s.ProcessedToday == 1 })

	counters := client.Keys(t.Context(), "queue:{mail}:minute:*").Val()
	require.Len(t, counters, 1)
	assert.Positive(t, client.TTL(t.Context(), counters[0]).Val())
	awaitStatus(t, q, "mail", "the count, once it is a minute old", func(s queue.Status) bool {
		client.Copy(t.Context(), counters[0], "queue:{mail}:minute:"+strconv.FormatInt(time.Now().Unix()/60-1, 10), 0, true)
		return s.PerMinute == 1
	})
}

func TestAFailedRunIsListedAndCanBeRetried(t *testing.T) {
	t.Parallel()
	q := connect(t, testenv.Redis(t))
	var runs atomic.Int64
	work(t, q, queue.Periodic("sweep", rarely, func(context.Context) error {
		if runs.Add(1) == 1 {
			return errors.New("the disk is full")
		}
		return nil
	}))
	s := awaitStatus(t, q, "sweep", "a failure", func(s queue.Status) bool { return s.Failures == 1 })
	assert.Zero(t, s.LastSuccess)
	assert.NotZero(t, s.Since)
	assert.True(t, s.NextRun.After(time.Now()))
	failures, err := q.Failures(t.Context(), "sweep")
	require.NoError(t, err)
	require.Len(t, failures, 1)
	assert.Equal(t, "the disk is full", failures[0].Error)

	require.NoError(t, q.Pause(t.Context(), "sweep"))
	require.ErrorContains(t, q.Retry(t.Context(), "sweep", failures[0].ID), "Resume it first")
	require.NoError(t, q.Resume(t.Context(), "sweep"))
	require.NoError(t, q.Retry(t.Context(), "sweep", failures[0].ID))
	s = awaitStatus(t, q, "sweep", "a success", func(s queue.Status) bool { return !s.LastSuccess.IsZero() })
	assert.Zero(t, s.Failures)
	assert.Equal(t, fault.NotFound, fault.CodeOf(q.Retry(t.Context(), "sweep", failures[0].ID)))

	require.NoError(t, q.RunNow(t.Context(), "sweep"))
	testenv.Eventually(t, "a third run", func() bool { return runs.Load() == 3 })
}

func TestFailuresAreBoundedAndKeepNoPayload(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	q, client := connect(t, server), server.Client()
	for i := range 105 {
		require.NoError(t, q.Enqueue(t.Context(), "mail", strconv.Itoa(i), []byte("confidential")))
	}
	work(t, q, queue.Job{Name: "mail", Run: func(context.Context, []byte) error { return errors.New("refused") }})
	awaitStatus(t, q, "mail", "every task is filed", func(s queue.Status) bool {
		return s.Failures == 100 && len(client.Keys(t.Context(), "asynq:{mail}:t:*").Val()) == 0
	})
	const key = "queue:{mail}:failures"
	for _, record := range client.ZRange(t.Context(), key, 0, -1).Val() {
		assert.NotContains(t, record, "confidential")
	}
	assert.Positive(t, client.TTL(t.Context(), key).Val())

	old := queue.Failure{ID: "old", At: time.Now().AddDate(0, 0, -8)}
	record, err := json.Marshal(old)
	require.NoError(t, err)
	require.NoError(t, client.ZAdd(t.Context(), key, redis.Z{Score: float64(old.At.Unix()), Member: record}).Err())
	failures, err := q.Failures(t.Context(), "mail")
	require.NoError(t, err)
	require.Len(t, failures, 100)

	assert.Equal(t, fault.Invalid, fault.CodeOf(q.Retry(t.Context(), "mail", failures[0].ID)), "its sender does that")
	require.NoError(t, q.DeleteFailure(t.Context(), "mail", failures[0].ID))
	assert.Equal(t, fault.NotFound, fault.CodeOf(q.DeleteFailure(t.Context(), "mail", failures[0].ID)))
	require.NoError(t, q.ClearFailures(t.Context(), "mail"))
	awaitStatus(t, q, "mail", "none is left", func(s queue.Status) bool { return s.Failures < 5 })
}

func TestAJobIsListedUntilAWorkerRunsWithoutIt(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	q := connect(t, server)
	stop := work(t, q, queue.Periodic("sweep", rarely, func(context.Context) error { return nil }))
	served := func(s queue.Status) bool { return s.Workers == 1 }
	awaitStatus(t, q, "sweep", "a worker", served)
	require.NoError(t, server.Client().FlushAll(t.Context()).Err())
	awaitStatus(t, q, "sweep", "a worker after a wipe", served)

	stop()
	s := awaitStatus(t, q, "sweep", "no worker", func(s queue.Status) bool { return s.Workers == 0 })
	assert.Equal(t, rarely, s.Every)
	assert.Zero(t, s.NextRun)

	var mail journal
	work(t, q, mail.job())
	awaitStatus(t, q, "mail", "another worker", served)
	assert.Equal(t, fault.NotFound, fault.CodeOf(q.Pause(t.Context(), "sweep")))
	workers, err := q.Workers(t.Context())
	require.NoError(t, err)
	require.Len(t, workers, 1)
	assert.Equal(t, map[string]time.Duration{"mail": 0}, workers[0].Jobs)
}

func TestTheQueuesAreUnavailableWhileRedisIsFrozen(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	q := connect(t, server)
	server.Freeze()
	assert.Equal(t, fault.Unavailable, fault.CodeOf(q.Pause(t.Context(), "mail")))
}
