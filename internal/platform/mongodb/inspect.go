package mongodb

import (
	"context"
	"fmt"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// Migrated reports whether [Migrate] would have nothing to do. It takes all schemas, as [CheckKnown] does.
func Migrated(ctx context.Context, db *mongo.Database, schemas ...Schema) (bool, error) {
	if err := CheckKnown(ctx, db, schemas...); err != nil {
		return false, err
	}
	pending, err := pendingSteps(ctx, db, schemas)
	return err == nil && len(pending) == 0, err
}

// MissingIndexes returns the collections that lack indexes, each with only the missing ones, ready
// for [Create]. Indexes are compared by key pattern.
func MissingIndexes(ctx context.Context, db *mongo.Database, schemas ...Schema) ([]Collection, error) {
	var missing []Collection
	for _, schema := range schemas {
		for _, step := range schema.Steps {
			for _, c := range step.creates {
				lacking, err := c.lacking(ctx, db)
				if err != nil {
					return nil, fmt.Errorf("list the indexes of %s: %w", c.Name, err)
				}
				if len(lacking) > 0 {
					missing = append(missing, Collection{Name: c.Name, Indexes: lacking})
				}
			}
		}
	}
	return missing, nil
}

func (c Collection) lacking(ctx context.Context, db *mongo.Database) ([]mongo.IndexModel, error) {
	stored, err := db.Collection(c.Name).Indexes().ListSpecifications(ctx)
	if err != nil {
		return nil, err
	}
	// Partial indexes may share a pattern.
	present := map[string]int{}
	for _, index := range stored {
		var keys bson.D
		if err := bson.Unmarshal(index.KeysDocument, &keys); err != nil {
			return nil, err
		}
		present[pattern(keys)]++
	}
	var lacking []mongo.IndexModel
	for _, index := range c.Indexes {
		keys, _ := index.Keys.(bson.D)
		if present[pattern(keys)]--; present[pattern(keys)] < 0 {
			lacking = append(lacking, index)
		}
	}
	return lacking, nil
}

// pattern returns a key pattern as text. It leaves out the fields of a text index, which MongoDB
// stores under other names.
func pattern(keys bson.D) string {
	var b strings.Builder
	for _, key := range keys {
		if key.Value != "text" && key.Key != "_ftsx" {
			fmt.Fprintf(&b, "%s:%v ", key.Key, key.Value)
		}
	}
	return b.String()
}
