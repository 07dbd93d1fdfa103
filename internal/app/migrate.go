package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/account"
	"hopline/internal/audit"
	"hopline/internal/backup"
	"hopline/internal/bundle"
	"hopline/internal/captcha"
	"hopline/internal/click"
	"hopline/internal/database"
	"hopline/internal/domain"
	"hopline/internal/domain/autotls"
	"hopline/internal/ledger"
	"hopline/internal/link"
	"hopline/internal/moderation"
	"hopline/internal/patrol"
	"hopline/internal/purge"
	"hopline/internal/reputation"
	"hopline/internal/shortcode"
	"hopline/internal/transfer"
	"hopline/internal/user"
	"hopline/internal/webhook"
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
	if err := database.CheckKnown(bounded, db, Schemas()...); err != nil {
		return err
	}
	return database.Migrate(ctx, db, Schemas()...)
}

// Schemas lists the schemas of an installation.
func Schemas() []database.Schema {
	return []database.Schema{
		user.Schema, audit.Schema, account.Schema, captcha.Schema, shortcode.Schema, link.Schema, click.Schema, ledger.Schema,
		reputation.Schema, patrol.Schema, moderation.Schema, domain.Schema, autotls.Schema, bundle.Schema, purge.Schema,
		transfer.Schema, webhook.Schema,
	}
}

// Migrate is the command that brings the database up to date, as every start does, and also
// shards the collections that already hold data.
var Migrate = Command{Name: "migrate", Summary: "Bring the database up to date, and shard it if MongoDB is a sharded cluster.", Run: migrateAndShard}

func migrateAndShard(ctx context.Context, opts Options) error {
	return WithDatabase(ctx, opts, func(db *mongo.Database) error {
		dropped, err := database.MissingIndexes(ctx, db, Schemas()...)
		if err != nil {
			return err
		}
		if err := database.Create(dropped...).Run(ctx, db); err != nil {
			return err
		}
		fmt.Fprintln(opts.Out, "The database is up to date.")
		if routed, err := database.Routed(ctx, db); !routed {
			return err
		}
		whole, err := database.Unsharded(ctx, db, Schemas()...)
		if err != nil {
			return err
		}
		if len(whole) > 0 {
			fmt.Fprintf(opts.Out, "Sharding %s.\n", strings.Join(whole, ", "))
			if err := database.Shard(ctx, db, Schemas()...); err != nil {
				return fmt.Errorf("%w (it is safe to run this again, as a user with the enableSharding role)", err)
			}
		}
		_, err = fmt.Fprintln(opts.Out, "Every collection that has a shard key is sharded.")
		return err
	})
}
