package shortcode

import (
	"context"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
)

// Generator generates codes in every style. It is safe for concurrent use.
type Generator struct {
	pool    keyPool
	counter *counter
}

// keyPool is implemented by [pool]. The interface keeps Redis's types, which take seconds to
// compile, out of every package that can see a Generator.
type keyPool interface {
	take(ctx context.Context, n int) []string
	refill(ctx context.Context) error
	target(ctx context.Context) (int64, error)
	trim(ctx context.Context) error
}

// NewGenerator returns a generator whose key pool holds up to poolSize codes. Zero turns the pool off.
func NewGenerator(db *mongo.Database, client *redis.Client, poolSize int) *Generator {
	return &Generator{
		pool:    &pool{redis: client, size: int64(poolSize)},
		counter: &counter{db: db, lock: make(chan struct{}, 1)},
	}
}

// Generate returns n codes of a valid style. Only [Compact] can fail: when MongoDB is down, or with
// a LIMIT_EXCEEDED fault when every such code has been issued.
func (g *Generator) Generate(ctx context.Context, style Style, n int) ([]string, error) {
	switch style {
	case Compact:
		return g.counter.take(ctx, n)
	case Random:
		codes := g.pool.take(ctx, n)
		return append(codes, style.draw(n-len(codes))...), nil
	default:
		return style.draw(n), nil
	}
}

// PoolJob returns the job "key-pool", which keeps the pool filled.
func (g *Generator) PoolJob() queue.Job {
	return queue.Periodic("key-pool", poolCheckInterval, g.pool.refill)
}

// PoolTarget returns how many codes a full pool has, which is fewer than were asked for in a small Redis.
func (g *Generator) PoolTarget(ctx context.Context) (int64, error) { return g.pool.target(ctx) }

// TrimPool keeps the pool within its share of Redis's memory until ctx ends. It is no job, because
// a Redis that the pool has filled runs none.
func (g *Generator) TrimPool(ctx context.Context) {
	for {
		_ = g.pool.trim(ctx) // A Redis that is down is reported elsewhere.
		if mongodb.Pause(ctx, poolCheckInterval) != nil {
			return
		}
	}
}
