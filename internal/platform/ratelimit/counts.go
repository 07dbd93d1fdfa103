package ratelimit

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/ulule/limiter/v3"
	redisstore "github.com/ulule/limiter/v3/drivers/store/redis"

	"hopline/internal/platform/memo"
)

// usage is a count, and what is left of its window.
type usage struct {
	count int
	left  time.Duration
}

// counts is a store of counters. Adding zero only reads, and adding to a count of zero opens a window.
type counts interface {
	add(ctx context.Context, key string, n int, window time.Duration) (usage, error)
}

// unreachableLimit is the limit that the library is given. The library reports only what remains, and
// never less than zero, so the true count can be derived only from a limit that is never reached.
const unreachableLimit = 1 << 53

// redisCounts are in Redis.
type redisCounts struct {
	client *redis.Client
	// store is made on first use, because the library needs Redis to be up for that.
	store atomic.Pointer[limiter.Store]
}

func (s *redisCounts) add(ctx context.Context, key string, n int, window time.Duration) (usage, error) {
	store, err := s.open()
	if err != nil {
		return usage{}, err
	}
	var state limiter.Context
	if rate := (limiter.Rate{Period: window, Limit: unreachableLimit}); n == 0 {
		state, err = store.Peek(ctx, key, rate)
	} else {
		state, err = store.Increment(ctx, key, int64(n), rate)
	}
	if err != nil {
		return usage{}, fmt.Errorf("count in Redis: %w", err)
	}
	// The library rounds the end down to a second, and a retry must not come early.
	return usage{count: int(unreachableLimit - state.Remaining), left: time.Until(time.Unix(state.Reset+1, 0))}, nil
}

func (s *redisCounts) open() (limiter.Store, error) {
	if store := s.store.Load(); store != nil {
		return *store, nil
	}
	store, err := redisstore.NewStoreWithOptions(s.client, limiter.StoreOptions{Prefix: "limit"})
	if err != nil {
		return nil, fmt.Errorf("prepare Redis for counting: %w", err)
	}
	s.store.Store(&store)
	return store, nil
}

// maxLocalCounts bounds the memory that many addresses can take. The library's own memory store has
// no such bound.
const maxLocalCounts = 100_000

// localCounts are in this process.
type localCounts struct {
	now     func() time.Time
	mu      sync.Mutex
	windows *memo.Cache[localWindow]
}

type localWindow struct {
	count int
	end   time.Time
}

func newLocalCounts(now func() time.Time) *localCounts {
	return &localCounts{now: now, windows: memo.New(memo.Options[localWindow]{Size: maxLocalCounts})}
}

func (c *localCounts) add(_ context.Context, key string, n int, window time.Duration) (usage, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	w, _ := c.windows.Get(key)
	if w.count == 0 || !w.end.After(now) {
		w = localWindow{end: now.Add(window)}
	}
	if w.count += n; n != 0 {
		c.windows.Set(key, w)
	}
	return usage{count: w.count, left: w.end.Sub(now)}, nil
}
