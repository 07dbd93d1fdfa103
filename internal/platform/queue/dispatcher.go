package queue

import (
	"context"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// readyChannel is the Redis channel on which the name of a queue is published when it gets a task.
const readyChannel = "queue:ready"

// dispatcher is the Redis client of a worker's asynq server. It decides when that server may take
// a task from each queue.
//
// On its own, asynq polls every queue in turn, at three Redis commands each, and has one limit on
// concurrency for them all. The dispatcher lets a poll through only if the queue may have a task
// and its job has a free slot. So an idle worker sends no polls, and no job can starve another.
type dispatcher struct {
	*redis.Client
	// queues has each queue under the key of its list of pending tasks.
	queues map[string]*queueState
	// changed is signalled when a queue may have become available.
	changed chan struct{}
	// working ends when the worker stops.
	working context.Context
}

type queueState struct {
	pausedKey string
	// ready is set while the queue may have a task.
	ready atomic.Bool
	// free is how many more of the job's tasks may run here.
	free atomic.Int64
}

func (s *queueState) available() bool { return s.ready.Load() && s.free.Load() > 0 }

func newDispatcher(ctx context.Context, client *redis.Client, jobs []Job) *dispatcher {
	d := &dispatcher{Client: client, queues: map[string]*queueState{}, changed: make(chan struct{}, 1), working: ctx}
	for _, job := range jobs {
		state := &queueState{pausedKey: asynqKey(job.Name, "paused")}
		state.free.Store(int64(job.slots()))
		d.queues[asynqKey(job.Name, "pending")] = state
	}
	return d
}

// EvalSha and Eval run asynq's scripts.
func (d *dispatcher) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	return d.intercept(keys, func() *redis.Cmd { return d.Client.EvalSha(ctx, sha, keys, args...) })
}

func (d *dispatcher) Eval(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	return d.intercept(keys, func() *redis.Cmd { return d.Client.Eval(ctx, script, keys, args...) })
}

// intercept runs any script but the one that takes a task, which it knows by its first two keys.
// That one waits until some queue is available, and is told "no task" if that is another queue.
func (d *dispatcher) intercept(keys []string, run func() *redis.Cmd) *redis.Cmd {
	if len(keys) < 2 || d.queues[keys[0]] == nil || d.queues[keys[0]].pausedKey != keys[1] {
		return run()
	}
	state := d.queues[keys[0]]
	if !d.awaitAvailable() || !state.available() {
		return redis.NewCmdResult(nil, redis.Nil)
	}
	state.ready.Store(false) // Before the script, so that a task that arrives during it is not missed.
	result := run()
	if result.Err() == nil {
		state.free.Add(-1)
	}
	if result.Err() == nil || redis.HasErrorPrefix(result.Err(), "NOSCRIPT") {
		state.ready.Store(true)
	}
	return result
}

// awaitAvailable returns true once some queue is available, and false once the worker stops.
func (d *dispatcher) awaitAvailable() bool {
	for d.working.Err() == nil {
		for _, state := range d.queues {
			if state.available() {
				return true
			}
		}
		select {
		case <-d.changed:
		case <-d.working.Done():
		}
	}
	return false
}

// markReady says that the job's queue may have a task. It ignores a job that this worker lacks.
func (d *dispatcher) markReady(job string) {
	if state := d.queues[asynqKey(job, "pending")]; state != nil {
		state.ready.Store(true)
		d.notify()
	}
}

// release frees the slot of a task that has ended.
func (d *dispatcher) release(job string) {
	d.queues[asynqKey(job, "pending")].free.Add(1)
	d.notify()
}

func (d *dispatcher) notify() {
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

// listen marks each queue that is named on [readyChannel], until the worker stops.
// A message can be lost, so the worker's heartbeat also looks for pending tasks.
func (d *dispatcher) listen() {
	subscription := d.Subscribe(d.working, readyChannel)
	context.AfterFunc(d.working, func() { _ = subscription.Close() })
	for message := range subscription.ChannelWithSubscriptions() {
		if message, ok := message.(*redis.Message); ok {
			d.markReady(message.Payload)
			continue
		}
		// The subscription has just begun, or begun again, so any queue may have got a task.
		for _, state := range d.queues {
			state.ready.Store(true)
		}
		d.notify()
	}
}
