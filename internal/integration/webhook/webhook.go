// Package webhook sends a workspace's events to its endpoints, to the Standard Webhooks
// specification, and authorises every call on them.
//
// An event is recorded in MongoDB, once for each endpoint, before its source forgets it. It is then
// sent at least once, in no set order, and always under the same id, unless it is past its account's
// daily allowance of payloads. Each endpoint has a queue and senders of its own, so a slow one delays
// no other. With MongoDB down, calls fail within 5 seconds and deliveries wait. With Redis down,
// new events wait at their source and recorded ones are sent.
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
	"hopline/internal/link"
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
	{Run: findMakers},
}, ShardKeys: mongodb.ByID(endpointsName, deliveriesName)}

// Options are what a [Store] depends on. All are required.
type Options struct {
	DB        *mongo.Database
	Links     *link.Store
	Ledger    *ledger.Ledger
	Analytics *stats.Analytics
	Audit     *audit.Log
	// Suspended reports whether a workspace is, which holds its deliveries back.
	Suspended func(auth.WorkspaceID) bool
	// Recheck is asked about an endpoint's maker before each delivery.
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

	links     *link.Store
	ledger    *ledger.Ledger
	analytics *stats.Analytics
	audit     *audit.Log
	suspended func(auth.WorkspaceID) bool
	recheck   auth.Recheck
	quota     func(context.Context, auth.WorkspaceID, auth.UserID) (auth.Quota, error)
	quotas    *memo.Cache[auth.Quota]
	limiter   *ratelimit.Limiter
	batches   *admission.Turns
	client    *egress.Client
	logger    *slog.Logger
	now       func() time.Time

	accepted, refused atomic.Int64
}

// New returns a store. It does not need MongoDB to be up.
func New(opts Options) *Store {
	return &Store{
		endpoints:  opts.DB.Collection(endpointsName),
		deliveries: opts.DB.Collection(deliveriesName),
		links:      opts.Links,
		ledger:     opts.Ledger,
		analytics:  opts.Analytics,
		audit:      opts.Audit,
		suspended:  opts.Suspended,
		recheck:    opts.Recheck,
		quota:      opts.Quota,
		quotas:     memo.New(memo.Options[auth.Quota]{Size: 10_000, Life: quotaLife}),
		limiter:    opts.Limiter,
		batches:    admission.NewTurns(maxSenders, batchesPerAccount),
		client:     egress.New(egress.Options{Timeout: replyTimeout, AllowPrivate: opts.AllowPrivate, NoRedirects: true}),
		logger:     opts.Logger,
		now:        func() time.Time { return mongodb.Storable(opts.Now()) },
	}
}
