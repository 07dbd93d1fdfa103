package cache

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"time"

	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// A change is stamped before it commits, so each read of the changes reaches back before the last.
// Most reach a little, which keeps a mass expiry cheap to follow. Sweeps reach past the slowest
// write, and only they move the watermark.
const (
	pollEvery    = 250 * time.Millisecond
	pollOverlap  = 2 * time.Second
	sweepEvery   = 2 * time.Second
	sweepOverlap = 10 * time.Second
)

// follower applies MongoDB's changes to Redis and memory. One goroutine uses it.
//
// Every server fences every change itself, or else stops trusting Redis, before it evicts its own
// copy. So it cannot load the old link again, and depends on no other server staying alive.
type follower struct {
	feed   feed
	shared *shared
	memory *memory
	nearby *nearby

	// polled and swept are MongoDB's time at the last such read, and zero before the first.
	polled, swept time.Time
	// applied holds the changes that a read may reach again.
	applied map[changeID]struct{}

	mongo, redis mongodb.Outage

	// restarts counts the times that memory was emptied.
	restarts  int
	footing   footing
	recovered chan struct{}
}

type changeID struct {
	link     link.ID
	revision int64
	millis   int64
}

func newFollower(source Source, shared *shared, memory *memory, nearby *nearby, log *slog.Logger) *follower {
	return &follower{
		feed:      feed{source: source, maxBacklog: maxBacklog},
		shared:    shared,
		memory:    memory,
		nearby:    nearby,
		recovered: make(chan struct{}, 1),
		applied:   map[changeID]struct{}{},
		mongo:     mongodb.Outage{Log: log, Began: "cannot follow changes to links; serving them as last known", Ended: "following changes to links again"},
		redis:     mongodb.Outage{Log: log, Began: "cannot use Redis for links; reading them from MongoDB", Ended: "using Redis for links again"},
	}
}

// step brings memory, and then Redis, up to date.
func (f *follower) step(ctx context.Context, sweep bool) {
	err := f.follow(ctx, sweep)
	f.mongo.Report(ctx, err)
	switch {
	case err == nil:
		f.redis.Report(ctx, f.tendMark(ctx))
	case f.polled.IsZero():
		f.redis.Report(ctx, f.borrowMark(ctx))
	}
	f.announceRecovery()
}

func (f *follower) follow(ctx context.Context, sweep bool) error {
	if f.polled.IsZero() {
		return f.startAfresh(ctx)
	}
	read := f.poll
	if sweep {
		read = f.sweep
	}
	err := read(ctx)
	if errors.Is(err, errOutOfReach) {
		return f.startAfresh(ctx)
	}
	return err
}

// startAfresh forgets every link, so that no earlier change matters to memory.
func (f *follower) startAfresh(ctx context.Context) error {
	now, err := f.feed.now(ctx)
	if err != nil {
		return err
	}
	f.shared.trusted.Store(nil)
	f.nearby.reset()
	f.memory.evictAll()
	f.restarts++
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
	clearSuspects := f.shared.suspects.beginSweep()
	now, err := f.feed.read(ctx, f.swept, sweepOverlap, f.apply)
	if err != nil {
		return err
	}
	f.polled, f.swept = now, now
	clearSuspects()
	f.nearby.advance(ctx)
	reach := now.Add(-sweepOverlap).UnixMilli()
	maps.DeleteFunc(f.applied, func(id changeID, _ struct{}) bool { return id.millis < reach })
	return nil
}

func (f *follower) apply(ctx context.Context, changes []link.Change) error {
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
	if trusted := f.shared.trusted.Load(); trusted != nil {
		if err := f.shared.fence(ctx, trusted.generation, keys); err != nil {
			f.shared.trusted.Store(nil)
			f.redis.Report(ctx, err)
		}
	}
	f.nearby.recent.add(keys)
	f.memory.evict(keys)
	return nil
}

// tendMark moves the watermark on, or does what it takes to trust Redis again.
func (f *follower) tendMark(ctx context.Context) error {
	current, err := f.shared.readMark(ctx)
	if err != nil {
		return err
	}
	if !current.covers(f.shared.trusted.Load()) {
		f.shared.trusted.Store(nil)
		return f.catchUp(ctx, current)
	}
	if f.swept.After(current.complete) {
		return f.shared.moveMark(ctx, current, current.generation, f.swept)
	}
	return nil
}

// catchUp fences what has changed since the watermark. Where there is none, or it is out of
// reach, it starts a new generation.
func (f *follower) catchUp(ctx context.Context, current mark) error {
	if !current.valid() {
		return f.shared.moveMark(ctx, current, newGeneration(), f.polled)
	}
	_, err := f.feed.read(ctx, current.complete, sweepOverlap, func(ctx context.Context, changes []link.Change) error {
		var keys []link.ID
		for _, change := range changes {
			keys = append(keys, change.Keys...)
		}
		return f.shared.fence(ctx, current.generation, keys)
	})
	if errors.Is(err, errOutOfReach) {
		return f.shared.moveMark(ctx, current, newGeneration(), f.polled)
	}
	if err == nil {
		f.shared.trusted.Store(&current)
	}
	return err
}

// borrowMark lets a server that started while MongoDB is down serve what Redis holds, as the
// servers beside it do. All that it learns so is forgotten when MongoDB first answers.
func (f *follower) borrowMark(ctx context.Context) error {
	current, err := f.shared.readMark(ctx)
	if err == nil && current.valid() {
		f.shared.trusted.Store(&current)
	}
	return err
}
