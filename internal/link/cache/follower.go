package cache

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"time"

	"hopline/internal/link"
	"hopline/internal/link/visit"
	"hopline/internal/platform/mongodb"
)

// A change gets its timestamp before it commits, so each read of the changes overlaps the last one.
// A poll overlaps a little, which keeps a mass expiry cheap to follow. A sweep is a less frequent
// read whose overlap is longer than the slowest write. Only sweeps move the [watermark].
const (
	pollEvery    = 250 * time.Millisecond
	pollOverlap  = 2 * time.Second
	sweepEvery   = 2 * time.Second
	sweepOverlap = 10 * time.Second
)

// follower applies MongoDB's changes to Redis and memory. One goroutine uses it.
//
// Before a server evicts a changed link from memory, it invalidates the link in Redis, or else stops
// reading Redis. So it cannot load the old link again, and depends on no other server staying alive.
type follower struct {
	feed       feed
	redisCache *redisCache
	memory     *memory
	nearby     *nearby

	// polled and swept are MongoDB's time at the last such read, and zero before the first.
	polled, swept time.Time
	// applied holds the changes that an overlapping read may return again.
	applied map[changeID]struct{}

	mongo, redis mongodb.Outage

	// resets counts the times that memory was emptied.
	resets     int
	storeState storeState
	recovered  chan struct{}
}

type changeID struct {
	link     link.ID
	revision int64
	millis   int64
}

func newFollower(source Source, redisCache *redisCache, memory *memory, nearby *nearby, log *slog.Logger) *follower {
	return &follower{
		feed:       feed{source: source, maxBacklog: maxBacklog},
		redisCache: redisCache,
		memory:     memory,
		nearby:     nearby,
		recovered:  make(chan struct{}, 1),
		applied:    map[changeID]struct{}{},
		mongo:      mongodb.Outage{Log: log, Began: "cannot follow changes to links; serving them as last known", Ended: "following changes to links again"},
		redis:      mongodb.Outage{Log: log, Began: "cannot use Redis for links; reading them from MongoDB", Ended: "using Redis for links again"},
	}
}

// step brings memory, and then Redis, up to date.
func (f *follower) step(ctx context.Context, sweep bool) {
	err := f.follow(ctx, sweep)
	f.mongo.Report(ctx, err)
	switch {
	case err == nil:
		f.redis.Report(ctx, f.updateWatermark(ctx))
	case f.polled.IsZero():
		f.redis.Report(ctx, f.adoptWatermark(ctx))
	}
	f.signalRecovery()
}

func (f *follower) follow(ctx context.Context, sweep bool) error {
	if f.polled.IsZero() {
		return f.reset(ctx)
	}
	read := f.poll
	if sweep {
		read = f.sweep
	}
	err := read(ctx)
	if errors.Is(err, errCannotCatchUp) {
		return f.reset(ctx)
	}
	return err
}

// reset forgets every link, so that no earlier change matters to memory.
func (f *follower) reset(ctx context.Context) error {
	now, err := f.feed.now(ctx)
	if err != nil {
		return err
	}
	f.redisCache.trusted.Store(nil)
	f.nearby.reset()
	f.memory.evictAll()
	f.resets++
	f.polled, f.swept = now, now
	return nil
}

func (f *follower) poll(ctx context.Context) error {
	now, err := f.feed.read(ctx, f.polled, pollOverlap, f.apply)
	if err != nil {
		return err
	}
	f.polled = now
	return nil
}

func (f *follower) sweep(ctx context.Context) error {
	clearDirty := f.redisCache.dirtyKeys.beginSweep()
	now, err := f.feed.read(ctx, f.swept, sweepOverlap, f.apply)
	if err != nil {
		return err
	}
	f.polled, f.swept = now, now
	clearDirty()
	f.nearby.advance(ctx)
	reach := now.Add(-sweepOverlap).UnixMilli()
	maps.DeleteFunc(f.applied, func(id changeID, _ struct{}) bool { return id.millis < reach })
	return nil
}

func (f *follower) apply(ctx context.Context, changes []visit.Change) error {
	var keys []link.ID
	for _, change := range changes {
		id := changeID{change.ID, change.Revision, change.At.UnixMilli()}
		if _, done := f.applied[id]; !done {
			f.applied[id] = struct{}{}
			keys = append(keys, change.Keys...)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	if trusted := f.redisCache.trusted.Load(); trusted != nil {
		if err := f.redisCache.invalidate(ctx, trusted.generation, keys); err != nil {
			f.redisCache.trusted.Store(nil)
			f.redis.Report(ctx, err)
		}
	}
	f.nearby.recent.add(keys)
	f.memory.evict(keys)
	return nil
}

// updateWatermark advances the watermark. If this server does not trust the one in Redis, it catches up first.
func (f *follower) updateWatermark(ctx context.Context) error {
	current, err := f.redisCache.readWatermark(ctx)
	if err != nil {
		return err
	}
	if !current.covers(f.redisCache.trusted.Load()) {
		f.redisCache.trusted.Store(nil)
		return f.catchUp(ctx, current)
	}
	if f.swept.After(current.complete) {
		return f.redisCache.swapWatermark(ctx, current, current.generation, f.swept)
	}
	return nil
}

// catchUp invalidates in Redis the links that have changed since the watermark. If there is no
// watermark, or it is too old, it starts a new generation.
func (f *follower) catchUp(ctx context.Context, current watermark) error {
	if !current.valid() {
		return f.redisCache.swapWatermark(ctx, current, newGeneration(), f.polled)
	}
	_, err := f.feed.read(ctx, current.complete, sweepOverlap, func(ctx context.Context, changes []visit.Change) error {
		var keys []link.ID
		for _, change := range changes {
			keys = append(keys, change.Keys...)
		}
		return f.redisCache.invalidate(ctx, current.generation, keys)
	})
	if errors.Is(err, errCannotCatchUp) {
		return f.redisCache.swapWatermark(ctx, current, newGeneration(), f.polled)
	}
	if err == nil {
		f.redisCache.trusted.Store(&current)
	}
	return err
}

// adoptWatermark lets a server that started while MongoDB is down serve what Redis holds, as the
// other servers do. It forgets those links when MongoDB first answers.
func (f *follower) adoptWatermark(ctx context.Context) error {
	current, err := f.redisCache.readWatermark(ctx)
	if err == nil && current.valid() {
		f.redisCache.trusted.Store(&current)
	}
	return err
}
