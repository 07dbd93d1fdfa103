package mongodb

import (
	"context"
	"fmt"
	"math"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/admission"
)

// concurrentAdds lets a process run only two of an owner's calls at once, since transactions that
// conflict start over.
var concurrentAdds = admission.NewFairSemaphore(math.MaxInt, 2)

// Limit is how many documents of a collection one owner may have.
type Limit struct {
	In    *mongo.Collection
	Owner string
	// Filter matches the documents that count.
	Filter bson.M
	Most   int64
	// Full is the error for an owner who has no room.
	Full error
}

// Add runs add in a transaction if the owner has room for one more. The limit holds however many
// processes call at once, and on any number of shards.
func (l Limit) Add(ctx context.Context, add func(context.Context) error) error {
	key := "limit " + l.In.Name() + " " + l.Owner
	done, err := concurrentAdds.Wait(ctx, l.In.Database().Name()+" "+key)
	if err != nil {
		return fmt.Errorf("wait to add to %s: %w", l.In.Name(), err)
	}
	defer done()
	// An owner who is already at the limit costs no transaction.
	if err := l.requireRoom(ctx); err != nil {
		return err
	}
	return Transact(ctx, l.In.Database(), func(ctx context.Context) error {
		// Transactions conflict only if they write the same document. So each inserts and deletes a lock
		// document for the owner, which serialises them.
		locks, lock := l.In.Database().Collection(leasesName), bson.M{"_id": key}
		_, err := locks.InsertOne(ctx, lock)
		if err == nil {
			_, err = locks.DeleteOne(ctx, lock)
		}
		if err != nil {
			return fmt.Errorf("take a turn at %s: %w", l.In.Name(), err)
		}
		if err := l.requireRoom(ctx); err != nil {
			return err
		}
		return add(ctx)
	})
}

func (l Limit) requireRoom(ctx context.Context) error {
	count, err := l.In.CountDocuments(ctx, l.Filter, options.Count().SetLimit(l.Most))
	if err != nil {
		return fmt.Errorf("count %s: %w", l.In.Name(), err)
	}
	if count >= l.Most {
		return l.Full
	}
	return nil
}
