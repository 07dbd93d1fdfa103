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

	"hopline/internal/access"
	"hopline/internal/admission"
	"hopline/internal/analytics"
	"hopline/internal/audit"
	"hopline/internal/database"
	"hopline/internal/egress"
	"hopline/internal/ledger"
	"hopline/internal/link"
	"hopline/internal/memo"
	"hopline/internal/ratelimit"
)

const (
	// Both collections shard on hashed _id.
	endpointsName  = "webhooks"
	deliveriesName = "webhook_deliveries"
)

// Schema holds the endpoints and their deliveries.
var Schema = database.Schema{Name: "webhook", Steps: []database.Step{
	database.Create(
		database.Collection{Name: endpointsName, Indexes: []mongo.IndexModel{
			{Keys: database.Keys("workspace", "-createdAt", "-_id")},
			{Keys: database.Keys("events", "_id")},
		}},
		database.Collection{Name: deliveriesName, Indexes: []mongo.IndexModel{
			{Keys: database.Keys("endpoint", "-createdAt", "-_id")},
			{Keys: database.Keys("endpoint", "status", "-createdAt", "-_id")},
			{Keys: database.Keys("queue", "dueAt"), Options: options.Index().SetPartialFilterExpression(bson.M{"queue": bson.M{"$exists": true}})},
			{Keys: database.Keys("expiresAt"), Options: options.Index().SetSparse(true).SetExpireAfterSeconds(0)},
		}},
	),
	database.Create(database.Collection{Name: deliveriesName, Indexes: []mongo.IndexModel{
		{Keys: database.Keys("manual", "queue", "dueAt"), Options: options.Index().SetPartialFilterExpression(bson.M{"manual": true})},
	}}),
	{Run: findMakers},
}, ShardKeys: database.ByID(endpointsName, deliveriesName)}

// Options are what a [Store] depends on. All are required.
type Options struct {
	DB        *mongo.Database
	Links     *link.Store
	Ledger    *ledger.Ledger
	Analytics *analytics.Analytics
	Audit     *audit.Log
	// Suspended reports whether a workspace is, which holds its deliveries back.
	Suspended func(access.WorkspaceID) bool
	// Recheck is asked about an endpoint's maker before each delivery.
	Recheck access.Recheck
	// Quota returns what a user may use in a workspace. The user is empty for the admin key and its keys.
	Quota   func(context.Context, access.WorkspaceID, access.UserID) (access.Quota, error)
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
	analytics *analytics.Analytics
	audit     *audit.Log
	suspended func(access.WorkspaceID) bool
	recheck   access.Recheck
	quota     func(context.Context, access.WorkspaceID, access.UserID) (access.Quota, error)
	quotas    *memo.Cache[access.Quota]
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
		quotas:     memo.New(memo.Options[access.Quota]{Size: 10_000, Life: quotaLife}),
		limiter:    opts.Limiter,
		batches:    admission.NewTurns(maxSenders, batchesPerAccount),
		client:     egress.New(egress.Options{Timeout: replyTimeout, AllowPrivate: opts.AllowPrivate, NoRedirects: true}),
		logger:     opts.Logger,
		now:        func() time.Time { return database.Storable(opts.Now()) },
	}
}
