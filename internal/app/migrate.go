package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/abuse/blocklist"
	"hopline/internal/abuse/captcha"
	"hopline/internal/abuse/moderation"
	"hopline/internal/abuse/recheck"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/auth/workspace"
	"hopline/internal/click"
	"hopline/internal/click/ledger"
	"hopline/internal/integration/cdn"
	"hopline/internal/integration/importer"
	"hopline/internal/integration/webhook"
	"hopline/internal/link"
	"hopline/internal/link/bundle"
	"hopline/internal/link/domain"
	"hopline/internal/link/domain/autotls"
	"hopline/internal/link/shortcode"
	"hopline/internal/ops/backup"
	"hopline/internal/platform/mongodb"
)

// callTimeout bounds a start-up call to a MongoDB that may be frozen.
const callTimeout = 5 * time.Second

func migrate(ctx context.Context, db *mongo.Database) error {
	// Only the ping has a deadline: an index on a large collection takes as long as it takes.
	bounded, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := db.Client().Ping(bounded, nil); err != nil {
		return fmt.Errorf("reach MongoDB: %w", err)
	}
	if err := backup.CheckWhole(bounded, db); err != nil {
		return err
	}
	if err := mongodb.CheckKnown(bounded, db, Schemas()...); err != nil {
		return err
	}
	return mongodb.Migrate(ctx, db, Schemas()...)
}

// Schemas lists the schemas of an installation.
func Schemas() []mongodb.Schema {
	return []mongodb.Schema{
		user.Schema, audit.Schema, workspace.Schema, captcha.Schema, shortcode.Schema, link.Schema, click.Schema, ledger.Schema,
		blocklist.Schema, recheck.Schema, moderation.Schema, domain.Schema, autotls.Schema, bundle.Schema, cdn.Schema,
		importer.Schema, webhook.Schema,
	}
}

// Migrate is the command that brings the database up to date, as every start does, and also
// shards the collections that already hold data.
var Migrate = Command{Name: "migrate", Summary: "Bring the database up to date, and shard it if MongoDB is a sharded cluster.", Run: migrateAndShard}

func migrateAndShard(ctx context.Context, opts Options) error {
	return WithDatabase(ctx, opts, func(db *mongo.Database) error {
		dropped, err := mongodb.MissingIndexes(ctx, db, Schemas()...)
		if err != nil {
			return err
		}
		if err := mongodb.Create(dropped...).Run(ctx, db); err != nil {
			return err
		}
		fmt.Fprintln(opts.Out, "The database is up to date.")
		if routed, err := mongodb.Routed(ctx, db); !routed {
			return err
		}
		whole, err := mongodb.Unsharded(ctx, db, Schemas()...)
		if err != nil {
			return err
		}
		if len(whole) > 0 {
			fmt.Fprintf(opts.Out, "Sharding %s.\n", strings.Join(whole, ", "))
			if err := mongodb.Shard(ctx, db, Schemas()...); err != nil {
				return fmt.Errorf("%w (it is safe to run this again, as a user with the enableSharding role)", err)
			}
		}
		_, err = fmt.Fprintln(opts.Out, "Every collection that has a shard key is sharded.")
		return err
	})
}
