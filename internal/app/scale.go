package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/database"
	"hopline/internal/link"
)

// Migrate is the command that brings the database up to date, as every start does, and also
// shards the collections that already hold data.
var Migrate = Command{Name: "migrate", Summary: "Bring the database up to date, and shard it if MongoDB is a sharded cluster.", Run: migrateAndShard}

func migrateAndShard(ctx context.Context, opts Options) error {
	return WithDatabase(ctx, opts, func(db *mongo.Database) error {
		dropped, err := database.MissingIndexes(ctx, db, schemas()...)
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
		whole, err := database.Unsharded(ctx, db, schemas()...)
		if err != nil {
			return err
		}
		if len(whole) > 0 {
			fmt.Fprintf(opts.Out, "Sharding %s.\n", strings.Join(whole, ", "))
			if err := database.Shard(ctx, db, schemas()...); err != nil {
				return fmt.Errorf("%w (it is safe to run this again, as a user with the enableSharding role)", err)
			}
		}
		_, err = fmt.Fprintln(opts.Out, "Every collection that has a shard key is sharded.")
		return err
	})
}

// tuneLookup applies the settings for a large installation, before the cache is first used.
func (c *core) tuneLookup(in *background) {
	if c.Config.NearbyReads {
		c.lookup.ReadNearby(link.NewNearby(c.db), c.Logger)
	}
	if limit := c.Config.WarmLinks; limit > 0 {
		busiest := func(ctx context.Context) ([]link.ID, error) { return c.links.Busiest(ctx, limit) }
		in.run(func(ctx context.Context) { c.lookup.KeepWarm(ctx, busiest, c.Now, c.Logger) })
	}
}

// drain turns readiness off and goes on serving, so that a load balancer has moved away before
// the listeners close.
func (s *Server) drain() {
	s.draining.Store(true)
	if delay := s.opts.Config.DrainDelay; delay > 0 {
		s.opts.Logger.Info("no longer ready; serving until the load balancer has noticed", "for", delay)
		time.Sleep(delay)
	}
}
