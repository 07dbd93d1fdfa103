package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/app"
	"hopline/internal/link/cache"
	"hopline/internal/link/shortcode"
	"hopline/internal/ops/backup"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/redisdb"
)

// takeBackup writes the installation to the file that the argument names. It does not migrate, so a
// new release can take the backup that precedes its own first start.
func takeBackup(ctx context.Context, opts app.Options, args []string) error {
	cfg, path := opts.Config, args[0]
	if _, err := os.Stat(filepath.Join(cfg.DataDir, "stores")); cfg.MongoURL == "" && err != nil {
		return fmt.Errorf("find the installation (use the server's HOPLINE_DATA_DIR or HOPLINE_MONGO_URL): %w", err)
	}
	return app.WithUnmigratedDatabase(ctx, opts, func(db *mongo.Database, _ string) error {
		taken, err := app.NewBackupService(opts, db).Take(ctx, path)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(opts.Out, "Wrote %s: %d documents, as of %s.\n", path, taken.Documents, taken.TakenAt.Format(time.RFC3339))
		return err
	})
}

const restoredText = `Restored %d documents, as of %s. Everything after that moment is undone.

Before you start hopline:
  - Copy spool/ from the old data folder, if you have it, to count the clicks that were waiting there.

Then redo what was done after that moment, before visitors return if you can:
  - Repeat blocks, takedowns, suspensions, deletions and erasures.
  - Revoke API keys, invitations and shared reports, remove members and webhooks, and change passwords again.
  - Repeat edits of links, above all new passwords and limits.
  - Disable links with a click limit that were used up since, because they have those clicks back.
  - Create lost aliases again, before someone else takes them.
  - Report conversions again. One that is still there counts once.
  - Tell those who read the click feed to go back to a cursor from before that moment. Later ones are refused.
`

// restoreBackup fills an empty installation from the file that the argument names.
func restoreBackup(ctx context.Context, opts app.Options, args []string) error {
	file, err := backup.Open(ctx, args[0], app.Schemas())
	if err != nil {
		return err
	}
	defer file.Close()
	return app.WithUnmigratedDatabase(ctx, opts, func(db *mongo.Database, redisURL string) error {
		if err := file.Restore(ctx, db, func(ctx context.Context) error { return clearRedis(ctx, redisURL) }, opts.Now); err != nil {
			return err
		}
		_, err := fmt.Fprintf(opts.Out, restoredText, file.Documents, file.TakenAt.Format(time.RFC3339))
		return err
	})
}

// clearRedis drops the cached links and the key pool, which may not match the restored database.
func clearRedis(ctx context.Context, redisURL string) error {
	if redisURL == "" {
		// Hopline's own Redis is not running, and it starts empty.
		return nil
	}
	client, err := redisdb.Connect(redisURL)
	if err != nil {
		return fmt.Errorf("HOPLINE_REDIS_URL: %w", err)
	}
	defer client.Close()
	// The Redis client has short timeouts, so retry: one slow reply must not undo a long restore.
	for tries := 1; ; tries++ {
		err := errors.Join(cache.Forget(ctx, client), shortcode.DropPool(ctx, client))
		if err == nil {
			return nil
		}
		if tries == 5 || mongodb.Pause(ctx, time.Second) != nil {
			return fmt.Errorf("a restore needs the Redis in HOPLINE_REDIS_URL: %w", err)
		}
	}
}
