package mongodb_test

import (
	"context"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func connect(t *testing.T, address string, extra ...*options.ClientOptions) *mongo.Database {
	t.Helper()
	db, err := mongodb.Connect(address, extra...)
	require.NoError(t, err)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = db.Client().Disconnect(ctx)
	})
	return db
}

func TestTheDatabaseIsTheURLsOrHopline(t *testing.T) {
	t.Parallel()
	server := testenv.Proxy(t, testenv.MongoURL(t))
	server.Cut()
	host := options.Client().ApplyURI(server.URL).Hosts[0]

	assert.Equal(t, "shorts", connect(t, "mongodb://"+host+"/shorts").Name())
	assert.Equal(t, "hopline", connect(t, "mongodb://"+host).Name())
	_, err := mongodb.Connect("postgres://" + host)
	assert.ErrorContains(t, err, "MongoDB URL")
}

func TestTheURLCannotWeakenReadsOrWrites(t *testing.T) {
	t.Parallel()
	weak := testenv.WithOptions(t, testenv.MongoURL(t), "readPreference", "nearest", "w", "1")
	sent := map[string]string{}
	monitor := &event.CommandMonitor{Started: func(_ context.Context, e *event.CommandStartedEvent) { sent[e.CommandName] = e.Command.String() }}
	things := connect(t, weak, options.Client().SetMonitor(monitor)).Collection("things")

	_, err := things.InsertOne(t.Context(), bson.M{})
	require.NoError(t, err)
	require.NoError(t, things.FindOne(t.Context(), bson.M{}).Err())
	assert.Contains(t, sent["insert"], "majority")
	assert.NotContains(t, sent["find"], "nearest")
}

func TestAnOutageIsUnreachableAndPasses(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]func(*testenv.StoreProxy){
		"dead":   (*testenv.StoreProxy).Cut,
		"frozen": (*testenv.StoreProxy).Freeze,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := testenv.Proxy(t, testenv.MongoURL(t))
			things := connect(t, server.URL).Collection("things")
			_, err := things.InsertOne(t.Context(), bson.M{})
			require.NoError(t, err)

			outage(server)
			// The first call meets an open connection, and the second has to make one.
			for range 2 {
				ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
				_, err = mongodb.FindAll[bson.M](ctx, things, bson.M{})
				cancel()
				assert.True(t, mongodb.Unreachable(err), "%v", err)
			}

			server.Restore()
			testenv.Eventually(t, "a read works again", func() bool {
				found, err := mongodb.FindAll[bson.M](t.Context(), things, bson.M{})
				return err == nil && len(found) == 1
			})
		})
	}
}

func TestAServerThatIsDownFromTheStartIsUnreachableWithNoDeadline(t *testing.T) {
	t.Parallel()
	server := testenv.Proxy(t, testenv.MongoURL(t))
	server.Cut()

	_, err := connect(t, server.URL).Collection("things").InsertOne(t.Context(), bson.M{})
	assert.True(t, mongodb.Unreachable(err), "%v", err)
}

func TestARefusalIsNotAnOutage(t *testing.T) {
	t.Parallel()
	_, err := mongodb.FindAll[bson.M](t.Context(), testenv.Mongo(t).Collection("things"), bson.M{"$nonsense": 1})
	require.Error(t, err)

	for _, err := range []error{err, nil, io.EOF, mongo.ErrNoDocuments} {
		assert.False(t, mongodb.Unreachable(err), "%v", err)
	}
}

func TestDuplicatesAreToldFromOtherFailures(t *testing.T) {
	t.Parallel()
	things := testenv.Mongo(t).Collection("things")
	insert := func(ids ...any) ([]int, error) {
		var documents []bson.M
		for _, id := range ids {
			documents = append(documents, bson.M{"_id": id})
		}
		_, err := things.InsertMany(t.Context(), documents, options.InsertMany().SetOrdered(false))
		return mongodb.Duplicates(err)
	}

	taken, err := insert("a", "b")
	require.NoError(t, err)
	assert.Empty(t, taken)

	taken, err = insert("a", "c", "b")
	require.NoError(t, err)
	assert.Equal(t, []int{0, 2}, taken)

	_, err = insert("a", bson.A{"an array cannot be an _id"})
	assert.Error(t, err)
}

func TestProcessesThatStartTogetherAgreeOnASecret(t *testing.T) {
	t.Parallel()
	db := testenv.Mongo(t)
	secrets := make([][]byte, 20)
	var asking sync.WaitGroup
	for i := range secrets {
		asking.Go(func() {
			var err error
			secrets[i], err = mongodb.Secret(t.Context(), db, "signing")
			assert.NoError(t, err)
		})
	}
	asking.Wait()

	require.Len(t, secrets[0], 32)
	for _, secret := range secrets {
		assert.Equal(t, secrets[0], secret)
	}
	other, err := mongodb.Secret(t.Context(), db, "permutation")
	require.NoError(t, err)
	assert.NotEqual(t, secrets[0], other)
}
