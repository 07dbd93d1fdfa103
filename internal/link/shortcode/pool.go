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
	// A step holds Redis for under a millisecond, and the pause leaves it to the redirects.
	fillStep  = 1000
	fillPause = 20 * time.Millisecond
	// The pool takes at most one part in memoryShare of Redis's memory, at bytesPerCode, because
	// Redis cannot evict it to make room for tasks.
	memoryShare, bytesPerCode = 8, 64
	// poolPatience is all that a frozen Redis may add to a create.
	poolPatience = 100 * time.Millisecond
)

// pool is a Redis set of RANDOM codes, drawn ahead of need.
type pool struct {
	redis *redis.Client
	size  int64
}

// take returns up to n codes.
func (p *pool) take(ctx context.Context, n int) []string {
	if p.size == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, poolPatience)
	defer cancel()
	// A failure is as good as an empty pool: the caller draws what is missing.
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

// trim drops a pool that has outgrown its capacity, for the next refill to make a smaller one.
// Taking codes out would not free the set's table. Two workers that fill at once may add a step too many.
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
