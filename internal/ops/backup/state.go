package backup

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// stateCollection has a document for each [event], and stays unsharded. Like the leases it is in no
// schema, since it is used before any migration.
const stateCollection = "backups"

// An event is something whose latest time is recorded.
type event string

const (
	manual    event = "manual"
	scheduled event = "scheduled"
	// restoring is recorded only until the restore has finished.
	restoring event = "restoring"
)

// ErrUnfinished means that the database holds only part of a backup.
var ErrUnfinished = errors.New("a restore into this database has not finished: if it was interrupted, run `hopline restore` again")

// CheckComplete returns [ErrUnfinished] from the start of a restore until its end. A server that
// started then would answer 404 for links that exist, and could give their codes away.
func CheckComplete(ctx context.Context, db *mongo.Database) error {
	begun, err := latest(ctx, db, restoring)
	if err == nil && !begun.IsZero() {
		return ErrUnfinished
	}
	return err
}

// Last returns the moment that the newest backup shows, or the zero time if there has been none.
func Last(ctx context.Context, db *mongo.Database) (time.Time, error) {
	return latest(ctx, db, manual, scheduled)
}

func latest(ctx context.Context, db *mongo.Database, of ...event) (time.Time, error) {
	found, err := mongodb.FindOne[struct {
		At time.Time `bson:"at"`
	}](ctx, db.Collection(stateCollection), bson.M{"_id": bson.M{"$in": of}}, nil, options.FindOne().SetSort(mongodb.Keys("-at")))
	return found.At, err
}

func record(ctx context.Context, db *mongo.Database, what event, at time.Time) error {
	_, err := db.Collection(stateCollection).UpdateByID(ctx, what, bson.M{"$set": bson.M{"at": at}}, options.UpdateOne().SetUpsert(true))
	return fault.Wrap(err, "record the time in %s", stateCollection)
}
