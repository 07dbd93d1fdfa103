// Package cache connects to Redis for callers that have another way to get their answer.
//
// A call is tried once and ends by its context's deadline, or within half a second. While Redis
// is dead or frozen, calls fail at once with [ErrDown]; the client recovers by itself and logs
// nothing above debug level.
package cache

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// patience bounds each step of a call whose context allows longer.
const patience = 500 * time.Millisecond

// Connect returns a client that fails fast. It does no I/O, so it succeeds while Redis is down.
// The caller closes the client.
func Connect(redisURL string) (*redis.Client, error) {
	opts, err := redis.ParseURL(redisURL)
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err // The outer error quotes the URL, password included.
		}
		return nil, fmt.Errorf("read the Redis URL: %w", err)
	}
	opts.ContextTimeoutEnabled = true
	opts.MaxRetries = -1
	opts.DialerRetries = 1 // The library counts attempts here.
	opts.DialTimeout, opts.ReadTimeout, opts.WriteTimeout, opts.PoolTimeout = patience, patience, patience, patience
	// One pool for commands and pipelines, so that any caller keeps a connection warm for the rest.
	opts.PipelinePoolSize = -1
	// Each of these adds a round trip to every new connection.
	opts.DisableIdentity = true
	opts.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}

	client := redis.NewClient(opts)
	client.AddHook(newBreaker())
	return client, nil
}

// The library has one logger for the process, which by default prints a line to standard error
// for each failed dial. Callers get the same error and decide whether it is news.
func init() { redis.SetLogger(debugLogger{}) }

type debugLogger struct{}

func (debugLogger) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
