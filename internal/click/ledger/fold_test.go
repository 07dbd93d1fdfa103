package ledger

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/click"
	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// startWorker runs the fold as a worker does, until the test ends.
func (f *fixture) startWorker(redis *testenv.RedisServer) {
	tasks, err := queue.Connect(redis.URL)
	require.NoError(f.t, err)
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { f.Run(ctx, new(wake.Stream), tasks) })
	running.Go(func() {
		assert.NoError(f.t, tasks.Work(ctx, new(wake.Stream), f.Logger, f.foldJob(click.Quiet), f.foldJob(click.Busy)))
	})
	f.t.Cleanup(func() {
		stop()
		running.Wait()
		_ = tasks.Close()
	})
}

func (f *fixture) awaitFolded() {
	testenv.Eventually(f.t, "every batch is folded", func() bool {
		_, idle, err := f.duePartitions(f.t.Context())
		return idle && err == nil
	})
}

func TestWorkersFinishTheRoundOfOneThatWasKilledAndGoOnWithoutRedis(t *testing.T) {
	t.Parallel()
	f, redis := newFixture(t), testenv.Redis(t)
	for partition := range click.LinkPartitions {
		f.send(clicksAt(f.newLinkIn(partition), now.Add(-time.Hour), time.Second, 1+int(partition)*7))
	}
	const afterTheHeads = 3
	require.True(t, f.crashes(afterTheHeads, f.Fold))
	for range 3 {
		f.startWorker(redis)
	}
	f.awaitFolded()
	f.requireCountedOnce(t)

	redis.Kill()
	f.send(clicksAt(f.newLink(), now, time.Second, 3))
	f.awaitFolded()
	f.requireCountedOnce(t)
	redis.Start()
}

func TestAPartitionThatIsStuckHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	stuck, free := f.newLinkIn(0), f.newLinkIn(1)
	f.send(clicksAt(stuck, now.Add(-time.Hour), time.Second, 3), clicksAt(free, now.Add(-time.Hour), time.Second, 3))
	require.NoError(t, mongodb.WithLease(t.Context(), f.db, leaseOf(0), func(context.Context) error {
		f.startWorker(testenv.Redis(t))
		testenv.Eventually(t, "the other link is counted", func() bool { return f.head(OfLink(free)).Length == 3 })
		assert.Zero(t, f.head(OfLink(stuck)).Length)
		return nil
	}))
	f.awaitFolded()
	f.requireCountedOnce(t)
}

func TestAViralLinksBacklogHoldsUpNoOtherWorkspace(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Sizes = Sizes{Tail: 128, Chunk: 1000, Unsummarised: 1000, Page: 10, Round: 100, Block: 1000, Copied: 10}
	viral, busy := f.newLink(), f.workspace()
	for i := range 5 {
		f.send(clicksAt(viral, now.Add(time.Duration(i-10)*time.Hour), time.Second, 100))
	}
	for f.newWorkspace(); f.workspace().Partition() != busy.Partition(); {
		f.newWorkspace()
	}
	f.send(clicksAt(f.newLink(), now.Add(-time.Hour), time.Second, 2))

	// Even the busy lane's tasks count the later clicks first, in both of the partitions that they share.
	for _, partition := range []click.Partition{0, busy.Partition()} {
		require.NoError(t, f.foldIfFree(t.Context(), partition, click.Busy))
	}
	f.requireCountedOnce(t)
	assert.EqualValues(t, 100, f.head(busy).Length, "one round of the backlog has run")
}
