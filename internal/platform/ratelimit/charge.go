package ratelimit

import (
	"context"
	"slices"
	"time"
)

// Charge is what one [Limiter.Take] added. It is not safe for concurrent use.
type Charge struct {
	limiter *Limiter
	n       int
	at      time.Time
	entries []entry
}

// entry is a counter with the store that counted it, and its last known usage.
type entry struct {
	Counter
	usage
	counts counts
	key    string
}

func (e *entry) add(ctx context.Context, n int) error {
	now, err := e.counts.add(ctx, e.key, n, e.Window)
	if err == nil {
		e.usage = now
	}
	return err
}

// Refund gives back n of the charge, or what is left of it, and returns how much that was. It works
// after ctx has ended, and does nothing on a nil charge. If Redis has gone meanwhile, the charge stands.
func (c *Charge) Refund(ctx context.Context, n int) int {
	if c == nil || min(n, c.n) <= 0 {
		return 0
	}
	n = min(n, c.n)
	c.n -= n
	ctx = context.WithoutCancel(ctx)
	for i := range c.entries {
		e := &c.entries[i]
		// If the window has ended, the charge has expired with it. The end is known only to a second.
		if c.limiter.now().Sub(c.at) >= e.left-time.Second {
			continue
		}
		err := e.add(ctx, -n)
		if err == nil && e.count < 0 {
			// Redis has lost the charge. Undo the refund, so that the count does not go below zero.
			err = e.add(ctx, min(n, -e.count))
		}
		if err != nil {
			c.limiter.fallBack(ctx, err)
		}
	}
	c.report(ctx)
	return n
}

// report adds the counters to the request's [Report]. Where several share a policy, the one with
// the least left is reported.
func (c *Charge) report(ctx context.Context) {
	statuses := make([]Status, len(c.entries))
	for i, e := range c.entries {
		statuses[i] = e.status(e.usage)
	}
	slices.SortFunc(statuses, byRemaining)
	for _, status := range slices.Backward(statuses) {
		reportOf(ctx).note(status, 0)
	}
}
