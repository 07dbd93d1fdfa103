package embedded_test

import (
	"context"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/dev/testenv"
	"hopline/internal/ops/embedded"
	"hopline/internal/ops/embedded/filelock"
	"hopline/internal/platform/mongodb"
)

const (
	mongoPIDFile = "mongodb/mongod.pid"
	redisPIDFile = "redis/redis-server.pid"
)

// bothStores uses a folder whose name would break careless quoting.
func bothStores(t *testing.T) embedded.Options {
	dir := filepath.Join(t.TempDir(), `Zoë's "data" [1] $HOME`)
	return embedded.Options{Dir: dir, Mongo: true, Redis: true, Logger: testenv.Logger(t)}
}

func start(t *testing.T, opts embedded.Options) *embedded.Stores {
	t.Helper()
	stores, err := embedded.Start(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, stores.Stop()) })
	return stores
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, "stores", name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func pidIn(t *testing.T, dir, pidFile string) int {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "stores", pidFile))
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(t, err)
	return pid
}

func childPIDs(t *testing.T, dir string) []int {
	t.Helper()
	return []int{pidIn(t, dir, mongoPIDFile), pidIn(t, dir, redisPIDFile)}
}

// gone reports whether the child that wrote the pid file has ended.
func gone(t *testing.T, dir, pidFile string) bool {
	t.Helper()
	file, err := os.Open(filepath.Join(dir, "stores", pidFile))
	require.NoError(t, err)
	defer file.Close()
	held, err := filelock.Held(file)
	require.NoError(t, err)
	return !held
}

func host(t *testing.T, storeURL string) string {
	t.Helper()
	address, err := url.Parse(storeURL)
	require.NoError(t, err)
	return address.Host
}

func listening(t *testing.T, storeURL string) bool {
	t.Helper()
	conn, err := net.Dial("tcp", host(t, storeURL))
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func mongoAt(t *testing.T, mongoURL string) *mongo.Client {
	t.Helper()
	client, err := mongodb.NewClient(options.Client().ApplyURI(mongoURL))
	require.NoError(t, err)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 50*time.Millisecond) // The server may be gone.
		defer cancel()
		_ = client.Disconnect(ctx)
	})
	return client
}

func redisAt(t *testing.T, redisURL string) *redis.Client {
	t.Helper()
	opts, err := redis.ParseURL(redisURL)
	require.NoError(t, err)
	client := redis.NewClient(opts)
	t.Cleanup(func() { client.Close() })
	return client
}

// save stores a note, and may be repeated.
func save(t *testing.T, mongoURL, note string) error {
	t.Helper()
	client := mongoAt(t, mongoURL)
	defer client.Disconnect(t.Context()) //nolint:errcheck // The write's result is what counts.
	_, err := client.Database("test").Collection("notes").
		ReplaceOne(t.Context(), bson.M{"_id": note}, bson.M{}, options.Replace().SetUpsert(true))
	return err
}

func saved(t *testing.T, mongoURL string) []string {
	t.Helper()
	var notes []string
	require.NoError(t, mongoAt(t, mongoURL).Database("test").Collection("notes").Distinct(t.Context(), "_id", bson.M{}).Decode(&notes))
	return notes
}
