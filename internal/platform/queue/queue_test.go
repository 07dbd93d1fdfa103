package queue_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hibiken/asynq"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func connect(t *testing.T, redis *testenv.RedisServer) *queue.Queue {
	t.Helper()
	q, err := queue.Connect(redis.URL)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, q.Close()) })
	return q
}

// work runs the jobs until the test ends, or until the function that it returns is called.
func work(t *testing.T, q *queue.Queue, jobs ...queue.Job) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var working sync.WaitGroup
	working.Go(func() { assert.NoError(t, q.Work(ctx, new(wake.Stream), testenv.Logger(t), jobs...)) })
	t.Cleanup(working.Wait)
	return func() {
		cancel()
		working.Wait()
	}
}

// journal is a job that notes its payloads, and fails on "bad".
type journal struct {
	mu       sync.Mutex
	payloads []string
}

func (j *journal) job() queue.Job {
	return queue.Job{Name: "mail", Run: func(_ context.Context, payload []byte) error {
		j.mu.Lock()
		defer j.mu.Unlock()
		if j.payloads = append(j.payloads, string(payload)); string(payload) == "bad" {
			return io.ErrUnexpectedEOF
		}
		return nil
	}}
}

// through waits for a payload, and returns all of them so far.
func (j *journal) through(t *testing.T, payload string) (seen []string) {
	t.Helper()
	testenv.Eventually(t, "the task "+payload, func() bool {
		j.mu.Lock()
		defer j.mu.Unlock()
		seen = slices.Clone(j.payloads)
		return slices.Contains(seen, payload)
	})
	return seen
}

func TestATaskWaitsForAWorkerAndItsIDIsTakenMeanwhile(t *testing.T) {
	t.Parallel()
	q := connect(t, testenv.Redis(t))
	waiting := func() bool {
		waiting, err := q.Waiting("mail", "1")
		require.NoError(t, err)
		return waiting
	}
	assert.False(t, waiting())

	require.NoError(t, q.Enqueue(t.Context(), "mail", "1", []byte("first")))
	require.NoError(t, q.Enqueue(t.Context(), "mail", "1", []byte("repeat")))
	require.NoError(t, q.Enqueue(t.Context(), "mail", "2", []byte("second")))
	assert.True(t, waiting())

	var mail journal
	work(t, q, mail.job())
	assert.Equal(t, []string{"first", "second"}, mail.through(t, "second"))
	assert.False(t, waiting())
}

func TestOfferedTasksDoNotPileUp(t *testing.T) {
	t.Parallel()
	q := connect(t, testenv.Redis(t))
	for _, id := range []string{"first", "second"} {
		require.NoError(t, q.Offer(t.Context(), "offered", map[string][]byte{id: nil}))
		waiting, err := q.Waiting("offered", id)
		require.NoError(t, err)
		assert.Equal(t, id == "first", waiting, id)
	}
}

func TestAFailedTaskIsNeitherRetriedNorInTheWay(t *testing.T) {
	t.Parallel()
	q := connect(t, testenv.Redis(t))
	var mail journal
	work(t, q, mail.job())

	require.NoError(t, q.Enqueue(t.Context(), "mail", "1", []byte("bad")))
	require.NoError(t, q.Enqueue(t.Context(), "mail", "2", []byte("good")))

	assert.Equal(t, []string{"bad", "good"}, mail.through(t, "good"))
	waiting, err := q.Waiting("mail", "1")
	require.NoError(t, err)
	assert.False(t, waiting, "so its sender sends it again")
}

func TestAStuckJobHoldsUpNoOtherAndEndsWithTheWorker(t *testing.T) {
	t.Parallel()
	q := connect(t, testenv.Redis(t))
	var began, ended atomic.Bool
	stuck := queue.Periodic("stuck", time.Hour, func(ctx context.Context) error {
		began.Store(true)
		<-ctx.Done()
		ended.Store(true)
		return ctx.Err()
	})
	var mail journal
	stop := work(t, q, stuck, mail.job())
	testenv.Eventually(t, "the stuck job begins", began.Load)

	require.NoError(t, q.Enqueue(t.Context(), "mail", "1", []byte("hello")))
	mail.through(t, "hello")
	assert.False(t, ended.Load())

	stop()
	assert.True(t, ended.Load())
}

func TestAPeriodicJobRunsOnceAPeriodHoweverManyWorkers(t *testing.T) {
	t.Parallel()
	const every = 300 * time.Millisecond
	redis := testenv.Redis(t)
	var runs atomic.Int64
	job := queue.Periodic("sweep", every, func(context.Context) error {
		runs.Add(1)
		return nil
	})
	start := time.Now().Truncate(every)
	for range 3 {
		work(t, connect(t, redis), job)
	}

	testenv.Eventually(t, "six runs", func() bool { return runs.Load() >= 6 })
	assert.LessOrEqual(t, runs.Load(), int64(time.Since(start)/every)+1)
}

