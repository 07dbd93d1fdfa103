package mongodb

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sync/errgroup"

	"hopline/internal/platform/fault"
)

const codeUnauthorized = 13

// ShardKeys maps collections to their shard keys. A collection that is left out is not sharded.
type ShardKeys map[string]bson.D

// Hashed returns a shard key that spreads documents evenly by a field. Further fields let
// the documents that share its value be split too.
func Hashed(field string, further ...string) bson.D {
	return append(bson.D{{Key: field, Value: "hashed"}}, Keys(further...)...)
}

// ByID returns hashed _id as the shard key of each collection.
func ByID(collections ...string) ShardKeys {
	keys := ShardKeys{}
	for _, name := range collections {
		keys[name] = Hashed("_id")
	}
	return keys
}

// And adds a collection with a key of its own.
func (k ShardKeys) And(collection string, key bson.D) ShardKeys {
	k[collection] = key
	return k
}

// Routed reports whether db is reached through mongos, the router of a sharded cluster.
func Routed(ctx context.Context, db *mongo.Database) (bool, error) {
	var hello struct {
		Message string `bson:"msg"`
	}
	err := db.RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello)
	return hello.Message == "isdbgrid", fault.Wrap(err, "ask MongoDB what it is")
}

// Unsharded returns, in order, the collections that [Shard] would shard: none without mongos.
func Unsharded(ctx context.Context, db *mongo.Database, schemas ...Schema) ([]string, error) {
	keys, err := missingKeys(ctx, db, schemas)
	return slices.Sorted(maps.Keys(keys)), err
}

// Shard shards the migrated collections that have a key and are not sharded yet. It is safe while
// serving and harmless to repeat. On a collection with data it first builds the key's index.
func Shard(ctx context.Context, db *mongo.Database, schemas ...Schema) error {
	keys, err := missingKeys(ctx, db, schemas)
	if err != nil {
		return err
	}
	return shardAll(ctx, db, keys)
}

// shardNew shards a schema before its first use, when that is cheap and spreads it at once. If the
// MongoDB user lacks the right to shard, it does nothing.
func shardNew(ctx context.Context, db *mongo.Database, keys ShardKeys) error {
	if len(keys) == 0 {
		return nil
	}
	routed, err := Routed(ctx, db)
	if !routed {
		return err
	}
	if err := shardAll(ctx, db, keys); !HasCode(err, codeUnauthorized) {
		return err
	}
	return nil
}

func missingKeys(ctx context.Context, db *mongo.Database, schemas []Schema) (ShardKeys, error) {
	if routed, err := Routed(ctx, db); !routed {
		return nil, err
	}
	missing := ShardKeys{}
	for _, schema := range schemas {
		for name, key := range schema.ShardKeys {
			// Unlike reading the cluster's config database, collStats needs no right outside this database.
			var stats struct {
				Sharded bool `bson:"sharded"`
			}
			if err := db.RunCommand(ctx, bson.M{"collStats": name}).Decode(&stats); err != nil {
				return nil, fmt.Errorf("ask whether %s is sharded: %w", name, err)
			}
			if !stats.Sharded {
				missing[name] = key
			}
		}
	}
	return missing, nil
}

func shardAll(ctx context.Context, db *mongo.Database, keys ShardKeys) error {
	var sharding errgroup.Group
	sharding.SetLimit(4) // Each mostly waits for the cluster to agree.
	for name, key := range keys {
		sharding.Go(func() error {
			return fault.Wrap(shardOne(ctx, db.Collection(name), key), "shard %s", name)
		})
	}
	return sharding.Wait()
}

func shardOne(ctx context.Context, c *mongo.Collection, key bson.D) error {
	// MongoDB makes the key's index only for an empty collection.
	err := c.FindOne(ctx, bson.M{}).Err()
	if err == nil {
		_, err = c.Indexes().CreateOne(ctx, mongo.IndexModel{Keys: key})
	}
	if err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		return err
	}
	return c.Database().Client().Database("admin").RunCommand(ctx, bson.D{
		{Key: "shardCollection", Value: c.Database().Name() + "." + c.Name()},
		{Key: "key", Value: key},
	}).Err()
}
