package redirect

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"hopline/internal/link"
)

const (
	// concurrentSpends is how many clicks of one link a server spends at once. Writes to one document
	// conflict, so without a limit they would take every connection and then time out.
	concurrentSpends = 8
	// queueTimeout is how long a visitor waits in a queue that is making progress.
	queueTimeout = 5 * time.Second
)

var errQueueTimeout = errors.New("a capped link has more visitors than MongoDB can admit")

// spendResult is the result of trying to spend a click.
type spendResult struct {
	target   link.Target
	admitted bool
	err      error
}

// linkRevision is a link at one revision. Its visitors have all passed the same checks, so one
// refusal applies to them all.
type linkRevision struct {
	link     link.ID
	revision int64
}

// capQueues lets the visitors of each capped link call MongoDB a few at a time. A refusal is given
// to everyone then in the link's queue, with no further calls. So is an error, unless other
// visitors were admitted meanwhile.
type capQueues struct {
	spend        func(context.Context, link.ID, int64) (link.Target, bool, error)
	spendTimeout time.Duration

	mu     sync.Mutex
	queues map[linkRevision]*capQueue
}

type capQueue struct {
	slots    chan struct{}
	visitors int
	admitted atomic.Int64
	// closed is closed once result is set.
	closed chan struct{}
	result spendResult
}

func (c *capQueues) wait(ctx context.Context, id linkRevision) spendResult {
	q := c.join(id)
	defer c.leave(id, q)
	timeout := time.NewTimer(queueTimeout)
	defer timeout.Stop()
	select {
	case q.slots <- struct{}{}:
	case <-q.closed:
		return q.result
	case <-timeout.C:
		return spendResult{err: errQueueTimeout}
	case <-ctx.Done():
		return spendResult{err: ctx.Err()}
	}

	call, cancel := context.WithTimeout(ctx, c.spendTimeout)
	defer cancel()
	admittedBefore := q.admitted.Load()
	var v spendResult
	v.target, v.admitted, v.err = c.spend(call, id.link, id.revision)
	switch {
	case v.admitted:
		q.admitted.Add(1)
		<-q.slots
	case v.err != nil && ctx.Err() != nil:
		// A visitor who leaves must not fail the others.
		<-q.slots
	case v.err != nil && q.refused():
		return q.result
	case v.err != nil && q.admitted.Load() > admittedBefore:
		// MongoDB answers the others, so this visitor's write only met too many conflicts.
		<-q.slots
	default:
		c.close(id, q, v)
	}
	return v
}

// refused reports whether the queue was closed by a refusal, and not by an error.
func (q *capQueue) refused() bool {
	select {
	case <-q.closed:
		return q.result.err == nil
	default:
		return false
	}
}

func (c *capQueues) join(id linkRevision) *capQueue {
	c.mu.Lock()
	defer c.mu.Unlock()
	q, ok := c.queues[id]
	if !ok {
		q = &capQueue{slots: make(chan struct{}, concurrentSpends), closed: make(chan struct{})}
		c.queues[id] = q
	}
	q.visitors++
	return q
}

func (c *capQueues) leave(id linkRevision, q *capQueue) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if q.visitors--; q.visitors == 0 && c.queues[id] == q {
		delete(c.queues, id)
	}
}

// close gives the result to everyone in the queue. A later visitor starts a new queue.
func (c *capQueues) close(id linkRevision, q *capQueue, v spendResult) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.queues[id] == q {
		delete(c.queues, id)
		q.result = v
		close(q.closed)
	}
}
