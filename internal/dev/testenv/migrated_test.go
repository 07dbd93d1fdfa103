package testenv_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func notesSchema(t *testing.T) mongodb.Schema {
	return mongodb.Schema{Name: t.Name(), Steps: []mongodb.Step{mongodb.Create(
		mongodb.Collection{Name: "notes", Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("tag")}}},
		mongodb.Collection{Name: "drafts"},
	)}}
}

func TestAMigratedDatabaseIsEmptiedForALaterTest(t *testing.T) {
	t.Parallel()
	schema, used := notesSchema(t), map[string]int{}
	// On a busy machine a client's end may be seen too late, and its database is then dropped.
	testenv.Eventually(t, "a database is used twice", func() (again bool) {
		t.Run("user", func(t *testing.T) {
			db := testenv.MigratedMongo(t, schema)
			for _, name := range []string{"notes", "unplanned"} {
				_, err := db.Collection(name).InsertOne(t.Context(), bson.M{"_id": "same"})
				require.NoError(t, err)
			}
			assert.NotEqual(t, db.Name(), testenv.MigratedMongo(t, schema).Name(), "one in use is not handed out")
			used[db.Name()]++
			again = used[db.Name()] > 1
		})
		return again || t.Failed()
	})
}

func TestADatabaseThatMayNotBeAsNewIsNotUsedAgain(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	for name, spoil := range map[string]func(db *mongo.Database, url string) error{
		"dropped index":      func(db *mongo.Database, _ string) error { return db.Collection("notes").Indexes().DropAll(ctx) },
		"dropped collection": func(db *mongo.Database, _ string) error { return db.Collection("drafts").Drop(ctx) },
		"connected client":   func(_ *mongo.Database, url string) error { return testenv.Connect(t, url).Client().Ping(ctx, nil) },
		"profiler":           func(db *mongo.Database, _ string) error { return db.CreateCollection(ctx, "system.profile") },
		"further schema": func(db *mongo.Database, _ string) error {
			return mongodb.Migrate(ctx, db, mongodb.Schema{Name: "more", Steps: []mongodb.Step{mongodb.Create()}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			schema := notesSchema(t)
			var spoilt string
			t.Run("user", func(t *testing.T) {
				url := testenv.MigratedMongoURL(t, schema)
				db := testenv.Connect(t, url)
				spoilt = db.Name()
				require.NoError(t, spoil(db, url))
			})
			assert.NotEqual(t, spoilt, testenv.MigratedMongo(t, schema).Name())
		})
	}
}
