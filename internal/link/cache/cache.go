// Package cache finds where a code leads: in memory, then in Redis, then in MongoDB.
//
// A link in memory costs no store call, and on the default domain no allocation. It stays until it
// changes or is crowded out.
//
// While [Cache.Run] runs, an edit, block or delete made on any server is in effect
// here within a second, whatever happens to Redis. A new link is found at once, or within half
// a second if its code was asked for before it existed.
//
// With Redis dead or frozen, a lookup loses less than 100 ms and is answered by MongoDB. With
// MongoDB down, links in memory and Redis are served as they were last known, and any other
// lookup fails within a second: it is never reported as not found.
package cache

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/link/visit"
	"hopline/internal/platform/wake"
)

// DefaultMemory holds about 120,000 links with destinations of 80 bytes.
const DefaultMemory = 48 << 20

// ErrNotFound means that MongoDB was asked and no link has the code.
var ErrNotFound = errors.New("no link has this code")

// Source reads links and their changes from MongoDB. A [link.Store] is one.
type Source interface {
	Targets(ctx context.Context, keys []link.ID) (map[link.ID]link.Target, error)
	Changes(ctx context.Context, since time.Time, after link.ID, limit int) (visit.ChangePage, error)
	DatabaseTime(ctx context.Context) (time.Time, error)
}

// Cache looks up links in memory, Redis and MongoDB. It is safe for concurrent use.
type Cache struct {
	memory     *memory
	redisCache *redisCache
	nearby     *nearby
	loader     *loader
	follower   *follower
	answers    levelCounts
}

// New returns a cache that keeps at most memoryBytes of links in memory, or [DefaultMemory]
// for zero. The client should fail fast, as the one from [hopline/internal/platform/redisdb.Connect] does.
func New(source Source, client *redis.Client, memoryBytes int64, log *slog.Logger) *Cache {
	memory := newMemory(cmp.Or(memoryBytes, DefaultMemory))
	redisCache := newRedisCache(client)
	nearby := newNearby()
	return &Cache{
		memory:     memory,
		redisCache: redisCache,
		nearby:     nearby,
		loader:     newLoader(source, redisCache, memory, nearby),
		follower:   newFollower(source, redisCache, memory, nearby, log),
	}
}

// Peek returns the link that has exactly this code, whatever its status, if it is in memory. It never waits, and
// false says nothing of whether the link exists. The host is a branded domain in lower-case punycode, or "" for the
// default one. The caller passes the time, so that a redirect reads the clock once.
func (c *Cache) Peek(host, code string, now time.Time) (*Entry, bool) {
	if !canExist(code) {
		return nil, false
	}
	name := nameOf(host, code)
	entry, ok := c.memory.get(name)
	if !ok {
		return nil, false
	}
	c.answers[inMemory].Add(1)
	if entry.claimRefresh(now) {
		c.refresh(name, now)
	}
	return entry, true
}

// refresh reads a link from MongoDB again while its entry goes on being served.
func (c *Cache) refresh(name string, now time.Time) {
	if flight, ok := c.memory.reopen(name, now); ok {
		c.loader.reload(flight)
	}
}

// Evict makes the next lookup of each key read MongoDB, so that a server sees its own writes at
// once. It is the store's OnChange hook. It does no I/O: [Cache.Run] removes an edited link from
// Redis, and a new link is not there.
func (c *Cache) Evict(_ context.Context, keys []link.ID) {
	c.redisCache.dirtyKeys.add(keys)
	c.nearby.recent.add(keys)
	c.memory.evict(keys)
}

// Watcher is told what the cache learns of changes to links, on any server. Its methods must not wait.
type Watcher interface {
	LinksChanged(keys []link.ID)
	// ChangesMissed means that any link may have changed.
	ChangesMissed()
}

// Notify sets the cache's one watcher. Call it before the cache is used.
func (c *Cache) Notify(watcher Watcher) { c.memory.watcher = watcher }

// Run follows the changes to links until ctx ends. Redis is not used before it starts.
func (c *Cache) Run(ctx context.Context, changes *wake.Stream) {
	changed := changes.Subscribe(store.Writes)
	for sweptAt := (time.Time{}); ctx.Err() == nil; {
		began := time.Now()
		sweep := began.Sub(sweptAt) >= sweepEvery
		if sweep {
			sweptAt = began
		}
		c.follower.step(ctx, sweep)
		// Sweeps keep their rate without changes, since they also find a Redis that was wiped.
		_ = changed.Wait(ctx, pollEvery-time.Since(began), time.Until(sweptAt.Add(sweepEvery)))
	}
}
