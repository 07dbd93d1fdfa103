package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/auth"
	"golang.org/x/time/rate"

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

// persist repeats a step of the start until it works, ctx ends, or it fails in a way that
// waiting cannot cure.
func persist(ctx context.Context, logger *slog.Logger, step func(context.Context) error) error {
	complain := rate.Sometimes{Interval: 30 * time.Second}
	for {
		err := step(ctx)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, database.ErrNewerSchema):
			return err
		case refusedCredentials(err):
			return fmt.Errorf("MongoDB refused the user in HOPLINE_MONGO_URL; check the name, password, authSource and roles: %w", err)
		}
		complain.Do(func() { logger.Warn("waiting for MongoDB", "error", err) })
		if err := database.Pause(ctx, 500*time.Millisecond); err != nil {
			return err
		}
	}
}

func refusedCredentials(err error) bool {
	const unauthorized, authenticationFailed = 13, 18
	if database.HasCode(err, unauthorized, authenticationFailed) {
		return true
	}
	// A connection that breaks during the handshake is also an auth.Error.
	_, inHandshake := errors.AsType[*auth.Error](err)
	return inHandshake && !mongo.IsNetworkError(err) && !mongo.IsTimeout(err)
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
