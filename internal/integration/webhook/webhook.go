// Package webhook sends a workspace's events to its endpoints, to the Standard Webhooks
// specification, and authorises every call on them.
//
// An endpoint is a URL that subscribes to events, and a delivery is one event for one endpoint. Deliveries are
// stored in MongoDB before the event is acknowledged. Each is then sent at least once, in no set order and
// always with the same id, unless the account has exceeded its daily limit on payloads. Each endpoint has its
// own queue and senders, so a slow one delays no other. While MongoDB is down, calls fail within 5 seconds and
// deliveries wait. While Redis is down, new events wait at their source and stored deliveries are sent.
package webhook

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/click/ledger"
	"hopline/internal/click/stats"
	"hopline/internal/link/store"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/egress"
	"hopline/internal/platform/memo"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/ratelimit"
)

const (
	// Both collections shard on hashed _id.
	endpointsName  = "webhooks"
	deliveriesName = "webhook_deliveries"
)

// Schema holds the endpoints and their deliveries.
var Schema = mongodb.Schema{Name: "webhook", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: endpointsName, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("workspace", "-createdAt", "-_id")},
			{Keys: mongodb.Keys("events", "_id")},
		}},
		mongodb.Collection{Name: deliveriesName, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("endpoint", "-createdAt", "-_id")},
			{Keys: mongodb.Keys("endpoint", "status", "-createdAt", "-_id")},
			{Keys: mongodb.Keys("queue", "dueAt"), Options: options.Index().SetPartialFilterExpression(bson.M{"queue": bson.M{"$exists": true}})},
			{Keys: mongodb.Keys("expiresAt"), Options: options.Index().SetSparse(true).SetExpireAfterSeconds(0)},
		}},
	),
	mongodb.Create(mongodb.Collection{Name: deliveriesName, Indexes: []mongo.IndexModel{
		{Keys: mongodb.Keys("manual", "queue", "dueAt"), Options: options.Index().SetPartialFilterExpression(bson.M{"manual": true})},
	}}),
	{Run: backfillMakers},
	mongodb.Create(mongodb.Collection{Name: deliveriesName, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("workspace")}}}),
}, ShardKeys: mongodb.ByID(endpointsName, deliveriesName)}

// Options are what a [Store] depends on. All are required.
type Options struct {
	DB        *mongo.Database
	Links     *store.Store
	Ledger    *ledger.Ledger
	Analytics *stats.Analytics
	Audit     *audit.Log
	// Suspended reports whether a workspace is suspended or deleted. Its deliveries wait while it is.
	Suspended func(auth.WorkspaceID) bool
	// Recheck is called before each delivery, to verify that the endpoint's [Maker] still has access.
	Recheck auth.Recheck
	// Quota returns what a user may use in a workspace. The user is empty for the admin key and its keys.
	Quota   func(context.Context, auth.WorkspaceID, auth.UserID) (auth.Quota, error)
	Limiter *ratelimit.Limiter
	// AllowPrivate lets deliveries reach private and loopback addresses.
	AllowPrivate bool
	Logger       *slog.Logger
	Now          func() time.Time
}

// Store keeps the endpoints, and records and sends their deliveries. It is safe for concurrent use.
//
// A worker hands [Store.Consume] to the link relay, schedules [Store.ClickJob] and calls [Store.Run].
type Store struct {
	endpoints, deliveries *mongo.Collection

	opts    Options
	quotas  *memo.Cache[auth.Quota]
	batches *admission.FairSemaphore
	client  *egress.Client
	now     func() time.Time

	accepted, refused atomic.Int64
}

// New returns a store. It does not need MongoDB to be up.
func New(opts Options) *Store {
	return &Store{
		endpoints:  opts.DB.Collection(endpointsName),
		deliveries: opts.DB.Collection(deliveriesName),
		opts:       opts,
		quotas:     memo.New(memo.Options[auth.Quota]{Size: 10_000, TTL: quotaTTL}),
		batches:    admission.NewFairSemaphore(maxSenders, batchesPerAccount),
		client:     egress.New(egress.Options{Timeout: replyTimeout, AllowPrivate: opts.AllowPrivate, NoRedirects: true}),
		now:        func() time.Time { return mongodb.Storable(opts.Now()) },
	}
}
