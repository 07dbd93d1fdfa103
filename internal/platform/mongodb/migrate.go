package mongodb

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// ErrNewerSchema means that a later release has migrated the database.
var ErrNewerSchema = errors.New("the database was migrated by a newer Hopline: upgrade this one")

// Schema is one package's collections, as the steps that build them.
// Its version is the number of steps, so a released step is never changed or removed.
type Schema struct {
	Name  string
	Steps []Step
	// ShardKeys applies on a sharded cluster. A new schema is sharded by [Migrate], and an existing one
	// by [Shard].
	ShardKeys ShardKeys
}

// Step moves a schema one version on. It must be harmless to repeat: a process may die
// between the step and its record.
type Step struct {
	Run func(context.Context, *mongo.Database) error
	// creates is what [Create] was given.
	creates []Collection
}

// Migrate brings each schema up to date. Processes that start together take turns.
func Migrate(ctx context.Context, db *mongo.Database, schemas ...Schema) error {
	if pending, err := pendingSteps(ctx, db, schemas); err != nil || len(pending) == 0 {
		return err
	}
	return WithLease(ctx, db, "migrations", func(ctx context.Context) error {
		pending, err := pendingSteps(ctx, db, schemas)
		if err != nil {
			return err
		}
		for _, p := range pending {
			if err := p.step.Run(ctx, db); err != nil {
				return fmt.Errorf("migrate %s to version %d: %w", p.schema, p.version, err)
			}
			if err := shardNew(ctx, db, p.shardKeys); err != nil {
				return err
			}
			_, err := db.Collection("schemas").UpdateByID(ctx, p.schema,
				bson.M{"$max": bson.M{"version": p.version}, "$set": bson.M{"migratedAt": time.Now()}},
				options.UpdateOne().SetUpsert(true))
			if err != nil {
				return fmt.Errorf("record version %d of %s: %w", p.version, p.schema, err)
			}
		}
		return nil
	})
}

type pendingStep struct {
	schema  string
	version int
	step    Step
	// shardKeys is set on the last step of a schema that is new.
	shardKeys ShardKeys
}

// CheckKnown refuses a database that has a schema besides these, which a later release must have added.
func CheckKnown(ctx context.Context, db *mongo.Database, all ...Schema) error {
	versions, err := storedVersions(ctx, db)
	for _, schema := range all {
		delete(versions, schema.Name)
	}
	for name, version := range versions {
		return fmt.Errorf("%w (%s is at version %d, and this one does not know it)", ErrNewerSchema, name, version)
	}
	return err
}

func storedVersions(ctx context.Context, db *mongo.Database) (map[string]int, error) {
	stored, err := FindAll[struct {
		Name    string `bson:"_id"`
		Version int    `bson:"version"`
	}](ctx, db.Collection("schemas"), bson.M{})
	if err != nil {
		return nil, err
	}
	versions := map[string]int{}
	for _, s := range stored {
		versions[s.Name] = s.Version
	}
	return versions, nil
}

func pendingSteps(ctx context.Context, db *mongo.Database, schemas []Schema) ([]pendingStep, error) {
	versions, err := storedVersions(ctx, db)
	if err != nil {
		return nil, err
	}
	var pending []pendingStep
	for _, schema := range schemas {
		done := versions[schema.Name]
		if done > len(schema.Steps) {
			return nil, fmt.Errorf("%w (%s is at version %d, and this one knows %d)", ErrNewerSchema, schema.Name, done, len(schema.Steps))
		}
		for i, step := range schema.Steps[done:] {
			pending = append(pending, pendingStep{schema: schema.Name, version: done + i + 1, step: step})
		}
		if done == 0 && len(schema.Steps) > 0 {
			pending[len(pending)-1].shardKeys = schema.ShardKeys
		}
	}
	return pending, nil
}
