// Package mongodb connects to MongoDB and keeps its schema and shared secrets.
//
// Every write made through [Connect] is acknowledged by a majority and journaled.
// Connecting succeeds while the server is down; calls then fail within seconds,
// with an error that [Unreachable] recognises.
package mongodb

import (
	"cmp"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"
)

const (
	defaultName = "hopline"
	// serverWait replaces the driver's 30 s wait for a server that is down.
	serverWait = 3 * time.Second
	// heartbeat must be shorter than serverWait. A call that begins to wait just as the driver finds
	// the server can miss the notification (Topology.Subscribe reads before it subscribes), and is then
	// woken only by the next heartbeat.
	heartbeat = serverWait / 2
)

// A frozen server accepts connections, and only a deadline ends a call to one. Only testenv.Main changes these.
var (
	// Timeout is the deadline of a call that someone waits for, so that they have an answer within 5 seconds.
	Timeout = 4500 * time.Millisecond
	// VisitTimeout is that of a call that a redirect waits for, so that the visitor has an answer within a second.
	VisitTimeout = 850 * time.Millisecond
)

// Connect returns the database that the URL names, or "hopline". The caller disconnects its client.
// The URL's read preference and write concern are overruled: a lagging member would give false
// 404s and put old destinations in the caches.
func Connect(url string, extra ...*options.ClientOptions) (*mongo.Database, error) {
	parsed, err := connstring.ParseAndValidate(url)
	if err != nil {
		return nil, fmt.Errorf("read the MongoDB URL: %w", err)
	}
	own := options.Client().
		SetAppName("hopline").
		SetServerSelectionTimeout(serverWait).
		SetConnectTimeout(serverWait).
		ApplyURI(url).
		SetReadPreference(readpref.Primary()).
		SetWriteConcern(&writeconcern.WriteConcern{W: "majority", Journal: new(true)})
	client, err := NewClient(append([]*options.ClientOptions{own}, extra...)...)
	if err != nil {
		return nil, fmt.Errorf("connect to MongoDB: %w", err)
	}
	return client.Database(cmp.Or(parsed.Database, defaultName)), nil
}

// NewClient is [mongo.Connect] with the shorter [heartbeat].
func NewClient(opts ...*options.ClientOptions) (*mongo.Client, error) {
	own := options.Client().SetHeartbeatInterval(heartbeat)
	return mongo.Connect(append([]*options.ClientOptions{own}, opts...)...) //nolint:forbidigo // The one place.
}

// Storable returns t as it will come back from MongoDB, so that what a change returns equals what
// is read later.
func Storable(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }
