package auth

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// erasureBatch is the most users or workspaces that one call of [DueForErasure] returns.
const erasureBatch = 100

// Deletion is the state of a deleted user or workspace. It is stored in their field "deletion".
type Deletion struct {
	At       time.Time `bson:"at"`
	ErasesAt time.Time `bson:"erasesAt"`
	// ByAdmin says that an admin deleted a user or workspace that was not their own. Owners cannot undo that.
	ByAdmin bool `bson:"byAdmin,omitempty"`
	// Erasing is set before anything is erased. It refuses a recovery whatever a server's clock says.
	Erasing bool `bson:"erasing,omitempty"`
}

// Final reports whether the deletion can no longer be undone.
func (d Deletion) Final(now time.Time) bool { return d.Erasing || !now.Before(d.ErasesAt) }

// DeletionIndex returns the index that [DueForErasure] needs.
func DeletionIndex() mongo.IndexModel {
	return mongo.IndexModel{Keys: mongodb.Keys("deletion.erasesAt"), Options: options.Index().SetSparse(true)}
}

// DueForErasure makes final the deletions in a collection whose time is over, and returns the oldest of those.
func DueForErasure[T any](ctx context.Context, in *mongo.Collection, now time.Time) ([]T, error) {
	due := bson.M{"$lte": now}
	_, err := in.UpdateMany(ctx, bson.M{"deletion.erasesAt": due, "deletion.erasing": nil}, bson.M{"$set": bson.M{"deletion.erasing": true}})
	if err != nil {
		return nil, fault.Wrap(err, "use %s", in.Name())
	}
	return mongodb.FindAll[T](ctx, in, bson.M{"deletion.erasesAt": due, "deletion.erasing": true},
		options.Find().SetSort(mongodb.Keys("deletion.erasesAt")).SetLimit(erasureBatch))
}
