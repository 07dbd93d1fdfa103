package click

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"

	"hopline/internal/click/spool"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/wake"
)

// Schema holds the batches (shard key: hashed _id), and two collections too small to shard.
var Schema = mongodb.Schema{Name: "click", Steps: []mongodb.Step{mongodb.Create(
	mongodb.Collection{Name: "click_batches", Indexes: []mongo.IndexModel{
		{Keys: mongodb.Keys("pendingSince"), Options: options.Index().SetPartialFilterExpression(pending)},
	}},
	mongodb.Collection{Name: "click_servers", Indexes: []mongo.IndexModel{mongodb.Expiring("seenAt", time.Hour)}},
	mongodb.Collection{Name: "click_salts", Indexes: []mongo.IndexModel{mongodb.Expiring("expiresAt", 0)}},
)}, ShardKeys: mongodb.ByID("click_batches")}

// Batches selects the writes that store a batch, or mark one as folded.
var Batches = wake.Topic{Collection: "click_batches"}

var pending = bson.M{"pendingSince": bson.M{"$exists": true}}

// ErrFolded means that the ledger has taken a batch, so its clicks are no longer in the inbox.
var ErrFolded = errors.New("the batch has been folded")

// Inbox holds enriched batches until the ledger has folded them, that is, added their clicks to the statistics.
//
// A batch is one document, so it is stored whole or not at all. A folded batch keeps its _id for
// ever, so that it is refused if it is sent again, even by a server that was off for a year.
type Inbox struct {
	batches, servers, salts *mongo.Collection
	now                     func() time.Time
	stored                  atomic.Int64
}

// Batch describes a stored batch that has not been folded yet.
type Batch struct {
	ID    bson.ObjectID `bson:"_id"`
	Count int           `bson:"count"`
	// Since is the time of its earliest click.
	Since time.Time `bson:"pendingSince"`
}

type storedBatch struct {
	Batch  `bson:",inline"`
	Clicks []byte `bson:"clicks"`
}

// NewInbox does no I/O.
func NewInbox(db *mongo.Database, now func() time.Time) *Inbox {
	return &Inbox{
		batches: db.Collection("click_batches"),
		servers: db.Collection("click_servers"),
		salts:   db.Collection("click_salts"),
		now:     now,
	}
}

// Store takes the packer's clicks as the batch with that id. A repeated id changes nothing.
func (in *Inbox) Store(ctx context.Context, id spool.BatchID, clicks *Packer) error {
	b := storedBatch{Batch: Batch{ID: bson.ObjectID(id), Count: clicks.Len(), Since: in.now()}}
	if b.Count > 0 {
		b.Since = time.UnixMilli(clicks.earliest)
	}
	b.Clicks = clicks.Take()
	if _, err := in.batches.InsertOne(ctx, b); err == nil {
		in.stored.Add(int64(b.Count))
	} else if !mongo.IsDuplicateKeyError(err) {
		return fmt.Errorf("store batch %s: %w", id, err)
	}
	return nil
}

// Pending lists batches that have not been folded, oldest first.
func (in *Inbox) Pending(ctx context.Context, limit int) ([]Batch, error) {
	return mongodb.FindAll[Batch](ctx, in.batches, pending, options.Find().
		SetSort(mongodb.Keys("pendingSince")).SetLimit(int64(limit)).SetProjection(bson.M{"clicks": 0}))
}

// NewestPending returns the latest [Batch.Since] of the pending batches, or the zero time.
func (in *Inbox) NewestPending(ctx context.Context) (time.Time, error) {
	b, err := mongodb.FindOne[Batch](ctx, in.batches, pending, nil, options.FindOne().
		SetSort(mongodb.Keys("-pendingSince")).SetProjection(bson.M{"clicks": 0}))
	return b.Since, err
}

// Load returns the clicks of the batches, in the order given, or [ErrFolded].
func (in *Inbox) Load(ctx context.Context, ids []bson.ObjectID) (*List, error) {
	var clicks List
	if len(ids) == 0 {
		return &clicks, nil
	}
	found, err := mongodb.FindAll[storedBatch](ctx, in.batches, bson.M{"_id": bson.M{"$in": ids}})
	if err != nil {
		return nil, err
	}
	count, byID := 0, map[bson.ObjectID]storedBatch{}
	for _, b := range found {
		count += b.Count
		byID[b.ID] = b
	}
	clicks.Grow(count)
	for _, id := range ids {
		if byID[id].Since.IsZero() {
			return nil, ErrFolded
		}
		if err := clicks.Unpack(byID[id].Clicks); err != nil {
			return nil, fmt.Errorf("batch %s: %w", id.Hex(), err)
		}
	}
	return &clicks, nil
}

// MarkFolded removes everything but the id from each batch.
func (in *Inbox) MarkFolded(ctx context.Context, ids []bson.ObjectID) error {
	if len(ids) == 0 {
		return nil
	}
	_, err := in.batches.UpdateMany(ctx, bson.M{"_id": bson.M{"$in": ids}},
		bson.M{"$unset": bson.M{"pendingSince": "", "count": "", "clicks": ""}})
	if err != nil {
		return fmt.Errorf("mark batches as folded: %w", err)
	}
	return nil
}

// has says which of the batches a majority of the replica set holds. A server deletes its own
// copy on this answer, so an insert that a failover could still undo must not count.
func (in *Inbox) has(ctx context.Context, ids []spool.BatchID) (map[spool.BatchID]bool, error) {
	stored := map[spool.BatchID]bool{}
	if len(ids) == 0 {
		return stored, nil
	}
	keys := make([]bson.ObjectID, len(ids))
	for i, id := range ids {
		keys[i] = bson.ObjectID(id)
	}
	durable := in.batches.Clone(options.Collection().SetReadConcern(readconcern.Majority()))
	found, err := mongodb.FindAll[Batch](ctx, durable, bson.M{"_id": bson.M{"$in": keys}},
		options.Find().SetProjection(bson.M{"_id": 1}))
	for _, b := range found {
		stored[spool.BatchID(b.ID)] = true
	}
	return stored, err
}
