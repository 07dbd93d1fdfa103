package cli

import (
	"context"
	"fmt"
	"strings"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/app"
	"hopline/internal/platform/mongodb"
)

// migrate brings the database up to date, as every start does. It also rebuilds missing indexes,
// and shards the collections that already hold data.
func migrate(ctx context.Context, opts app.Options, _ []string) error {
	return app.WithDatabase(ctx, opts, func(db *mongo.Database) error {
		dropped, err := mongodb.MissingIndexes(ctx, db, app.Schemas()...)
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
		unsharded, err := mongodb.Unsharded(ctx, db, app.Schemas()...)
		if err != nil {
			return err
		}
		if len(unsharded) > 0 {
			fmt.Fprintf(opts.Out, "Sharding %s.\n", strings.Join(unsharded, ", "))
			if err := mongodb.Shard(ctx, db, app.Schemas()...); err != nil {
				return fmt.Errorf("%w (it is safe to run this again, as a user with the enableSharding role)", err)
			}
		}
		_, err = fmt.Fprintln(opts.Out, "Every collection that has a shard key is sharded.")
		return err
	})
}
