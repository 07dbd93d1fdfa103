package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Schema holds the streams. Heads and summaries shard on hashed _id, and chunks on _id,
// which keeps a stream's together. The fold's state, the backlog and the moves stay on one shard.
//
// No step rewrites clicks. Those of an earlier release can be read as they are, and [Ledger.Merge] makes blocks of them.
var Schema = mongodb.Schema{Name: "ledger", Steps: []mongodb.Step{
	mongodb.Create(
		mongodb.Collection{Name: "click_heads", Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("workspace", "firstPerson")},
			{Keys: mongodb.Keys("tailSince"), Options: options.Index().SetSparse(true)},
		}},
		mongodb.Collection{Name: "click_chunks", Indexes: []mongo.IndexModel{
			{Keys: mongodb.Keys("stream", "hours")},
			{Keys: mongodb.Keys("earliest")},
		}},
		mongodb.Collection{Name: "click_summaries"},
		mongodb.Collection{Name: "click_backlog", Indexes: []mongo.IndexModel{{Keys: mongodb.Keys("since")}}},
		mongodb.Collection{Name: "click_fold"},
	),
	mongodb.Create(mongodb.Collection{Name: "click_heads", Indexes: []mongo.IndexModel{
		{Keys: mongodb.Keys("workspace", "formerFirst"), Options: options.Index().SetPartialFilterExpression(bson.M{"formerFirst": positive})},
		{Keys: mongodb.Keys("nothingToMerge"), Options: options.Index().SetPartialFilterExpression(bson.M{"summarised": positive})},
	}}),
	{Run: divideRound},
	{Run: askForCompletion},
	mongodb.Create(mongodb.Collection{Name: movesName}),
	mongodb.Create(mongodb.Collection{Name: "click_heads", Indexes: []mongo.IndexModel{
		{Keys: mongodb.Keys("summariseAt"), Options: options.Index().SetSparse(true)},
	}}),
}, ShardKeys: mongodb.ByID("click_heads", "click_summaries").And("click_chunks", mongodb.Keys("_id"))}

var positive = bson.M{"$gt": 0}

// divideRound replaces the one round that there was before partitions with a round of the same number for
// each partition. If it was not done, each of them finishes its own share.
func divideRound(ctx context.Context, db *mongo.Database) error {
	l, undivided := New(db, Options{Inbox: click.NewInbox(db, time.Now)}), bson.M{"_id": "round"}
	whole, err := mongodb.FindOne[*round](ctx, l.state, undivided, nil)
	if whole == nil {
		return err
	}
	for partition := range click.Partitions {
		r := *whole
		r.Cuts = slices.DeleteFunc(slices.Clone(r.Cuts), func(cut tailCut) bool { return cut.Stream.Partition() != partition })
		r.Share, err = l.Inbox.Narrow(ctx, click.Share{Partition: partition, Lane: click.Quiet, Batches: r.Batches})
		if err == nil {
			r.Done = len(r.Batches)+len(r.Cuts) == 0
			_, err = l.state.ReplaceOne(ctx, bson.M{"_id": partition}, r, options.Replace().SetUpsert(true))
		}
		if err != nil {
			return fmt.Errorf("give partition %d its round: %w", partition, err)
		}
	}
	_, err = l.state.DeleteOne(ctx, undivided)
	return fault.Wrap(err, "delete the undivided round")
}
