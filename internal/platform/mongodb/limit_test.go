package mongodb_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func TestALimitHoldsUnderSimultaneousCalls(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	require.NoError(t, mongodb.Migrate(t.Context(), db, things))
	assertLimitHolds(t, db)
}

func TestALimitHoldsOnTwoShards(t *testing.T) {
	t.Parallel()
	db, err := mongodb.Connect(testenv.Sharded(t).URL)
	require.NoError(t, err)
	defer db.Client().Disconnect(t.Context()) //nolint:errcheck // The cluster is about to be killed.
	require.NoError(t, mongodb.Migrate(t.Context(), db, things))
	unsharded, err := mongodb.Unsharded(t.Context(), db, things)
	require.NoError(t, err)
	require.Empty(t, unsharded)
	assertLimitHolds(t, db)
}

var things = mongodb.Schema{Name: "things", Steps: []mongodb.Step{mongodb.Create(mongodb.Collection{Name: "things"})}, ShardKeys: mongodb.ByID("things")}

func assertLimitHolds(t *testing.T, db *mongo.Database) {
	in, full := db.Collection("things"), errors.New("full")
	var calls sync.WaitGroup
	var added atomic.Int64
	for i := range 40 {
		calls.Go(func() {
			owner := []string{"a", "b"}[i%2]
			err := mongodb.Limit{In: in, Owner: owner, Filter: bson.M{"owner": owner}, Most: 5, Full: full}.Add(t.Context(), func(ctx context.Context) error {
				_, err := in.InsertOne(ctx, bson.M{"_id": i, "owner": owner})
				return err
			})
			if err == nil {
				added.Add(1)
			} else {
				assert.ErrorIs(t, err, full)
			}
		})
	}
	calls.Wait()
	assert.EqualValues(t, 10, added.Load())
	for name, want := range map[string]int64{"things": 10, "leases": 0} {
		count, err := db.Collection(name).CountDocuments(t.Context(), bson.M{})
		require.NoError(t, err)
		assert.Equal(t, want, count, name)
	}
}
