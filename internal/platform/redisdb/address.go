package redisdb

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	// connLifetime lets a pool shrink after a burst. The library closes an expired connection only
	// when a call picks it, so the pool must also be first in, first out, for each to be picked.
	connLifetime = 30 * time.Second
	// retryingPoolSize is enough for the queues, whose calls are few and short.
	retryingPoolSize = 4
)

// address is a parsed Redis URL. One of its fields is set.
type address struct {
	server    *redis.Options
	sentinels *redis.FailoverOptions
}

// CheckURL returns what is wrong with a Redis URL. One with a master_name option names sentinels.
func CheckURL(redisURL string) error {
	_, err := parse(redisURL)
	return err
}

func parse(redisURL string) (a address, err error) {
	u, err := url.Parse(redisURL)
	switch {
	case err != nil:
		err = errors.Unwrap(err) // The outer error quotes the URL, password included.
	case u.Query().Has("master_name"):
		a.sentinels, err = parseSentinels(redisURL)
	default:
		a.server, err = redis.ParseURL(redisURL)
	}
	if err != nil {
		return address{}, fmt.Errorf("read the Redis URL: %w", err)
	}
	return a, nil
}

func parseSentinels(redisURL string) (*redis.FailoverOptions, error) {
	opts, err := redis.ParseFailoverURL(redisURL)
	switch {
	case err != nil:
		return nil, err
	case opts.MasterName == "":
		return nil, errors.New("master_name is empty")
	case opts.ReplicaOnly || opts.RouteByLatency || opts.RouteRandomly:
		return nil, errors.New("only the primary can be used, since a replica may hold links as they were before an edit")
	}
	if opts.TLSConfig != nil {
		opts.TLSConfig.ServerName = "" // The library would expect the first sentinel's name of every server.
	}
	return opts, nil
}

// failFastClient returns a client that tries each call once.
func (a address) failFastClient() *redis.Client {
	if opts := a.sentinels; opts != nil {
		opts.ContextTimeoutEnabled, opts.DisableIdentity = true, true
		opts.MaxRetries, opts.DialerRetries, opts.PipelinePoolSize = -1, 1, -1
		opts.ReadTimeout, opts.WriteTimeout, opts.PoolTimeout = stepTimeout, stepTimeout, stepTimeout
		opts.ConnMaxLifetime, opts.PoolFIFO = cmp.Or(opts.ConnMaxLifetime, connLifetime), true
		// A dial first asks a sentinel. Its timeout must exceed that of a call to a frozen sentinel,
		// or the next sentinel is never tried.
		opts.DialTimeout = 4 * stepTimeout
		return redis.NewFailoverClient(opts)
	}
	opts := a.server
	opts.ContextTimeoutEnabled = true
	opts.MaxRetries = -1
	opts.DialerRetries = 1 // The library counts attempts here.
	opts.DialTimeout, opts.ReadTimeout, opts.WriteTimeout, opts.PoolTimeout = stepTimeout, stepTimeout, stepTimeout, stepTimeout
	opts.ConnMaxLifetime, opts.PoolFIFO = cmp.Or(opts.ConnMaxLifetime, connLifetime), true
	// Commands and pipelines share one pool, so that each keeps a connection open for the other.
	opts.PipelinePoolSize = -1
	// Each of these adds a round trip to every new connection.
	opts.DisableIdentity = true
	opts.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return redis.NewClient(opts)
}

// retryingClient returns a client with the library's retries.
func (a address) retryingClient() *redis.Client {
	if opts := a.sentinels; opts != nil {
		opts.ContextTimeoutEnabled = true
		opts.PoolSize, opts.PipelinePoolSize = cmp.Or(opts.PoolSize, retryingPoolSize), -1
		opts.DialTimeout = 30 * time.Second // This is longer than the retries of a call to a frozen sentinel.
		return redis.NewFailoverClient(opts)
	}
	a.server.ContextTimeoutEnabled = true
	a.server.PoolSize, a.server.PipelinePoolSize = cmp.Or(a.server.PoolSize, retryingPoolSize), -1
	return redis.NewClient(a.server)
}
