package backup

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	noon   = time.Date(2030, time.May, 6, 12, 0, 0, 0, time.UTC)
	things = mongodb.Schema{Name: "things", Steps: []mongodb.Step{mongodb.Create(
		mongodb.Collection{Name: "things", Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("name")}}},
	)}}
)

func atNoon() time.Time { return noon }

func noCache(context.Context) error { return nil }

func installed(t *testing.T, documents ...any) *mongo.Database {
	t.Helper()
	db := testenv.Mongo(t)
	require.NoError(t, mongodb.Migrate(t.Context(), db, things))
	if len(documents) > 0 {
		_, err := db.Collection("things").InsertMany(t.Context(), documents)
		require.NoError(t, err)
	}
	return db
}

func backUp(t *testing.T, db *mongo.Database) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup")
	_, err := New(db, false, atNoon).Take(t.Context(), path)
	require.NoError(t, err)
	return path
}

func open(t *testing.T, path string, schema mongodb.Schema) *File {
	t.Helper()
	file, err := Open(t.Context(), path, []mongodb.Schema{schema})
	require.NoError(t, err)
	t.Cleanup(file.Close)
	return file
}

func restored(t *testing.T, path string, schema mongodb.Schema) *mongo.Database {
	t.Helper()
	db := testenv.Mongo(t)
	require.NoError(t, open(t, path, schema).Restore(t.Context(), db, noCache, atNoon))
	return db
}

func all(t *testing.T, db *mongo.Database, collection string) []bson.D {
	t.Helper()
	found, err := mongodb.FindAll[bson.D](t.Context(), db.Collection(collection), bson.M{}, options.Find().SetSort(mongodb.Keys("_id")))
	require.NoError(t, err)
	return found
}
