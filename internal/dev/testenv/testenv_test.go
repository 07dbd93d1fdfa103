package testenv_test

import (
	"context"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/dev/testenv"
	"hopline/internal/platform/mongodb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// briefly bounds a call that is expected to get no answer.
func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func TestEachDatabaseIsNewAndIsDroppedWithItsTest(t *testing.T) {
	t.Parallel()
	outer := testenv.Mongo(t)
	var name string
	t.Run("inner", func(t *testing.T) {
		inner := testenv.Mongo(t)
		name = inner.Name()
		_, err := inner.Collection("notes").InsertOne(t.Context(), bson.M{})
		require.NoError(t, err)
	})
	assert.NotEqual(t, outer.Name(), name)
	left, err := outer.Client().Database(name).ListCollectionNames(t.Context(), bson.M{})
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestRedisRestartsWithItsLastSave(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	client := server.Client()
	require.NoError(t, client.Set(t.Context(), "saved", 1, 0).Err())
	require.NoError(t, client.Save(t.Context()).Err())
	require.NoError(t, client.Set(t.Context(), "lost", 1, 0).Err())

	server.Kill()
	require.Error(t, client.Ping(briefly(t)).Err())
	server.Start()
	assert.Equal(t, []string{"saved"}, server.Client().Keys(t.Context(), "*").Val())
}

func TestAFrozenRedisAnswersOnlyOnceThawed(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	client := server.Client()
	server.Freeze()
	require.Error(t, client.Ping(briefly(t)).Err())
	server.Thaw()
	assert.NoError(t, client.Ping(t.Context()).Err())
}

func TestProxyMakesAndEndsMongoDBOutages(t *testing.T) {
	t.Parallel()
	proxy := testenv.Proxy(t, testenv.MongoURL(t))
	client, err := mongodb.NewClient(options.Client().ApplyURI(proxy.URL))
	require.NoError(t, err)
	defer func() { assert.NoError(t, client.Disconnect(t.Context())) }()
	require.NoError(t, client.Ping(t.Context(), nil))

	for _, outage := range []func(){proxy.Cut, proxy.Freeze} {
		outage()
		require.Error(t, client.Ping(briefly(t), nil))
		proxy.Restore()
		testenv.Eventually(t, "MongoDB answers again", func() bool { return client.Ping(t.Context(), nil) == nil })
	}
}

func TestProxyCountsWhatReachesTheStore(t *testing.T) {
	t.Parallel()
	proxy := testenv.Proxy(t, testenv.Redis(t).URL)
	opts, err := redis.ParseURL(proxy.URL)
	require.NoError(t, err)
	client := redis.NewClient(opts)
	defer client.Close()
	require.NoError(t, client.Ping(t.Context()).Err())

	before := proxy.Forwarded()
	require.NoError(t, client.Ping(t.Context()).Err())
	assert.EqualValues(t, len("*1\r\n$4\r\nping\r\n"), proxy.Forwarded()-before)
}
