package app

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/click/ledger"
	"hopline/internal/ops/embedded"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
)

// WithDatabase migrates the installation's database and runs an admin command on it. Unlike a
// server, it fails at once if MongoDB is down.
func WithDatabase(ctx context.Context, opts Options, command func(*mongo.Database) error) error {
	urls, err := FindStores(opts.Config)
	if err != nil {
		return err
	}
	if urls.MongoURL == "" {
		return fmt.Errorf("no MongoDB is running in %s: start hopline first, or set the HOPLINE_DATA_DIR or HOPLINE_MONGO_URL that it uses", opts.Config.DataDir)
	}
	db, err := mongodb.Connect(urls.MongoURL)
	if err != nil {
		return fmt.Errorf("HOPLINE_MONGO_URL: %w", err)
	}
	defer disconnect(db)
	if err := migrate(ctx, db); err != nil {
		return err
	}
	return command(db)
}

// WithLedger is [WithDatabase] for a command that works on the record of clicks. It needs no Redis.
func WithLedger(ctx context.Context, opts Options, command func(*ledger.Ledger) error) error {
	return withCore(ctx, opts, func(c *core) error { return command(c.ledger) })
}

// withCore gives a command a core that has MongoDB and no Redis.
func withCore(ctx context.Context, opts Options, command func(*core) error) error {
	geo, err := OpenGeo(opts)
	if err != nil {
		return err
	}
	defer geo.Close()
	return WithDatabase(ctx, opts, func(db *mongo.Database) error {
		c, err := newCore(ctx, opts, &stores{db: db}, geo, opts.Config.Addr, nil)
		if err != nil {
			return err
		}
		return command(c)
	})
}

// WithQueue runs an admin command on the installation's queues. It needs no MongoDB.
func WithQueue(opts Options, command func(*queue.Queue) error) error {
	urls, err := FindStores(opts.Config)
	if err != nil {
		return err
	}
	if urls.RedisURL == "" {
		return fmt.Errorf("no Redis is running in %s: start hopline first, or set the HOPLINE_DATA_DIR or HOPLINE_REDIS_URL that it uses", opts.Config.DataDir)
	}
	q, err := queue.Connect(urls.RedisURL)
	if err != nil {
		return fmt.Errorf("HOPLINE_REDIS_URL: %w", err)
	}
	defer q.Close()
	return command(q)
}

// WithUnmigratedDatabase runs a command on the database without migrating it. If the installation
// uses the embedded MongoDB and no server is running that, it is started for the command.
func WithUnmigratedDatabase(ctx context.Context, opts Options, command func(db *mongo.Database, redisURL string) error) (err error) {
	cfg := opts.Config
	if cfg.MongoURL == "" {
		started, failed := embedded.Start(ctx, embedded.Options{Dir: cfg.DataDir, Mongo: true, Logger: opts.Logger})
		if failed == nil {
			defer func() { err = errors.Join(err, started.Stop()) }()
		} else if !errors.Is(failed, embedded.ErrInUse) {
			return failed
		}
	}
	urls, err := FindStores(cfg)
	if err != nil {
		return err
	}
	if urls.MongoURL == "" {
		return fmt.Errorf("the server in %s runs no MongoDB: set the HOPLINE_MONGO_URL that it uses", cfg.DataDir)
	}
	db, err := mongodb.Connect(urls.MongoURL)
	if err != nil {
		return fmt.Errorf("HOPLINE_MONGO_URL: %w", err)
	}
	defer disconnect(db)
	return command(db, urls.RedisURL)
}
