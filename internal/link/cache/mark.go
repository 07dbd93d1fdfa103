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
	// markKey has no expiry, so that Redis never evicts it under volatile-lru.
	markKey = keyPrefix + "mark"
)

// generation is part of every link's key in Redis. Starting a new one empties the cache at a
// stroke, and leaves the old keys to expire.
type generation string

func newGeneration() generation { return generation(rand.Text()[:8]) }

func (g generation) name(key link.ID) string { return keyPrefix + string(g) + ":" + string(key) }

// mark is Redis's own record of which links in it may be read.
type mark struct {
	// runID names the Redis process in which the generation began. To a restored or promoted
	// Redis, which may have lost fences, the mark is void.
	runID string
	// generation is empty if the mark is missing or void.
	generation generation
	// complete is the watermark: every change visible in MongoDB by this time has been fenced.
	complete time.Time
	// stored is what Redis held, void or not.
	stored string
}

// parseMark reads the value of markKey as it came from that instance.
func parseMark(value any, from redisdb.Instance) mark {
	m := mark{runID: from.RunID}
	m.stored, _ = value.(string)
	if fields := strings.Fields(m.stored); len(fields) == 3 && fields[0] == from.RunID {
		if millis, err := strconv.ParseInt(fields[2], 10, 64); err == nil {
			m.generation, m.complete = generation(fields[1]), time.UnixMilli(millis)
		}
	}
	return m
}

func (m mark) valid() bool { return m.generation != "" }

// covers reports whether m is the earlier mark or a continuation of it.
func (m mark) covers(earlier *mark) bool {
	return earlier != nil && m.generation == earlier.generation && !m.complete.Before(earlier.complete)
}

func (s *shared) readMark(ctx context.Context) (mark, error) {
	values, instance, err := redisdb.Read(ctx, s.client, markKey)
	if err != nil {
		return mark{}, err
	}
	return parseMark(values[0], instance), nil
}

// swapScript sets a key to its second argument if it still holds the first.
var swapScript = redis.NewScript(`
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2])
return 1`)

// moveMark replaces the mark and trusts the new one, unless another server moved it first.
func (s *shared) moveMark(ctx context.Context, from mark, to generation, complete time.Time) error {
	next := mark{runID: from.runID, generation: to, complete: complete.Truncate(time.Millisecond)}
	next.stored = fmt.Sprintf("%s %s %d", next.runID, to, complete.UnixMilli())
	moved, err := swapScript.Run(ctx, s.client, []string{markKey}, from.stored, next.stored).Bool()
	if err != nil {
		return fmt.Errorf("move the watermark in Redis: %w", err)
	}
	if moved {
		s.trusted.Store(&next)
	}
	return nil
}
