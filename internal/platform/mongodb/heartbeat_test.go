package mongodb_test

import (
	"context"
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func TestAHeartbeatComesBeforeACallGivesUpOnFindingTheServer(t *testing.T) {
	t.Parallel()
	name := rand.Text()
	db, err := mongodb.Connect(testenv.MongoURL(t), options.Client().SetAppName(name))
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Client().Disconnect(context.Background()) })

	var waiting []struct {
		Command struct {
			Milliseconds int `bson:"maxAwaitTimeMS"`
		}
	}
	testenv.Eventually(t, "the client waits for a heartbeat", func() bool {
		cursor, err := db.Client().Database("admin").Aggregate(t.Context(), bson.A{
			bson.M{"$currentOp": bson.M{"allUsers": true, "localOps": true}},
			bson.M{"$match": bson.M{"appName": name, "command.maxAwaitTimeMS": bson.M{"$exists": true}}},
		})
		require.NoError(t, err)
		require.NoError(t, cursor.All(t.Context(), &waiting))
		return len(waiting) > 0
	})
	assert.Equal(t, 1500, waiting[0].Command.Milliseconds, "half of the 3 s that a call waits")
}
