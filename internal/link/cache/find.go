package cache

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/telemetry/span"
)

// Find returns the first candidate whose link takes the visit, whatever its status, or [ErrNotFound].
// The keys that memory cannot answer for share one call to each store.
//
// A spelling or a forwarded path is never kept as a link. It is a short-lived miss, after which the next
// candidate is tried. So a link has two entries for each code at most, and a change names them all.
func (c *Cache) Find(ctx context.Context, candidates []link.Candidate, now time.Time) (*Entry, link.Candidate, error) {
	names := make([]string, len(candidates))
	for i, candidate := range candidates {
		names[i] = nameOf(candidate.Key.Host(), candidate.Key.Code())
	}
	// The stores are asked in batches that belong to no one request, so a trace has only the wait.
	_, step := span.Start(ctx, "lookup")
	timeout, deepest := time.NewTimer(mongodb.VisitTimeout), inMemory
	defer func() {
		timeout.Stop()
		c.answers[deepest].Add(1)
		step.Set("hopline.lookup.level", levelNames[deepest])
		step.End(nil)
	}()

	for i, candidate := range candidates {
		f, first := c.memory.join(names[i], now)
		if first {
			f.next = names[i+1:]
			c.loader.load(f)
		}
		select {
		case <-f.done:
		case <-timeout.C:
			f = &flight{err: errTimeout}
		case <-ctx.Done():
			return nil, link.Candidate{}, fmt.Errorf("look up a link: %w", ctx.Err())
		}
		switch deepest = min(deepest, f.level); {
		case f.err == nil && candidate.Takes(&f.entry.Target):
			if f.entry.claimRefresh(now) {
				c.refresh(names[i], now)
			}
			return f.entry, candidate, nil
		case f.err != nil && !errors.Is(f.err, ErrNotFound):
			return c.lastKnown(candidates[i:], names[i:], f.err)
		}
	}
	return nil, link.Candidate{}, ErrNotFound
}

// lastKnown answers from memory after a failure, and takes a code that was unknown to be unknown still.
func (c *Cache) lastKnown(candidates []link.Candidate, names []string, failure error) (*Entry, link.Candidate, error) {
	for i, name := range names {
		entry, held := c.memory.get(name)
		if held && candidates[i].Takes(&entry.Target) {
			return entry, candidates[i], nil
		}
		if !held && !c.memory.wasMissing(name) {
			break
		}
	}
	return nil, link.Candidate{}, failure
}
