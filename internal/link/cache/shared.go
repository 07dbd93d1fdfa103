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
	sharedLife = 24 * time.Hour
	// A permit is dated before MongoDB is read, and a fill never overwrites. A change that the
	// read missed is therefore fenced after that date, and its fence outlives the permit.
	permitLife = 2 * time.Second
	fenceLife  = permitLife + time.Second
	// fence is a value that decodes to no link.
	fence = ""
)

// shared is the second level: the links in Redis, which all servers read and fill.
type shared struct {
	client *redis.Client
	// trusted is the mark under which this server has fenced every change that it has seen.
	// While it is nil, Redis is neither read nor filled. Only the follower sets it.
	trusted  atomic.Pointer[mark]
	suspects *suspects
}

// permit is the right to store in Redis what MongoDB is about to say.
type permit struct {
	generation generation
	// until is by Redis's clock and checked by Redis, so no delay on the way can outlast it.
	until time.Time
}

func (p permit) granted() bool { return p.generation != "" }

type fill struct {
	key    link.ID
	target *link.Target
	permit permit
}

func newShared(client *redis.Client) *shared {
	return &shared{client: client, suspects: newSuspects()}
}

// read returns the links that Redis has, and a permit to fill the others.
// A Redis that is down, or cannot show the trusted mark with its answer, gives neither.
func (s *shared) read(ctx context.Context, keys []link.ID) (map[link.ID]link.Target, permit) {
	trusted := s.trusted.Load()
	if trusted == nil {
		return nil, permit{}
	}
	wanted := make([]link.ID, 0, len(keys))
	names := append(make([]string, 0, 1+len(keys)), markKey)
	for _, key := range keys {
		if !s.suspects.has(key) {
			wanted = append(wanted, key)
			names = append(names, trusted.generation.name(key))
		}
	}
	values, instance, err := redisdb.Read(ctx, s.client, names...)
	if err != nil || !parseMark(values[0], instance).covers(trusted) {
		return nil, permit{}
	}

	targets := map[link.ID]link.Target{}
	for i, key := range wanted {
		value, _ := values[1+i].(string)
		if target, ok := decode(value); ok {
			targets[key] = target
		}
	}
	return targets, permit{generation: trusted.generation, until: instance.Time.Add(permitLife)}
}

// fillScript takes a deadline in Unix milliseconds, a lifetime in seconds and a value for each key.
var fillScript = redis.NewScript(`
local now = redis.call('TIME')
if now[1] * 1000 + now[2] / 1000 >= tonumber(ARGV[1]) then return 0 end
for i = 1, #KEYS do
	redis.call('SET', KEYS[i], ARGV[i + 2], 'NX', 'EX', ARGV[2])
end
return 1`)

// fill stores links where there is neither a link nor a fence, unless a permit has run out.
func (s *shared) fill(ctx context.Context, fills []fill) error {
	names := make([]string, len(fills))
	args := make([]any, 2, 2+len(fills))
	until := fills[0].permit.until
	for i, f := range fills {
		names[i] = f.permit.generation.name(f.key)
		args = append(args, encode(f.target))
		if f.permit.until.Before(until) {
			until = f.permit.until
		}
	}
	args[0], args[1] = until.UnixMilli(), int(sharedLife.Seconds())
	if err := fillScript.Run(ctx, s.client, names, args...).Err(); err != nil {
		return fmt.Errorf("store links in Redis: %w", err)
	}
	return nil
}

// fence removes links, and keeps out the fills that are on their way.
func (s *shared) fence(ctx context.Context, in generation, keys []link.ID) error {
	pipe := s.client.Pipeline()
	for _, key := range keys {
		pipe.Set(ctx, in.name(key), fence, fenceLife)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return fmt.Errorf("remove changed links from Redis: %w", err)
	}
	return nil
}
