package cache

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// Forget makes every link in Redis unreadable. It deletes the watermark, so a new generation begins.
func Forget(ctx context.Context, client *redis.Client) error {
	if err := client.Del(ctx, watermarkKey).Err(); err != nil {
		return fmt.Errorf("drop the cached links: %w", err)
	}
	return nil
}
