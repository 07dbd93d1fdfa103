package webhook

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/wake"
)

const (
	pollInterval = 250 * time.Millisecond
	// An endpoint starts with one sender, and gains one with each delivery that it accepts and each poll.
	sendersPerEndpoint = 8
	// Once busyThreshold senders are running, each endpoint is limited to one. Over a thousand endpoints
	// can then hang at once before maxSenders makes another wait.
	busyThreshold = 128
	maxSenders    = 2048
	// batchesPerAccount bounds the memory of one account's requests to endpoints that get batches of clicks.
	batchesPerAccount = 64
)

// Run sends the deliveries that are due, until ctx ends. Any number of workers may run it.
// It is not a periodic job, whose next run would wait for the slowest endpoint of the last.
func (s *Store) Run(ctx context.Context, changes *wake.Stream) {
	d := newDispatcher(s)
	defer d.running.Wait()
	outage := mongodb.Outage{Log: s.opts.Logger, Began: "webhook deliveries wait", Ended: "delivering webhooks again"}
	changed := changes.Subscribe(wake.Topic{Collection: deliveriesName})
	for changed.Wait(ctx, pollInterval, wake.SlowPoll) == nil {
		outage.Report(ctx, d.poll(ctx))
	}
}

// dispatcher keeps count of one worker's senders.
type dispatcher struct {
	store   *Store
	running sync.WaitGroup

	mu         sync.Mutex
	total      int
	byEndpoint map[string]int
}

func newDispatcher(s *Store) *dispatcher { return &dispatcher{store: s, byEndpoint: map[string]int{}} }

// poll starts a sender for each endpoint that has something due. The query skips through the
// index from queue to queue, so the length of one does not matter to the others.
func (d *dispatcher) poll(ctx context.Context) error {
	reading, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	var endpoints []string
	if err := d.store.deliveries.Distinct(reading, "queue", anyDue(d.store.now())).Decode(&endpoints); err != nil {
		return fmt.Errorf("look for deliveries: %w", err)
	}
	for _, id := range endpoints {
		d.start(ctx, id)
	}
	return nil
}

func anyDue(now time.Time) bson.M {
	return bson.M{"queue": bson.M{"$gt": ""}, "dueAt": bson.M{"$lte": now}}
}

// start adds a sender, if there is room. It works until the endpoint has nothing due.
func (d *dispatcher) start(ctx context.Context, endpointID string) {
	if !d.admit(endpointID) {
		return
	}
	d.running.Go(func() {
		defer d.release(endpointID)
		for {
			found, accepted, err := d.store.sendNext(ctx, endpointID)
			if err != nil && ctx.Err() == nil {
				d.store.opts.Logger.ErrorContext(ctx, "webhook sender stopped", "webhook", endpointID, "error", err)
			}
			if err != nil || !found {
				return
			}
			if accepted {
				d.start(ctx, endpointID)
			}
		}
	})
}

func (d *dispatcher) admit(endpointID string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	has := d.byEndpoint[endpointID]
	if has >= sendersPerEndpoint || has > 0 && d.total >= busyThreshold || d.total >= maxSenders {
		return false
	}
	d.byEndpoint[endpointID]++
	d.total++
	return true
}

func (d *dispatcher) release(endpointID string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.total--
	if d.byEndpoint[endpointID]--; d.byEndpoint[endpointID] == 0 {
		delete(d.byEndpoint, endpointID)
	}
}
