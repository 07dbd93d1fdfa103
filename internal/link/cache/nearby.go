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
	// nearbyPatience leaves a lookup the time to ask the primary instead.
	nearbyPatience = 150 * time.Millisecond
	// nearbyRest is how long a member that was late is left alone.
	nearbyRest = 5 * time.Second
	// lagSweeps is how many sweeps old a moment is when reads begin to demand it. A member that is
	// less far behind makes no read wait.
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
	c.nearby.late = mongodb.Outage{Log: log, Began: "the nearest MongoDB member is behind or away; reading links from the primary", Ended: "reading links from the nearest MongoDB member again"}
}

// nearby decides what a replica may be asked. Without a replica it has no floor, and is asked nothing.
//
// Every change that this server knows of is either older than the floor, which a read waits for,
// or has its keys in recent, which are left to the primary. So no lag brings back an old link.
type nearby struct {
	replica  Replica
	patience time.Duration
	floor    atomic.Pointer[mongodb.ClusterTime]
	recent   *suspects

	// coming belongs to the follower, and holds the next floors, oldest first.
	coming []nextFloor

	// These belong to the loader's queue.
	restUntil time.Time
	late      mongodb.Outage
}

type nextFloor struct {
	moment mongodb.ClusterTime
	// clear takes the changes before the moment out of recent.
	clear func()
}

func newNearby() *nearby { return &nearby{patience: nearbyPatience, recent: newSuspects()} }

func (n *nearby) usable() bool { return n.floor.Load() != nil }

// read returns the links that the replica can be believed about. A key that it leaves out may exist.
func (n *nearby) read(keys []link.ID) map[link.ID]link.Target {
	settled := make([]link.ID, 0, len(keys))
	for _, key := range keys {
		if !n.recent.has(key) {
			settled = append(settled, key)
		}
	}
	floor := n.floor.Load() // After recent, since the floor rises before keys leave that.
	if floor == nil || len(settled) == 0 || time.Now().Before(n.restUntil) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), n.patience)
	defer cancel()
	targets, err := n.replica.Targets(ctx, *floor, settled)
	n.late.Report(context.Background(), err)
	if err != nil {
		n.restUntil = time.Now().Add(nearbyRest)
		return nil
	}
	return targets
}

// advance notes the present, and raises the floor to an earlier note.
func (n *nearby) advance(ctx context.Context) {
	if n.replica == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, pagePatience)
	defer cancel()
	next := nextFloor{clear: n.recent.beginSweep()}
	var err error
	if next.moment, err = n.replica.Present(ctx); err != nil {
		return // The old floor stays true, and the follower reports a MongoDB that is down.
	}
	if n.coming = append(n.coming, next); len(n.coming) > lagSweeps {
		next, n.coming = n.coming[0], n.coming[1:]
		n.floor.Store(&next.moment)
		next.clear()
	}
}

// reset is for when changes have been skipped, so that recent no longer has them all.
func (n *nearby) reset() {
	n.floor.Store(nil)
	n.coming = nil
}

// readNearby lands what the replica has, and leaves the rest to the primary. It fills no Redis:
// a permit vouches only for a read that has every change made before it.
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
	l.memory.land(found)
}

// readDatabase queues the flights that Redis could not answer.
func (l *loader) readDatabase(flights []*flight) {
	if l.nearby.usable() {
		l.fromNearby.add(flights...)
	} else {
		l.fromMongo.add(flights...)
	}
}
