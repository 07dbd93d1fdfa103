package cache

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

const (
	// Warming goes in small pages with a pause after each, so that visits are not kept waiting.
	warmPage  = 200
	warmPause = 10 * time.Millisecond
	// warmTimeout bounds one whole pass, and warmInterval keeps a flapping store from causing many.
	warmTimeout  = time.Minute
	warmInterval = 5 * time.Second
)

// KeepWarm loads the links that busiest names into memory and Redis, at the start and after
// each outage of a store, until ctx ends. It needs [Cache.Run], and no lookup waits for it.
func (c *Cache) KeepWarm(ctx context.Context, busiest func(context.Context) ([]link.ID, error), now func() time.Time, log *slog.Logger) {
	failures := mongodb.Outage{Log: log, Began: "cannot warm the cache; links are loaded as they are visited", Ended: "warmed the cache"}
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.follower.recovered:
		}
		for again := true; again; {
			err := c.warm(ctx, busiest, now)
			failures.Report(ctx, err)
			again = mongodb.Pause(ctx, warmInterval) == nil && err != nil
		}
	}
}

func (c *Cache) warm(ctx context.Context, busiest func(context.Context) ([]link.ID, error), now func() time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, warmTimeout)
	defer cancel()
	keys, err := busiest(ctx)
	if err != nil {
		return err
	}
	for page := range slices.Chunk(keys, warmPage) {
		if err := c.warmPage(page, now()); err != nil {
			return err
		}
		if err := mongodb.Pause(ctx, warmPause); err != nil {
			return err
		}
	}
	return nil
}

// warmPage uses flights as a visit does, so an edit made meanwhile wins in the same way. It also
// loads what memory has, which a wiped Redis lacks, and reads the primary, so as to fill Redis.
func (c *Cache) warmPage(keys []link.ID, now time.Time) error {
	var flights []*flight
	for _, key := range keys {
		if f, first := c.memory.reopen(nameOf(key.Host(), key.Code()), now); first {
			flights = append(flights, f)
		}
	}
	c.loader.fromMongo.add(c.loader.tryRedis(flights)...)
	for _, f := range flights {
		if <-f.done; f.err != nil && !errors.Is(f.err, ErrNotFound) {
			return f.err
		}
	}
	return nil
}

// storeState is what the caches' contents depend on. When it changes, they may be cold.
type storeState struct {
	following  bool
	resets     int
	generation generation
}

// signalRecovery wakes the warmer if the last step found a store again, or emptied a cache.
func (f *follower) signalRecovery() {
	was := f.storeState
	f.storeState = storeState{following: !f.mongo.Failing(), resets: f.resets}
	if trusted := f.redisCache.trusted.Load(); trusted != nil {
		f.storeState.generation = trusted.generation
	}
	if f.storeState.following && f.storeState != was {
		select {
		case f.recovered <- struct{}{}:
		default:
		}
	}
}
