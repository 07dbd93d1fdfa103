package cache

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"hopline/internal/link"
	"hopline/internal/platform/redisdb"
)

const (
	keyPrefix = "link:"
	// watermarkKey has no expiry, so that Redis never evicts it under volatile-lru.
	watermarkKey = keyPrefix + "mark"
)

// generation is part of every link's key in Redis. Starting a new one empties the cache at once,
// and leaves the old keys to expire.
type generation string

func newGeneration() generation { return generation(rand.Text()[:8]) }

func (g generation) name(key link.ID) string { return keyPrefix + string(g) + ":" + string(key) }

// watermark is stored in Redis, and says which generation of links is valid and how up to date it is.
type watermark struct {
	// runID names the Redis process in which the generation began. The watermark is void in any other
	// process, because a restarted, restored or promoted Redis may hold links from before an edit.
	runID string
	// generation is empty if the watermark is missing or void.
	generation generation
	// Every change that was visible in MongoDB by the time complete has been invalidated in Redis.
	complete time.Time
	// stored is what Redis held, void or not.
	stored string
}

// parseWatermark reads the value of watermarkKey as it came from that instance.
func parseWatermark(value any, from redisdb.Instance) watermark {
	m := watermark{runID: from.RunID}
	m.stored, _ = value.(string)
	if fields := strings.Fields(m.stored); len(fields) == 3 && fields[0] == from.RunID {
		if millis, err := strconv.ParseInt(fields[2], 10, 64); err == nil {
			m.generation, m.complete = generation(fields[1]), time.UnixMilli(millis)
		}
	}
	return m
}

func (m watermark) valid() bool { return m.generation != "" }

// covers reports whether m is the earlier watermark, or a later one of the same generation.
func (m watermark) covers(earlier *watermark) bool {
	return earlier != nil && m.generation == earlier.generation && !m.complete.Before(earlier.complete)
}

func (s *redisCache) readWatermark(ctx context.Context) (watermark, error) {
	values, instance, err := redisdb.Read(ctx, s.client, watermarkKey)
	if err != nil {
		return watermark{}, err
	}
	return parseWatermark(values[0], instance), nil
}

// swapScript sets a key to its second argument if it still holds the first.
var swapScript = redis.NewScript(`
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2])
return 1`)

// swapWatermark replaces the watermark and trusts the new one, unless another server replaced it first.
func (s *redisCache) swapWatermark(ctx context.Context, from watermark, to generation, complete time.Time) error {
	next := watermark{runID: from.runID, generation: to, complete: complete.Truncate(time.Millisecond)}
	next.stored = fmt.Sprintf("%s %s %d", next.runID, to, complete.UnixMilli())
	moved, err := swapScript.Run(ctx, s.client, []string{watermarkKey}, from.stored, next.stored).Bool()
	if err != nil {
		return fmt.Errorf("move the watermark in Redis: %w", err)
	}
	if moved {
		s.trusted.Store(&next)
	}
	return nil
}
