package click

import (
	"context"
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

// Batches selects the writes that store a batch, or mark a part of one as folded.
var Batches = wake.Topic{Collection: batchesName}

var pending = bson.M{"pendingSince": bson.M{"$exists": true}}

// Inbox holds enriched batches until the ledger has folded them, that is, added their clicks to the statistics.
//
// A batch is one document, so it is stored whole or not at all. Each [Partition] folds its own part
// of it, and the clicks are deleted with the last part. A folded batch keeps its _id for ever, so that it is
// refused if it is sent again, even by a server that was off for a year.
type Inbox struct {
	batches, servers, salts *mongo.Collection
	now                     func() time.Time
	stored                  atomic.Int64
}

// NewInbox does no I/O.
func NewInbox(db *mongo.Database, now func() time.Time) *Inbox {
	return &Inbox{
		batches: db.Collection(batchesName),
		servers: db.Collection("click_servers"),
		salts:   db.Collection("click_salts"),
		now:     now,
	}
}

// Store takes the packer's clicks as the batch with that id. A repeated id changes nothing.
func (in *Inbox) Store(ctx context.Context, id spool.BatchID, packer *Packer) error {
	b := &storedBatch{Batch: Batch{ID: bson.ObjectID(id), Since: time.UnixMilli(packer.Earliest())}}
	clicks := List{Rows: make([]Row, 0, packer.Len())}
	if err := clicks.unpackRows(packer.Take(), true); err != nil {
		return fmt.Errorf("batch %s: %w", id, err)
	}
	clicks.derive(0, 0, "")
	b.Work, b.Clicks.Columns = divide(&clicks, busyWorkspaces(&clicks), time.Now()), clicks.PackColumns()
	b.ClickBytes = b.Clicks.Size() / max(len(clicks.Rows), 1)
	if _, err := in.batches.InsertOne(ctx, b.document()); err == nil {
		in.stored.Add(int64(len(clicks.Rows)))
	} else if !mongo.IsDuplicateKeyError(err) {
		return fmt.Errorf("store batch %s: %w", id, err)
	}
	return nil
}

// Oldest returns the time of the earliest click in any batch that has not been wholly folded, or the zero time.
func (in *Inbox) Oldest(ctx context.Context) (time.Time, error) {
	b, err := mongodb.FindOne[Batch](ctx, in.batches, pending, nil,
		options.FindOne().SetSort(mongodb.Keys("pendingSince")).SetProjection(mongodb.Keys("pendingSince")))
	return b.Since, err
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
