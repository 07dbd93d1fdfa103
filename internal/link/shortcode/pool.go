package shortcode

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/redis/go-redis/v9"

	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/redisdb"
)

// DefaultPoolSize is how many RANDOM codes wait in Redis unless configured otherwise.
const DefaultPoolSize = 1_000_000

const (
	// PoolKey names the pool in Redis.
	PoolKey = "hopline:pool"
	// fillingKey exists from the moment the pool runs low until it is full, so that the next
	// run carries on where an interrupted one stopped.
	fillingKey = "hopline:pool:filling"

	poolCheckInterval = 5 * time.Second
	// Adding fillStep codes blocks Redis for under a millisecond, and fillPause leaves it free for redirects.
	fillStep  = 1000
	fillPause = 20 * time.Millisecond
	// The pool takes at most one in memoryShare of Redis's bytes, at bytesPerCode for each code,
	// because Redis cannot evict it to make room for tasks.
	memoryShare, bytesPerCode = 8, 64
	// poolTimeout is the most that a frozen Redis may delay the creation of a link.
	poolTimeout = 100 * time.Millisecond
)

// pool is a Redis set of RANDOM codes, generated in advance.
type pool struct {
	redis *redis.Client
	size  int64
}

// take returns up to n codes.
func (p *pool) take(ctx context.Context, n int) []string {
	if p.size == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, poolTimeout)
	defer cancel()
	// A failure is treated as an empty pool, since the caller generates any missing codes.
	return p.redis.SPopN(ctx, PoolKey, int64(n)).Val()
}

// capacity returns how many codes Redis has room for.
func (p *pool) capacity(ctx context.Context) (int64, error) {
	limit, err := redisdb.MemoryLimit(ctx, p.redis)
	if limit == 0 {
		return math.MaxInt64, err
	}
	return limit / memoryShare / bytesPerCode, nil
}

// target returns how many codes a full pool has.
func (p *pool) target(ctx context.Context) (int64, error) {
	if p.size == 0 {
		return 0, nil
	}
	capacity, err := p.capacity(ctx)
	return min(p.size, capacity), err
}

// trim drops a pool that has outgrown its capacity, so that the next refill makes a smaller one.
// Removing only some codes would not free the set's hash table. One step over capacity is allowed,
// since two workers may fill at once.
func (p *pool) trim(ctx context.Context) error {
	capacity, err := p.capacity(ctx)
	if err != nil || p.redis.SCard(ctx, PoolKey).Val()-fillStep <= capacity {
		return err
	}
	return DropPool(ctx, p.redis)
}

// refill fills the pool once it is down to a tenth.
func (p *pool) refill(ctx context.Context) error {
	target, err := p.target(ctx)
	if err != nil || target == 0 {
		return err
	}
	held, err := p.redis.SCard(ctx, PoolKey).Result()
	if err != nil {
		return fmt.Errorf("measure the key pool: %w", err)
	}
	if held > target/10 {
		filling, err := p.redis.Exists(ctx, fillingKey).Result()
		if err != nil {
			return fmt.Errorf("look for an unfinished fill of the key pool: %w", err)
		}
		if filling == 0 {
			return nil
		}
	}
	for held < target {
		if held, err = p.add(ctx, min(fillStep, target-held)); err != nil {
			return err
		}
		if err := mongodb.Pause(ctx, fillPause); err != nil {
			return err
		}
		// Redis's limit may be lowered during a long fill.
		if target, err = p.target(ctx); err != nil {
			return err
		}
	}
	if err := p.redis.Del(ctx, fillingKey).Err(); err != nil {
		return fmt.Errorf("finish filling the key pool: %w", err)
	}
	return nil
}

// add draws n codes into the pool and returns its new size.
func (p *pool) add(ctx context.Context, n int64) (int64, error) {
	step := p.redis.Pipeline()
	step.Set(ctx, fillingKey, 1, 0)
	step.SAdd(ctx, PoolKey, Random.draw(int(n)))
	held := step.SCard(ctx, PoolKey)
	if _, err := step.Exec(ctx); err != nil {
		return 0, fmt.Errorf("fill the key pool: %w", err)
	}
	return held.Val(), nil
}

// DropPool empties the key pool. One that was saved with a backup has codes that were issued later.
func DropPool(ctx context.Context, client *redis.Client) error {
	if err := client.Unlink(ctx, PoolKey, fillingKey).Err(); err != nil {
		return fmt.Errorf("drop the key pool: %w", err)
	}
	return nil
}
