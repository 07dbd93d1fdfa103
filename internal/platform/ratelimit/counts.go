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

// counts is a place to count. Adding zero only looks, and adding to a count of zero opens a window.
type counts interface {
	add(ctx context.Context, key string, n int, window time.Duration) (usage, error)
}

// ceiling is the limit that the library is given. It tells only what remains, and never less
// than zero, so the count itself can be read only against a limit that is out of reach.
const ceiling = 1 << 53

// sharedCounts are in Redis.
type sharedCounts struct {
	client *redis.Client
	// store is made on first use, because the library needs Redis to be up for that.
	store atomic.Pointer[limiter.Store]
}

func (s *sharedCounts) add(ctx context.Context, key string, n int, window time.Duration) (usage, error) {
	store, err := s.open()
	if err != nil {
		return usage{}, err
	}
	var state limiter.Context
	if rate := (limiter.Rate{Period: window, Limit: ceiling}); n == 0 {
		state, err = store.Peek(ctx, key, rate)
	} else {
		state, err = store.Increment(ctx, key, int64(n), rate)
	}
	if err != nil {
		return usage{}, fmt.Errorf("count in Redis: %w", err)
	}
	// The library rounds the end down to a second, and a retry must not come early.
	return usage{count: int(ceiling - state.Remaining), left: time.Until(time.Unix(state.Reset+1, 0))}, nil
}

func (s *sharedCounts) open() (limiter.Store, error) {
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

// maxOwnCounts bounds the memory that a crowd of addresses can take, as the library's own
// memory store does not.
const maxOwnCounts = 100_000

// ownCounts are in this process.
type ownCounts struct {
	now     func() time.Time
	mu      sync.Mutex
	windows *memo.Cache[ownWindow]
}

type ownWindow struct {
	count int
	end   time.Time
}

func newOwnCounts(now func() time.Time) *ownCounts {
	return &ownCounts{now: now, windows: memo.New(memo.Options[ownWindow]{Size: maxOwnCounts})}
}

func (o *ownCounts) add(_ context.Context, key string, n int, window time.Duration) (usage, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	now := o.now()
	w, _ := o.windows.Get(key)
	if w.count == 0 || !w.end.After(now) {
		w = ownWindow{end: now.Add(window)}
	}
	if w.count += n; n != 0 {
		o.windows.Set(key, w)
	}
	return usage{count: w.count, left: w.end.Sub(now)}, nil
}
