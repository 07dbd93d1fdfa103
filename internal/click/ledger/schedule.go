package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

const (
	pollEvery = 200 * time.Millisecond
	// A task's id has its partition and the taskPeriod in which it was made. The task of a killed
	// worker keeps its id for long, and so keeps out another only until that period ends.
	taskPeriod = 4 * time.Second
	// offerTimeout is how long Redis may take to accept tasks.
	offerTimeout = time.Second
	// roundTimeout frees a worker from a frozen connection. The round then goes on where it stopped.
	roundTimeout = 2 * time.Minute
)

// jobNames has the queue of each lane. Each has slots of its own on every worker.
var jobNames = map[click.Lane]string{click.Quiet: "click-fold", click.Busy: "click-fold-busy"}

// Run queues a task for each partition that has a round to run, until ctx ends. Any number of workers may run it.
// While Redis takes no tasks, it runs the rounds itself.
func (l *Ledger) Run(ctx context.Context, changes *wake.Stream, tasks *queue.Queue) {
	changed := changes.Subscribe(click.Batches, Rounds)
	outage := mongodb.Outage{Log: l.Logger, Began: "cannot fold clicks for now", Ended: "folding clicks again"}
	for ctx.Err() == nil {
		idle, err := l.schedule(ctx, tasks)
		outage.Report(ctx, err)
		switch {
		case err != nil:
			_ = mongodb.Pause(ctx, time.Second)
		case idle:
			_ = changed.Wait(ctx, pollEvery, wake.SlowPoll)
		default:
			_ = mongodb.Pause(ctx, pollEvery)
		}
	}
}

func (l *Ledger) schedule(ctx context.Context, tasks *queue.Queue) (idle bool, err error) {
	due, idle, err := l.duePartitions(ctx)
	for _, lane := range click.Lanes {
		if len(due[lane]) == 0 || offer(ctx, tasks, lane, due[lane]) == nil {
			continue
		}
		for _, partition := range due[lane] {
			err = errors.Join(err, l.foldIfFree(ctx, partition, lane))
		}
	}
	return idle, err
}

// duePartitions returns the partitions that have a round to begin or to finish. Idle means that no clicks wait at all.
func (l *Ledger) duePartitions(ctx context.Context) (due map[click.Lane][]click.Partition, idle bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	unfinished, err := mongodb.FindAll[round](ctx, l.state, bson.M{"done": false}, options.Find().SetProjection(mongodb.Keys("partition", "lane")))
	if err != nil {
		return nil, false, err
	}
	due = map[click.Lane][]click.Partition{}
	for _, r := range unfinished {
		lane := cmp.Or(r.Lane, click.Busy) // A round that only cuts tails has none.
		due[lane] = append(due[lane], r.Partition)
	}
	if oldest, err := l.Inbox.Oldest(ctx); oldest.IsZero() {
		return due, len(unfinished) == 0, err
	}
	for _, lane := range click.Lanes {
		shares, err := l.Inbox.Ready(ctx, lane, 0, false)
		if err != nil {
			return nil, false, err
		}
		due[lane] = slices.AppendSeq(due[lane], maps.Keys(shares))
	}
	return due, false, nil
}

func offer(ctx context.Context, tasks *queue.Queue, lane click.Lane, partitions []click.Partition) error {
	ctx, cancel := context.WithTimeout(ctx, offerTimeout)
	defer cancel()
	payloads := map[string][]byte{}
	for _, partition := range partitions {
		payloads[fmt.Sprintf("%d-%d", partition, time.Now().Truncate(taskPeriod).Unix())] = []byte{byte(partition)}
	}
	return tasks.Offer(ctx, jobNames[lane], payloads)
}

func (l *Ledger) foldJob(lane click.Lane) queue.Job {
	return queue.Job{Name: jobNames[lane], Concurrency: runtime.GOMAXPROCS(0) / 2, Run: func(ctx context.Context, payload []byte) error {
		if len(payload) != 1 || click.Partition(payload[0]) >= click.Partitions {
			return fmt.Errorf("%x names no partition", payload)
		}
		return l.foldIfFree(ctx, click.Partition(payload[0]), lane)
	}}
}

// foldIfFree runs a round of the lane, unless another worker has the partition. Before a round of the busy
// lane it runs one of the quiet lane, whose own tasks may never find the partition free.
func (l *Ledger) foldIfFree(ctx context.Context, partition click.Partition, lane click.Lane) error {
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	return mongodb.TryLease(ctx, l.db, leaseOf(partition), func(ctx context.Context) error {
		if l.Timed != nil {
			defer func(began time.Time) { l.Timed(time.Since(began)) }(time.Now())
		}
		for _, lane := range click.Lanes[:slices.Index(click.Lanes, lane)+1] {
			if err := l.foldNext(ctx, partition, lane, false); errors.Is(err, click.ErrNotReady) {
				return nil // Its next task tries again.
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

// Fold folds every batch that waits, due or not, in this process.
func (l *Ledger) Fold(ctx context.Context) error {
	for {
		var shares []click.Share
		for _, lane := range click.Lanes {
			ready, err := l.Inbox.Ready(ctx, lane, 0, true)
			if err != nil {
				return err
			}
			for _, partition := range slices.Sorted(maps.Keys(ready)) {
				shares = append(shares, ready[partition])
			}
		}
		if len(shares) == 0 {
			return nil
		}
		for _, s := range shares {
			err := mongodb.WithLease(ctx, l.db, leaseOf(s.Partition), func(ctx context.Context) error { return l.foldNext(ctx, s.Partition, s.Lane, true) })
			if err != nil {
				return err
			}
		}
	}
}
