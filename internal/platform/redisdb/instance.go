package redisdb

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Instance is the Redis process that answered a read.
type Instance struct {
	// RunID differs after every restart, and between a primary and its replicas.
	RunID string
	// Time is the process's own clock as it answered.
	Time time.Time
}

// Read returns the values of keys, each a string or nil, and the process that they came from.
//
// INFO and MGET are sent together on one connection. An id from an earlier call could be wrong,
// because the client reconnects silently, perhaps to a Redis restored from an old snapshot.
func Read(ctx context.Context, client *redis.Client, keys ...string) ([]any, Instance, error) {
	pipe := client.Pipeline()
	info := pipe.Info(ctx, "server")
	values := pipe.MGet(ctx, keys...)
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, Instance{}, fmt.Errorf("read from Redis: %w", err)
	}
	runID := infoField(info.Val(), "run_id")
	micros, err := strconv.ParseInt(infoField(info.Val(), "server_time_usec"), 10, 64)
	if runID == "" || err != nil {
		return nil, Instance{}, errors.New("read from Redis: INFO lacks run_id or server_time_usec; use Redis 6.2 or later")
	}
	return values.Val(), Instance{RunID: runID, Time: time.UnixMicro(micros)}, nil
}

// MemoryLimit returns Redis's maxmemory in bytes, or 0 if it has none or does not say.
func MemoryLimit(ctx context.Context, client *redis.Client) (int64, error) {
	info, err := client.Info(ctx, "memory").Result()
	if err != nil {
		return 0, fmt.Errorf("ask Redis for its memory limit: %w", err)
	}
	limit, _ := strconv.ParseInt(infoField(info, "maxmemory"), 10, 64)
	return limit, nil
}

func infoField(info, name string) string {
	_, rest, _ := strings.Cut(info, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}
