package ledger

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

// epochsID names the document beside the fold's state that lists the epochs.
const epochsID = "epochs"

// An Epoch is the time from one restore of a backup until the next. A restore shortens the streams,
// and later clicks then get positions that the lost clicks had, so a position identifies a click only
// together with its epoch. The first epoch is 0. Later ones are random numbers, because the same
// backup can be restored twice.
type Epoch int64

func (e Epoch) String() string { return strconv.FormatInt(int64(e), 36) }

// Epochs lists the epochs after the first, in order.
type Epochs []Epoch

// BeginEpoch records the length of every stream in a database that has just been restored.
// The fold must not run meanwhile.
func BeginEpoch(ctx context.Context, db *mongo.Database) error {
	l, epoch := New(db, Options{}), Epoch(1+rand.Int64N(math.MaxInt64))
	_, err := l.heads.UpdateMany(ctx, bson.M{"length": bson.M{"$gt": 0}}, bson.A{bson.M{"$set": bson.M{"epochStarts." + epoch.String(): "$length"}}})
	if err == nil {
		_, err = l.state.UpdateByID(ctx, epochsID, bson.M{"$push": bson.M{"epochs": epoch}}, options.UpdateOne().SetUpsert(true))
	}
	if err != nil {
		return fmt.Errorf("mark where the click feeds were restored: %w", err)
	}
	return nil
}

// Epochs returns one epoch for each restore that the database has been through.
func (l *Ledger) Epochs(ctx context.Context) (Epochs, error) {
	found, err := mongodb.FindOne[struct {
		Epochs Epochs `bson:"epochs"`
	}](ctx, l.state, bson.M{"_id": epochsID}, nil)
	return found.Epochs, err
}

// At returns the epoch in which the stream reached that length.
func (e Epochs) At(head *Head, length int64) Epoch {
	for _, epoch := range slices.Backward(e) {
		if length > head.EpochStarts[epoch.String()] {
			return epoch
		}
	}
	return 0
}
