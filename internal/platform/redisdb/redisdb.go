// Package redisdb connects to Redis.
//
// The client from [Connect] is for callers that can fall back on another source. It tries a call
// once, and gives up at the context's deadline or within half a second. While Redis is dead or
// frozen, calls fail at once with [ErrDown]. The client recovers by itself and logs nothing above
// debug level. Given sentinels, it follows the primary through a failover.
package redisdb

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"
)

// stepTimeout bounds each step of a call whose context allows longer.
const stepTimeout = 500 * time.Millisecond

// Connect returns a client that fails fast. It does no I/O, so it succeeds while Redis is down.
// The caller closes the client.
func Connect(redisURL string) (*redis.Client, error) {
	at, err := parse(redisURL)
	if err != nil {
		return nil, err
	}
	client := at.failFastClient()
	client.AddHook(newBreaker())
	return client, nil
}

// ConnectRetrying returns a client that retries and waits, for a caller with no fallback.
// It does no I/O either.
func ConnectRetrying(redisURL string) (*redis.Client, error) {
	at, err := parse(redisURL)
	if err != nil {
		return nil, err
	}
	return at.retryingClient(), nil
}

// The library has one logger for the process, which by default prints a line to standard error
// for each failed dial. Callers get the same error, and decide whether to log it.
func init() { redis.SetLogger(debugLogger{}) }

type debugLogger struct{}

func (debugLogger) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
