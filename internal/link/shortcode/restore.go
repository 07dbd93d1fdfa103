package shortcode

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

// A restore skips leastSkip COMPACT codes, and skipRate more for each second of the backup's age.
// The second part also puts a later restore of the same backup ahead of an earlier one.
const (
	leastSkip = 100_000_000
	skipRate  = 500
)

// EnsureCompactKey creates the key that sets the order of COMPACT codes, unless it exists. A backup
// must contain it: with another key, [SkipAhead] would not skip the codes that were issued.
func EnsureCompactKey(ctx context.Context, db *mongo.Database) error {
	_, err := mongodb.Secret(ctx, db, orderSecret)
	return err
}

// SkipAhead moves a restored counter past the codes that may have been issued since a backup of
// that age. It takes at most half of those that are left.
func SkipAhead(ctx context.Context, db *mongo.Database, age time.Duration) error {
	done, err := leased(ctx, db)
	if err != nil {
		return err
	}
	skip := min(leastSkip+skipRate*int64(max(age, 0).Seconds()), max(compactSpace-done, 0)/2)
	_, err = db.Collection(counters).UpdateByID(ctx, Compact, bson.M{"$inc": bson.M{"leased": skip}}, options.UpdateOne().SetUpsert(true))
	if err != nil {
		return fmt.Errorf("move the COMPACT counter ahead: %w", err)
	}
	return nil
}
