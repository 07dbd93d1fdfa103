package testenv

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/mongodb"
)

const (
	// disconnectTimeout is how long to wait for MongoDB to notice that a test's clients have disconnected.
	disconnectTimeout = time.Second
	// maxDocumentsToDelete is the number of documents beyond which a new database is cheaper than an emptied one.
	maxDocumentsToDelete = 3000
)

// pool holds the migrated databases that no test is using, keyed by their schemas.
var pool = struct {
	sync.Mutex
	free map[string][]*migrated
}{free: map[string][]*migrated{}}

// migrated is a database, and the shape that it had just after its migration.
type migrated struct {
	db    *mongo.Database
	first shape
}

// shape describes a database well enough to tell whether a test changed its schema.
type shape struct {
	collections []string
	// versions holds the documents of the "schemas" collection.
	versions []bson.Raw
	counts   struct{ Collections, Indexes, Objects int }
}

// MigratedMongoURL returns a URL that names a database which has the schemas and no other documents.
//
// Making indexes costs more than most tests do, so the database is emptied for a later test, unless
// this one changed its schema, profiled it or left a client connected. The URL's appName tells
// which clients belong to the test, so a test that needs another appName must
// use [MongoURL].
func MigratedMongoURL(t testing.TB, schemas ...mongodb.Schema) string {
	t.Helper()
	requireShared(t)
	steps := map[string]int{}
	for _, schema := range schemas {
		steps[schema.Name] = len(schema.Steps)
	}
	key := fmt.Sprint(steps)
	m := takePooled(key)
	if m == nil {
		m = &migrated{db: shared.client.Database(newName())}
		require.NoError(t, m.build(t.Context(), schemas), "migrate the test's database")
	}

	appName := newName()
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*timeout)
		defer cancel()
		assert.NoError(t, m.release(ctx, key, appName), "clear the test's database")
	})
	return WithOptions(t, urlOf(m.db.Name()), "appName", appName)
}

// MigratedMongo is [MigratedMongoURL] with a client of its own, which is closed when the test ends.
func MigratedMongo(t testing.TB, schemas ...mongodb.Schema) *mongo.Database {
	t.Helper()
	return Connect(t, MigratedMongoURL(t, schemas...))
}

func takePooled(key string) *migrated {
	pool.Lock()
	defer pool.Unlock()
	free := pool.free[key]
	if len(free) == 0 {
		return nil
	}
	pool.free[key] = free[1:]
	return free[0]
}

func dropPooled() error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*timeout)
	defer cancel()
	for _, free := range pool.free {
		for _, m := range free {
			if err := m.db.Drop(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *migrated) build(ctx context.Context, schemas []mongodb.Schema) (err error) {
	if err = mongodb.Migrate(ctx, m.db, schemas...); err == nil {
		m.first, err = m.inspect(ctx)
	}
	return err
}

func (m *migrated) inspect(ctx context.Context) (s shape, err error) {
	if s.collections, err = m.db.ListCollectionNames(ctx, bson.M{}); err != nil {
		return s, err
	}
	if s.versions, err = mongodb.FindAll[bson.Raw](ctx, m.db.Collection("schemas"), bson.M{}); err != nil {
		return s, err
	}
	err = m.db.RunCommand(ctx, bson.M{"dbStats": 1}).Decode(&s.counts)
	return s, err
}

// release empties the database and returns it to the pool, or drops it if it cannot be reused.
func (m *migrated) release(ctx context.Context, key, appName string) error {
	disconnected, err := awaitDisconnect(ctx, appName)
	if err != nil {
		return err
	}
	now, err := m.inspect(ctx)
	if err != nil {
		return err
	}
	if !disconnected || !now.matches(m.first) || now.counts.Objects > maxDocumentsToDelete {
		return m.db.Drop(ctx)
	}
	if err := m.empty(ctx, now.collections); err != nil {
		return err
	}
	pool.Lock()
	defer pool.Unlock()
	pool.free[key] = append(pool.free[key], m)
	return nil
}

// matches reports whether the schema is unchanged. It allows a new collection that has only the
// _id index, which MongoDB creates on the first write to it.
func (s shape) matches(first shape) bool {
	gone := func(name string) bool { return !slices.Contains(s.collections, name) }
	return gone("system.profile") && !slices.ContainsFunc(first.collections, gone) && reflect.DeepEqual(s.versions, first.versions) &&
		s.counts.Indexes-s.counts.Collections == first.counts.Indexes-first.counts.Collections
}

func (m *migrated) empty(ctx context.Context, collections []string) error {
	for _, name := range collections {
		if name == "schemas" {
			continue
		}
		result, err := m.db.Collection(name).DeleteMany(ctx, bson.M{})
		if err == nil && result.DeletedCount > 0 {
			// A query plan cached for these documents must not affect the next test's queries.
			err = m.db.RunCommand(ctx, bson.M{"planCacheClear": name}).Err()
		}
		if err != nil {
			return fmt.Errorf("empty %s: %w", name, err)
		}
	}
	return nil
}

// awaitDisconnect reports whether the clients with that appName closed all their connections and
// transactions in time. Until they have, a write that a client abandoned can still reach the database.
func awaitDisconnect(ctx context.Context, appName string) (bool, error) {
	for deadline := time.Now().Add(disconnectTimeout); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		cursor, err := shared.client.Database("admin").Aggregate(ctx, bson.A{
			bson.M{"$currentOp": bson.M{"idleConnections": true, "localOps": true}},
			bson.M{"$match": bson.M{"appName": appName}},
			bson.M{"$count": "left"},
		})
		if err != nil {
			return false, fmt.Errorf("list the test's connections: %w", err)
		}
		if !cursor.Next(ctx) {
			return true, cursor.Err()
		}
	}
	return false, nil
}
