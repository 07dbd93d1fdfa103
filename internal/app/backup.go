package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/backup"
	"hopline/internal/cache"
	"hopline/internal/database"
	"hopline/internal/local"
	"hopline/internal/lookup"
	"hopline/internal/shortcode"
	"hopline/internal/telemetry"
)

// Backup writes the installation to the file that the argument names. It does not migrate, so a
// new release can take the backup that precedes its own first start.
func Backup(ctx context.Context, opts Options) error {
	cfg, path := opts.Config, opts.Args[0]
	if _, err := os.Stat(filepath.Join(cfg.DataDir, "stores")); cfg.MongoURL == "" && err != nil {
		return fmt.Errorf("find the installation (use the server's HOPLINE_DATA_DIR or HOPLINE_MONGO_URL): %w", err)
	}
	return withStores(ctx, opts, func(db *mongo.Database, _ string) error {
		taken, err := newTaker(opts, db).Take(ctx, path)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(opts.Out, "Wrote %s: %d documents, as of %s.\n", path, taken.Documents, taken.TakenAt.Format(time.RFC3339))
		return err
	})
}

// Restore fills an empty installation from the file that the argument names.
func Restore(ctx context.Context, opts Options) error {
	file, err := backup.Open(ctx, opts.Args[0], schemas())
	if err != nil {
		return err
	}
	defer file.Close()
	return withStores(ctx, opts, func(db *mongo.Database, redisURL string) error {
		if err := file.Restore(ctx, db, func(ctx context.Context) error { return forgetCached(ctx, redisURL) }, opts.Now); err != nil {
			return err
		}
		_, err := fmt.Fprintf(opts.Out, "Restored %d documents, as of %s. Start hopline now.\n", file.Documents, file.TakenAt.Format(time.RFC3339))
		return err
	})
}

func forgetCached(ctx context.Context, redisURL string) error {
	if redisURL == "" {
		// Hopline's own Redis is not running, and it starts empty.
		return nil
	}
	client, err := cache.Connect(redisURL)
	if err != nil {
		return fmt.Errorf("HOPLINE_REDIS_URL: %w", err)
	}
	defer client.Close()
	// The client is made to fail fast, and one slow answer must not undo a long restore.
	for tries := 1; ; tries++ {
		err := errors.Join(lookup.Forget(ctx, client), shortcode.DropPool(ctx, client))
		if err == nil {
			return nil
		}
		if tries == 5 || database.Pause(ctx, time.Second) != nil {
			return fmt.Errorf("a restore needs the Redis in HOPLINE_REDIS_URL: %w", err)
		}
	}
}

// withStores runs a command on the database as it is. If that is Hopline's own and no server is
// running it, it is started for as long as the command takes.
func withStores(ctx context.Context, opts Options, command func(db *mongo.Database, redisURL string) error) (err error) {
	cfg := opts.Config
	if cfg.MongoURL == "" {
		started, failed := local.Start(ctx, local.Options{Dir: cfg.DataDir, Mongo: true, Logger: opts.Logger})
		if failed == nil {
			defer func() { err = errors.Join(err, started.Stop()) }()
		} else if !errors.Is(failed, local.ErrInUse) {
			return failed
		}
	}
	running, err := local.Find(cfg.DataDir)
	if err != nil && !errors.Is(err, local.ErrNotRunning) {
		return err
	}
	urls := withSettings(cfg, running)
	if urls.MongoURL == "" {
		return fmt.Errorf("the server in %s runs no MongoDB: set the HOPLINE_MONGO_URL that it uses", cfg.DataDir)
	}
	db, err := database.Connect(urls.MongoURL)
	if err != nil {
		return fmt.Errorf("HOPLINE_MONGO_URL: %w", err)
	}
	defer disconnect(db)
	return command(db, urls.RedisURL)
}

func newTaker(opts Options, db *mongo.Database) *backup.Taker {
	return backup.NewTaker(db, opts.Config.MongoURL == "", opts.Now)
}

func (c *core) takeBackups(ctx context.Context) {
	if cfg := c.Config; cfg.BackupDir != "" {
		newTaker(c.Options, c.db).Run(ctx, backup.Schedule{Dir: cfg.BackupDir, Every: cfg.BackupInterval, Keep: cfg.BackupKeep}, c.Logger)
	}
}

func publishBackups(metrics *telemetry.Metrics, c *core) {
	metrics.Gauge("hopline_backup_last_success_timestamp_seconds", "When the newest backup was taken, in Unix time.", func(ctx context.Context) (float64, error) {
		last, err := backup.Last(ctx, c.db)
		if err == nil && last.IsZero() {
			err = errors.New("there has been no backup")
		}
		return float64(last.Unix()), err
	})
	if c.Config.BackupDir != "" {
		metrics.Gauge("hopline_backup_interval_seconds", "Time between scheduled backups.", func(context.Context) (float64, error) {
			return c.Config.BackupInterval.Seconds(), nil
		})
	}
}
