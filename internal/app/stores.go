package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/auth"
	"golang.org/x/time/rate"

	"hopline/internal/app/config"
	"hopline/internal/ops/embedded"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/redisdb"
	"hopline/internal/platform/wake"
)

// stores holds a process's connections.
type stores struct {
	db    *mongo.Database
	cache *redis.Client
	queue *queue.Queue
	// changes wakes the loops and jobs when MongoDB has work for them.
	changes wake.Stream
}

// startEmbedded starts MongoDB and Redis, each unless its URL is set. If another server already runs
// them in the same data folder, it uses those, and stop leaves them running.
func startEmbedded(ctx context.Context, opts Options) (urls embedded.Addresses, stop func() error, err error) {
	cfg := opts.Config
	if cfg.MongoURL == "" || cfg.RedisURL == "" {
		started, err := embedded.Start(ctx, embedded.Options{Dir: cfg.DataDir, Mongo: cfg.MongoURL == "", Redis: cfg.RedisURL == "", Logger: opts.Logger})
		if err == nil {
			return preferSettings(cfg, started.Addresses), started.Stop, nil
		}
		if !errors.Is(err, embedded.ErrInUse) {
			return urls, nil, fmt.Errorf("start the local databases (or set HOPLINE_MONGO_URL and HOPLINE_REDIS_URL): %w", err)
		}
		opts.Logger.Info("using the databases that another process runs", "folder", cfg.DataDir)
	}
	urls, err = awaitEmbedded(ctx, opts)
	return urls, func() error { return nil }, err
}

// awaitEmbedded waits until a server runs the stores that have no URL.
func awaitEmbedded(ctx context.Context, opts Options) (embedded.Addresses, error) {
	cfg := opts.Config
	if cfg.MongoURL != "" && cfg.RedisURL != "" {
		return preferSettings(cfg, embedded.Addresses{}), nil
	}
	found, err := embedded.Find(cfg.DataDir)
	if errors.Is(err, embedded.ErrNotRunning) {
		opts.Logger.Info("waiting for hopline to start the local databases; to use others, set HOPLINE_MONGO_URL and HOPLINE_REDIS_URL", "folder", cfg.DataDir)
	}
	for errors.Is(err, embedded.ErrNotRunning) {
		if err = mongodb.Pause(ctx, 200*time.Millisecond); err == nil {
			found, err = embedded.Find(cfg.DataDir)
		}
	}
	urls := preferSettings(cfg, found)
	if err == nil && (urls.MongoURL == "" || urls.RedisURL == "") {
		err = fmt.Errorf("the server in %s runs only one of the databases: give this process the same HOPLINE_MONGO_URL or HOPLINE_REDIS_URL", cfg.DataDir)
	}
	return urls, err
}

func preferSettings(cfg *config.Config, running embedded.Addresses) embedded.Addresses {
	return embedded.Addresses{MongoURL: cmp.Or(cfg.MongoURL, running.MongoURL), RedisURL: cmp.Or(cfg.RedisURL, running.RedisURL)}
}

// connect creates the clients. It succeeds even while MongoDB or Redis is down.
func connect(ctx context.Context, opts Options, urls embedded.Addresses) (*stores, error) {
	var s stores
	// Connecting fails only while the name in a mongodb+srv URL does not resolve.
	err := retryStartup(ctx, opts.Logger, func(context.Context) (err error) {
		s.db, err = mongodb.Connect(urls.MongoURL, opts.mongoOptions()...)
		return err
	})
	if err != nil {
		return nil, err
	}
	if s.cache, err = redisdb.Connect(urls.RedisURL); err == nil {
		s.queue, err = queue.Connect(urls.RedisURL)
	}
	if err != nil {
		disconnect(s.db)
		return nil, fmt.Errorf("HOPLINE_REDIS_URL: %w", err)
	}

	// Nothing waits for Redis, so a mistake in its URL would otherwise show only as clicks that never arrive.
	if err := s.cache.Ping(ctx).Err(); redis.IsAuthError(err) {
		opts.Logger.Error("Redis refused the user name or password in HOPLINE_REDIS_URL; clicks wait in the spool", "error", err)
	} else if err != nil {
		opts.Logger.Warn("Redis is not answering; links work, and clicks wait in the spool until it does", "error", err)
	}
	return &s, nil
}

// close returns no error, because every write has been acknowledged or reported by then.
func (s *stores) close() {
	_ = s.queue.Close()
	_ = s.cache.Close()
	disconnect(s.db)
}

func disconnect(db *mongo.Database) {
	// The timeout keeps a MongoDB that is down from holding up the shutdown.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = db.Client().Disconnect(ctx)
}

// FindStores returns the URLs of MongoDB and Redis, without starting or waiting for them.
// A URL is empty if it is not set and no embedded store is running.
func FindStores(cfg *config.Config) (embedded.Addresses, error) {
	if cfg.MongoURL != "" && cfg.RedisURL != "" {
		return preferSettings(cfg, embedded.Addresses{}), nil
	}
	running, err := embedded.Find(cfg.DataDir)
	if errors.Is(err, embedded.ErrNotRunning) {
		err = nil
	}
	return preferSettings(cfg, running), err
}

// retryStartup repeats a start-up step until it succeeds, ctx ends, or it fails in a way that
// waiting cannot fix.
func retryStartup(ctx context.Context, logger *slog.Logger, step func(context.Context) error) error {
	warnings := rate.Sometimes{Interval: 30 * time.Second}
	for {
		err := step(ctx)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, mongodb.ErrNewerSchema):
			return err
		case refusedCredentials(err):
			return fmt.Errorf("MongoDB refused the user in HOPLINE_MONGO_URL; check the name, password, authSource and roles: %w", err)
		}
		warnings.Do(func() { logger.Warn("waiting for MongoDB", "error", err) })
		if err := mongodb.Pause(ctx, 500*time.Millisecond); err != nil {
			return err
		}
	}
}

func refusedCredentials(err error) bool {
	const unauthorized, authenticationFailed = 13, 18
	if mongodb.HasCode(err, unauthorized, authenticationFailed) {
		return true
	}
	// A connection that breaks during the handshake is also an auth.Error.
	_, inHandshake := errors.AsType[*auth.Error](err)
	return inHandshake && !mongo.IsNetworkError(err) && !mongo.IsTimeout(err)
}