func TestWorkStartsWithRedisDownAndSurvivesAWipe(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	redis.Kill()
	q := connect(t, redis)
	var runs atomic.Int64
	var mail journal
	work(t, q, mail.job(), queue.Periodic("sweep", 200*time.Millisecond, func(context.Context) error {
		runs.Add(1)
		return nil
	}))
	require.Error(t, q.Enqueue(t.Context(), "mail", "0", nil))

	for _, payload := range []string{"after the start", "after the wipe"} {
		before := runs.Load()
		redis.Start()
		testenv.Eventually(t, "enqueueing works", func() bool { return q.Enqueue(t.Context(), "mail", payload, []byte(payload)) == nil })

		assert.Contains(t, mail.through(t, payload), payload)
		testenv.Eventually(t, "the periodic job runs", func() bool { return runs.Load() > before+1 })
		redis.Kill()
	}
}

func TestAQueuedTaskIsKnownToBeWaitingAfterAWipe(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	q := connect(t, redis)
	require.NoError(t, q.Enqueue(t.Context(), "mail", "1", nil))
	require.NoError(t, redis.Client().FlushAll(t.Context()).Err())

	waiting, err := q.Waiting("mail", "1")
	require.NoError(t, err)
	assert.False(t, waiting)

	require.NoError(t, q.Enqueue(t.Context(), "mail", "2", nil))
	waiting, err = q.Waiting("mail", "2")
	require.NoError(t, err)
	assert.True(t, waiting, "or its sender would pile up copies while no worker runs")
}

func TestAFailedTasksPayloadDoesNotStayInRedis(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	q, j := connect(t, redis), &journal{}
	require.NoError(t, q.Enqueue(t.Context(), "mail", "1", []byte("bad")))
	client := redis.Client()
	stored := func() bool { return client.Exists(t.Context(), "asynq:{mail}:t:1").Val() == 1 }
	require.True(t, stored())

	work(t, q, j.job())
	j.through(t, "bad")
	testenv.Eventually(t, "the task is deleted", func() bool { return !stored() })
}

func TestAJobWithABacklogKeepsToItsSlots(t *testing.T) {
	t.Parallel()
	q := connect(t, testenv.Redis(t))
	for i := range 5 {
		require.NoError(t, q.Enqueue(t.Context(), "slow", strconv.Itoa(i), nil))
	}
	var began atomic.Int64
	finish := make(chan struct{})
	var mail journal
	work(t, q, mail.job(), queue.Job{Name: "slow", Concurrency: 2, Run: func(ctx context.Context, _ []byte) error {
		began.Add(1)
		select {
		case <-finish:
		case <-ctx.Done():
		}
		return nil
	}})
	testenv.Eventually(t, "both slots are taken", func() bool { return began.Load() >= 2 })

	for _, payload := range []string{"one", "two", "three"} {
		require.NoError(t, q.Enqueue(t.Context(), "mail", payload, []byte(payload)))
		mail.through(t, payload)
	}
	assert.EqualValues(t, 2, began.Load())
	close(finish)
	testenv.Eventually(t, "the backlog is worked off", func() bool { return began.Load() == 5 })
}

func TestAnIdleWorkerDoesNotPollItsQueuesButFindsAnUnannouncedTask(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	q, client := connect(t, redis), redis.Client()
	calls := func(command string) (n int) {
		_, _ = fmt.Sscanf(client.InfoMap(t.Context(), "commandstats").Item("Commandstats", "cmdstat_"+command), "calls=%d", &n)
		return n
	}
	var mail journal
	work(t, q, mail.job())
	testenv.Eventually(t, "a heartbeat with no poll since the one before", func() bool {
		polls, heartbeats := calls("rpoplpush"), calls("hgetall")
		testenv.Eventually(t, "two heartbeats", func() bool { return calls("hgetall") >= heartbeats+2 })
		return polls > 0 && calls("rpoplpush") == polls
	})

	_, err := asynq.NewClientFromRedisClient(client).Enqueue(asynq.NewTask("mail", []byte("unannounced")), asynq.Queue("mail"))
	require.NoError(t, err)
	mail.through(t, "unannounced")
}

func TestAJobSkipsPeriodsWhileItsTopicIsQuiet(t *testing.T) {
	t.Parallel()
	const every = 20 * time.Millisecond
	q, db := connect(t, testenv.Redis(t)), testenv.Mongo(t)
	var plainRuns, skipped, notes atomic.Int64
	plain := queue.Periodic("plain", every, func(context.Context) error {
		plainRuns.Add(1)
		return nil
	})
	woken := queue.Periodic("woken", every, func(ctx context.Context) error {
		skipped.Store(plainRuns.Swap(0))
		n, err := db.Collection("notes").CountDocuments(ctx, bson.M{})
		notes.Store(n)
		return err
	}, wake.Topic{Collection: "notes"})
	var changes wake.Stream
	var running sync.WaitGroup
	running.Go(func() { changes.Run(t.Context(), db, testenv.Logger(t)) })
	running.Go(func() { assert.NoError(t, q.Work(t.Context(), &changes, testenv.Logger(t), plain, woken)) })
	t.Cleanup(running.Wait)

	testenv.Eventually(t, "twenty periods are skipped", func() bool { return skipped.Load() > 20 })
	_, err := db.Collection("notes").InsertOne(t.Context(), bson.M{})
	require.NoError(t, err)
	testenv.Eventually(t, "the job sees the write", func() bool { return notes.Load() == 1 })
}
