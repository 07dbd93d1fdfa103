package click

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const batchesName = "click_batches"

// Schema holds the batches (shard key: hashed _id), and two collections too small to shard.
var Schema = mongodb.Schema{Name: "click", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: batchesName, Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("pendingSince"), Options: options.Index().SetPartialFilterExpression(pending)},
		}},
		mongodb.Collection{Name: "click_servers", Indexes: []mongo.IndexModel{mongodb.Expiring("seenAt", time.Hour)}},
		mongodb.Collection{Name: "click_salts", Indexes: []mongo.IndexModel{mongodb.Expiring("expiresAt", 0)}},
	),
	mongodb.Create(mongodb.Collection{Name: batchesName, Indexes: []mongo.IndexModel{
		{Keys: mongodb.Keys(Quiet.dueField()), Options: options.Index().SetSparse(true)},
		{Keys: mongodb.Keys(Busy.dueField()), Options: options.Index().SetSparse(true)},
	}}),
	{Run: divideBatches},
}, ShardKeys: mongodb.ByID(batchesName)}

// divideBatches gives parts to the batches that were waiting before there were partitions. All go in one
// lane, as the round that may have begun on them expects.
func divideBatches(ctx context.Context, db *mongo.Database) error {
	batches := db.Collection(batchesName)
	undivided := bson.M{"$and": bson.A{pending, bson.M{"count": bson.M{"$exists": true}}}}
	return mongodb.Each(ctx, batches, undivided, func(b *storedBatch) error {
		var clicks List
		if err := clicks.Unpack(b.Clicks, Whole); err != nil {
			return fmt.Errorf("batch %s: %w", b.ID.Hex(), err)
		}
		b.Work = divide(&clicks, nil, b.Since)
		_, err := batches.ReplaceOne(ctx, bson.M{"_id": b.ID}, b.document())
		return fault.Wrap(err, "divide batch %s", b.ID.Hex())
	})
}
