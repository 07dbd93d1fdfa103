package mongodb

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// Collection describes a collection for [Create].
type Collection struct {
	Name    string
	Indexes []mongo.IndexModel
}

// Create returns the step that makes the collections and their indexes.
func Create(collections ...Collection) Step {
	return Step{creates: collections, Run: func(ctx context.Context, db *mongo.Database) error {
		for _, c := range collections {
			// MongoDB accepts a repeat with the same options.
			if err := db.CreateCollection(ctx, c.Name); err != nil {
				return fmt.Errorf("create %s: %w", c.Name, err)
			}
			if len(c.Indexes) == 0 {
				continue
			}
			if _, err := db.Collection(c.Name).Indexes().CreateMany(ctx, copyOf(c.Indexes)); err != nil {
				return fmt.Errorf("index %s: %w", c.Name, err)
			}
		}
		return nil
	}}
}

// copyOf copies indexes for the driver, which writes each index's name into its options and would
// change the schema.
func copyOf(indexes []mongo.IndexModel) []mongo.IndexModel {
	indexes = slices.Clone(indexes)
	for i, index := range indexes {
		if index.Options != nil {
			indexes[i].Options = &options.IndexOptionsBuilder{Opts: slices.Clone(index.Options.Opts)}
		}
	}
	return indexes
}

// Keys returns the key pattern of an index or a sort. A leading "-" means descending.
func Keys(fields ...string) bson.D {
	keys := make(bson.D, len(fields))
	for i, field := range fields {
		keys[i] = bson.E{Key: field, Value: 1}
		if field[0] == '-' {
			keys[i] = bson.E{Key: field[1:], Value: -1}
		}
	}
	return keys
}

// Expiring returns the index by which MongoDB deletes a document so long after the time in a field.
func Expiring(field string, after time.Duration) mongo.IndexModel {
	return mongo.IndexModel{Keys: Keys(field), Options: options.Index().SetExpireAfterSeconds(int32(after.Seconds()))}
}
