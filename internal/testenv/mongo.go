package testenv

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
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
	// own is nil if the server is not this binary's to stop.
	own *MongoServer
}

// Main runs a package's tests, stops the MongoDB that they started, if any, and exits:
//
//	func TestMain(m *testing.M) { testenv.Main(m) }
func Main(m *testing.M) {
	code := m.Run()
	if shared.own != nil {
		if err := shared.own.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stop the test MongoDB:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// MongoURL returns a URL that names a new, empty database, which is dropped when the test ends.
func MongoURL(t testing.TB) string {
	t.Helper()
	address, _ := newDatabase(t)
	return address
}

// Mongo returns a new, empty database on a client of its own. Both go when the test ends.
func Mongo(t testing.TB) *mongo.Database {
	t.Helper()
	address, name := newDatabase(t)
	client, err := mongo.Connect(options.Client().ApplyURI(address))
	require.NoError(t, err)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		_ = client.Disconnect(ctx) // The test may have done so itself.
	})
	return client.Database(name)
}

func newDatabase(t testing.TB) (address, name string) {
	t.Helper()
	shared.once.Do(func() { shared.err = connectShared() })
	require.NoError(t, shared.err, "get MongoDB for the test")

	name = "test_" + strings.ToLower(rand.Text()[:16])
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
		defer cancel()
		assert.NoError(t, shared.client.Database(name).Drop(ctx), "drop the test's database")
	})
	named := shared.url
	named.Path = "/" + name
	return named.String(), name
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

	if shared.client, err = mongo.Connect(options.Client().ApplyURI(address)); err == nil {
		err = shared.client.Ping(context.Background(), nil)
	}
	if err != nil {
		return fmt.Errorf("reach MongoDB at %s (unset %s to have one started): %w", parsed.Host, MongoURLVariable, err)
	}
	return nil
}
