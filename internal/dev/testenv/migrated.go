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
	// hangUpTime is how long MongoDB gets to see the end of a test's connections.
	hangUpTime = time.Second
	// mostToDelete is the number of documents beyond which a new database is cheaper than an emptied one.
	mostToDelete = 3000
)

// spares holds the migrated databases that no test is using, by their schemas.
var spares = struct {
	sync.Mutex
	of map[string][]*migrated
}{of: map[string][]*migrated{}}

// migrated is a database, and the shape that it had when it was new.
type migrated struct {
	db    *mongo.Database
	first shape
}

type shape struct {
	collections []string
	// versions is the record of the migration.
	versions []bson.Raw
	counts   struct{ Collections, Indexes, Objects int }
}

// MigratedMongoURL returns a URL that names a database which has the schemas and no other documents.
//
// Making indexes costs more than most tests do, so the database is emptied for a later test, unless
// this one changed its schema, profiled it or left a client connected. The URL's appName tells
// which clients are the test's: one that needs another name must use [MongoURL].
func MigratedMongoURL(t testing.TB, schemas ...mongodb.Schema) string {
	t.Helper()
	requireShared(t)
	steps := map[string]int{}
	for _, schema := range schemas {
		steps[schema.Name] = len(schema.Steps)
	}
	kind := fmt.Sprint(steps)
	m := takeSpare(kind)
	if m == nil {
		m = &migrated{db: shared.client.Database(newName())}
		require.NoError(t, m.build(t.Context(), schemas), "migrate the test's database")
	}

	clients := newName()
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
		defer cancel()
		assert.NoError(t, m.release(ctx, kind, clients), "clear the test's database")
	})
	return WithOptions(t, urlOf(m.db.Name()), "appName", clients)
}

// MigratedMongo is [MigratedMongoURL] with a client of its own, which goes when the test ends.
func MigratedMongo(t testing.TB, schemas ...mongodb.Schema) *mongo.Database {
	t.Helper()
	return Connect(t, MigratedMongoURL(t, schemas...))
}

func takeSpare(kind string) *migrated {
	spares.Lock()
	defer spares.Unlock()
	free := spares.of[kind]
	if len(free) == 0 {
		return nil
	}
	spares.of[kind] = free[1:]
	return free[0]
}

func dropSpares() error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	for _, free := range spares.of {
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

// release makes the database a spare, or drops it.
func (m *migrated) release(ctx context.Context, kind, clients string) error {
	quiet, err := hungUp(ctx, clients)
	if err != nil {
		return err
	}
	now, err := m.inspect(ctx)
	if err != nil {
		return err
	}
	if !quiet || !now.keeps(m.first) || now.counts.Objects > mostToDelete {
		return m.db.Drop(ctx)
	}
	if err := m.empty(ctx, now.collections); err != nil {
		return err
	}
	spares.Lock()
	defer spares.Unlock()
	spares.of[kind] = append(spares.of[kind], m)
	return nil
}

// keeps allows further collections with no index but _id's, such as a first write makes.
func (s shape) keeps(first shape) bool {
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
			// A plan that suited these documents must not steer the next test's queries.
			err = m.db.RunCommand(ctx, bson.M{"planCacheClear": name}).Err()
		}
		if err != nil {
			return fmt.Errorf("empty %s: %w", name, err)
		}
	}
	return nil
}

// hungUp reports whether the clients of that appName have no connection or transaction left.
// Until then, a write that its sender gave up on can still arrive.
func hungUp(ctx context.Context, clients string) (bool, error) {
	for deadline := time.Now().Add(hangUpTime); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		cursor, err := shared.client.Database("admin").Aggregate(ctx, bson.A{
			bson.M{"$currentOp": bson.M{"idleConnections": true, "localOps": true}},
			bson.M{"$match": bson.M{"appName": clients}},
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
