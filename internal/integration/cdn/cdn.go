// Package cdn tells a CDN to drop its copy of a short URL whose link has changed.
//
// A purge is recorded in MongoDB before its event is acknowledged, and is tried until the CDN
// accepts it or the copy has expired by itself. Changes to one link share a record, so a CDN that is
// down holds up nothing else. While MongoDB or Redis is down, purges wait.
package cdn

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/platform/egress"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

const (
	// purgesName holds the pending purges. Shard key: hashed _id.
	purgesName = "purges"

	// A server may still serve the old redirect for usualLag after a change, and for worstLag while Redis
	// is down. The CDN could cache that redirect again, so a purge is sent after each of the two delays.
	usualLag = time.Second
	worstLag = 10 * time.Second
)

// Schema holds the purges that are still to be sent.
var Schema = mongodb.Schema{Name: "purge", Steps: []mongodb.Step{
	mongodb.Create(mongodb.Collection{Name: purgesName, Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("dueAt")}}}),
}, ShardKeys: mongodb.ByID(purgesName)}

// pendingPurge is a short URL that is waiting to be purged.
type pendingPurge struct {
	ShortURL string `bson:"_id"`
	// Change is a random token set by each change, so that finishing an earlier purge does not delete a later one.
	Change string    `bson:"change"`
	DueAt  time.Time `bson:"dueAt"`
	// SettledAt is the time after which no server serves the old redirect.
	SettledAt time.Time `bson:"settledAt"`
	Failures  int       `bson:"failures"`
}

// Options are what a [Purger] depends on. All are required.
type Options struct {
	DB *mongo.Database
	// Client must not follow redirects, which would send the CDN's API key to another host.
	Client  *egress.Client
	Request Request
	// MaxAge is how long the CDN may keep a copy, and so how long a purge is worth trying.
	MaxAge time.Duration
	Logger *slog.Logger
	Now    func() time.Time
}

// Purger records and sends purges. It is safe for concurrent use.
type Purger struct {
	purges *mongo.Collection
	opts   Options
}

// New fails only for a bad request template. It does not need MongoDB to be up.
func New(opts Options) (*Purger, error) {
	if err := opts.Request.Check(); err != nil {
		return nil, err
	}
	return &Purger{opts: opts, purges: opts.DB.Collection(purgesName)}, nil
}

// Job returns the job that sends the purges.
func (p *Purger) Job() queue.Job {
	return queue.Periodic("cdn-purge", time.Second, p.sendDue, wake.Topic{Collection: purgesName})
}

// Consume is a [link.Consumer]. It records a purge for every code of the links that changed.
func (p *Purger) Consume(ctx context.Context, events []link.Event) error {
	var shortURLs []string
	for _, event := range events {
		if event.Kind != link.EventCreated {
			shortURLs = append(shortURLs, event.ShortURLs...)
		}
	}
	return p.record(ctx, shortURLs)
}

func (p *Purger) record(ctx context.Context, shortURLs []string) error {
	now, change := p.opts.Now(), rand.Text()
	var writes []mongo.WriteModel
	for _, shortURL := range slices.Compact(slices.Sorted(slices.Values(shortURLs))) {
		writes = append(writes, mongo.NewUpdateOneModel().SetFilter(bson.M{"_id": shortURL}).SetUpsert(true).SetUpdate(bson.M{
			"$set": bson.M{"change": change, "settledAt": now.Add(worstLag), "failures": 0},
			// A stream of edits must not put the purge off for ever.
			"$min": bson.M{"dueAt": now.Add(usualLag)},
		}))
	}
	if len(writes) == 0 {
		return nil
	}
	_, err := p.purges.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false))
	return fault.Wrap(err, "record purges")
}
