package cache

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

const (
	// nearbyTimeout leaves a lookup the time to ask the primary instead.
	nearbyTimeout = 150 * time.Millisecond
	// nearbyBackoff is how long a member that failed or timed out is skipped.
	nearbyBackoff = 5 * time.Second
	// lagSweeps is how many sweeps old a checkpoint is when it becomes minTime. A member that lags
	// less than that makes no read wait.
	lagSweeps = 2
)

// Replica is a copy of the links that may be behind: a [link.Nearby].
type Replica interface {
	Present(ctx context.Context) (mongodb.ClusterTime, error)
	Targets(ctx context.Context, notBefore mongodb.ClusterTime, keys []link.ID) (map[link.ID]link.Target, error)
}

// ReadNearby puts a replica between Redis and the primary. Call it before the cache is used.
func (c *Cache) ReadNearby(replica Replica, log *slog.Logger) {
	c.nearby.replica = replica
	c.nearby.outage = mongodb.Outage{Log: log, Began: "the nearest MongoDB member is behind or away; reading links from the primary", Ended: "reading links from the nearest MongoDB member again"}
}

// nearby reads links from a replica that may lag, without ever returning an outdated one.
//
// A read waits until the replica has reached minTime. The keys of the changes after minTime are in
// recent, and are read from the primary instead. minTime is nil while the replica cannot be used.
type nearby struct {
	replica Replica
	timeout time.Duration
	minTime atomic.Pointer[mongodb.ClusterTime]
	recent  *dirtyKeys

	// checkpoints holds the next values of minTime, oldest first. Only the follower uses it.
	checkpoints []checkpoint

	// Only the loader's queue uses these.
	skipUntil time.Time
	outage    mongodb.Outage
}

type checkpoint struct {
	moment mongodb.ClusterTime
	// clear takes the changes before the moment out of recent.
	clear func()
}

func newNearby() *nearby { return &nearby{timeout: nearbyTimeout, recent: newDirtyKeys()} }

func (n *nearby) usable() bool { return n.minTime.Load() != nil }

// read returns the links that the replica has and that have not changed recently. A key that it
// leaves out may still exist.
func (n *nearby) read(keys []link.ID) map[link.ID]link.Target {
	unchanged := make([]link.ID, 0, len(keys))
	for _, key := range keys {
		if !n.recent.has(key) {
			unchanged = append(unchanged, key)
		}
	}
	minTime := n.minTime.Load() // Read after recent, because minTime rises before keys leave recent.
	if minTime == nil || len(unchanged) == 0 || time.Now().Before(n.skipUntil) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), n.timeout)
	defer cancel()
	targets, err := n.replica.Targets(ctx, *minTime, unchanged)
	n.outage.Report(context.Background(), err)
	if err != nil {
		n.skipUntil = time.Now().Add(nearbyBackoff)
		return nil
	}
	return targets
}

// advance takes a checkpoint, and raises minTime to the one from lagSweeps ago.
func (n *nearby) advance(ctx context.Context) {
	if n.replica == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	next := checkpoint{clear: n.recent.beginSweep()}
	var err error
	if next.moment, err = n.replica.Present(ctx); err != nil {
		return // The old minTime stays valid, and the follower reports a MongoDB that is down.
	}
	if n.checkpoints = append(n.checkpoints, next); len(n.checkpoints) > lagSweeps {
		next, n.checkpoints = n.checkpoints[0], n.checkpoints[1:]
		n.minTime.Store(&next.moment)
		next.clear()
	}
}

// reset stops reads from the replica after changes were skipped, since recent then lacks their keys.
func (n *nearby) reset() {
	n.minTime.Store(nil)
	n.checkpoints = nil
}

// readNearby completes the flights that the replica can answer, and queues the rest for the primary.
// It does not fill Redis, since a [fillLease] holds only for a read that sees every earlier change.
func (l *loader) readNearby(flights []*flight) {
	targets := l.nearby.read(keysOf(flights))
	var found, rest []*flight
	for _, f := range flights {
		if target, ok := targets[f.key]; ok {
			l.found(f, target)
			found = append(found, f)
		} else {
			rest = append(rest, f)
		}
	}
	l.fromMongo.add(rest...)
	l.memory.complete(found)
}

// readDatabase queues the flights that Redis could not answer.
func (l *loader) readDatabase(flights []*flight) {
	if l.nearby.usable() {
		l.fromNearby.add(flights...)
	} else {
		l.fromMongo.add(flights...)
	}
}
