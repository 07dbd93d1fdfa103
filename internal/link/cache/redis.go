package cache

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"hopline/internal/link"
	"hopline/internal/platform/redisdb"
)

const (
	redisTTL = 24 * time.Hour
	// A fill is a write to Redis of a link that was read from MongoDB. Its lease begins before that
	// read, and it never overwrites a key. If the read missed a change, the change's stale marker is
	// written after the lease began, so it outlasts the lease and keeps the outdated fill out.
	fillLeaseTTL   = 2 * time.Second
	staleMarkerTTL = fillLeaseTTL + time.Second
	// staleMarker is the value that replaces a changed link. It decodes to no link.
	staleMarker = ""
)

// redisCache is the second level: the links in Redis, which all servers read and fill.
type redisCache struct {
	client *redis.Client
	// trusted is the watermark in whose generation this server has invalidated every change that it
	// has seen. While it is nil, Redis is neither read nor filled. Only the follower sets it.
	trusted   atomic.Pointer[watermark]
	dirtyKeys *dirtyKeys
}

// fillLease is the right to store in Redis the result of a read from MongoDB that is about to begin.
type fillLease struct {
	generation generation
	// until is by Redis's clock and checked by Redis, so no delay on the way can outlast it.
	until time.Time
}

func (p fillLease) granted() bool { return p.generation != "" }

type fill struct {
	key       link.ID
	target    *link.Target
	fillLease fillLease
}

func newRedisCache(client *redis.Client) *redisCache {
	return &redisCache{client: client, dirtyKeys: newDirtyKeys()}
}

// read returns the links that Redis has, and a lease to fill the others. It returns neither if
// Redis is down, or if the watermark that comes with the answer does not cover the trusted one.
func (s *redisCache) read(ctx context.Context, keys []link.ID) (map[link.ID]link.Target, fillLease) {
	trusted := s.trusted.Load()
	if trusted == nil {
		return nil, fillLease{}
	}
	wanted := make([]link.ID, 0, len(keys))
	names := append(make([]string, 0, 1+len(keys)), watermarkKey)
	for _, key := range keys {
		if !s.dirtyKeys.has(key) {
			wanted = append(wanted, key)
			names = append(names, trusted.generation.name(key))
		}
	}
	values, instance, err := redisdb.Read(ctx, s.client, names...)
	if err != nil || !parseWatermark(values[0], instance).covers(trusted) {
		return nil, fillLease{}
	}

	targets := map[link.ID]link.Target{}
	for i, key := range wanted {
		value, _ := values[1+i].(string)
		if target, ok := decode(value); ok {
			targets[key] = target
		}
	}
	return targets, fillLease{generation: trusted.generation, until: instance.Time.Add(fillLeaseTTL)}
}

// fillScript takes a deadline in Unix milliseconds, a lifetime in seconds and a value for each key.
var fillScript = redis.NewScript(`
local now = redis.call('TIME')
if now[1] * 1000 + now[2] / 1000 >= tonumber(ARGV[1]) then return 0 end
for i = 1, #KEYS do
	redis.call('SET', KEYS[i], ARGV[i + 2], 'NX', 'EX', ARGV[2])
end
return 1`)

// fill stores each link whose key holds neither a link nor a stale marker, unless a lease has run out.
func (s *redisCache) fill(ctx context.Context, fills []fill) error {
	names := make([]string, len(fills))
	args := make([]any, 2, 2+len(fills))
	until := fills[0].fillLease.until
	for i, f := range fills {
		names[i] = f.fillLease.generation.name(f.key)
		args = append(args, encode(f.target))
		if f.fillLease.until.Before(until) {
			until = f.fillLease.until
		}
	}
	args[0], args[1] = until.UnixMilli(), int(redisTTL.Seconds())
	if err := fillScript.Run(ctx, s.client, names, args...).Err(); err != nil {
		return fmt.Errorf("store links in Redis: %w", err)
	}
	return nil
}

// invalidate replaces links with stale markers, which also keep out the fills that are under way.
func (s *redisCache) invalidate(ctx context.Context, in generation, keys []link.ID) error {
	pipe := s.client.Pipeline()
	for _, key := range keys {
		pipe.Set(ctx, in.name(key), staleMarker, staleMarkerTTL)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return fmt.Errorf("remove changed links from Redis: %w", err)
	}
	return nil
}
