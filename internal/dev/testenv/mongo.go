package testenv

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// MongoURLVariable is the environment variable that names a running MongoDB replica set for tests
// to share. Without it, each test binary starts its own on first use.
const MongoURLVariable = "HOPLINE_TEST_MONGO_URL"

// shared is the server on which this test binary's databases live.
var shared struct {
	once   sync.Once
	err    error
	url    url.URL
	client *mongo.Client
	// own is the server that this binary started, or nil if it uses one that was already running.
	own *MongoServer
}

// closeShared drops the pooled databases and disconnects. It stops the server if this binary started it.
func closeShared() (err error) {
	if shared.client != nil {
		err = errors.Join(dropPooled(), shared.client.Disconnect(context.Background()))
	}
	if shared.own != nil {
		err = errors.Join(err, shared.own.Stop())
	}
	return err
}

// MongoURL returns a URL that names a new, empty database, which is dropped when the test ends.
// A test that would begin by migrating it is quicker with [MigratedMongoURL].
func MongoURL(t testing.TB) string {
	t.Helper()
	requireShared(t)
	name := newName()
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*timeout)
		defer cancel()
		assert.NoError(t, shared.client.Database(name).Drop(ctx), "drop the test's database")
	})
	return urlOf(name)
}

// Mongo returns a new, empty database on a client of its own. Both are removed when the test ends.
func Mongo(t testing.TB) *mongo.Database {
	t.Helper()
	return Connect(t, MongoURL(t))
}

// Connect returns the database that a URL names, on a client with the driver's default concerns
// and timeouts, which is closed when the test ends.
func Connect(t testing.TB, mongoURL string, extra ...*options.ClientOptions) *mongo.Database {
	t.Helper()
	parsed, err := connstring.Parse(mongoURL)
	require.NoError(t, err)
	client, err := mongodb.NewClient(append([]*options.ClientOptions{options.Client().ApplyURI(mongoURL)}, extra...)...)
	require.NoError(t, err)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		_ = client.Disconnect(ctx) // The test may have done so itself.
	})
	return client.Database(parsed.Database)
}

// WithOptions returns a store's URL with options set in its query, given as names and values in turn.
func WithOptions(t testing.TB, storeURL string, pairs ...string) string {
	t.Helper()
	parsed, err := url.Parse(storeURL)
	require.NoError(t, err)
	query := parsed.Query()
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	parsed.RawQuery = query.Encode()
	return parsed.String()
}

func newName() string { return "test_" + strings.ToLower(rand.Text()[:16]) }

func urlOf(database string) string {
	named := shared.url
	named.Path = "/" + database
	return named.String()
}

func requireShared(t testing.TB) {
	t.Helper()
	shared.once.Do(func() { shared.err = connectShared() })
	require.NoError(t, shared.err, "get MongoDB for the test")
}

func connectShared() (err error) {
	address := os.Getenv(MongoURLVariable)
	if address == "" {
		if shared.own, err = StartMongo(context.Background()); err != nil {
			return err
		}
		address = shared.own.URL
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return fmt.Errorf("read %s: %w", MongoURLVariable, err)
	}
	// Without authSource, naming another database would also look for the user there.
	if query := parsed.Query(); parsed.User != nil && !query.Has("authSource") {
		query.Set("authSource", cmp.Or(strings.TrimPrefix(parsed.Path, "/"), "admin"))
		parsed.RawQuery = query.Encode()
	}
	shared.url = *parsed

	if shared.client, err = mongodb.NewClient(options.Client().ApplyURI(address)); err == nil {
		err = shared.client.Ping(context.Background(), nil)
	}
	return fault.Wrap(err, "reach MongoDB at %s (unset %s to have one started)", parsed.Host, MongoURLVariable)
}
