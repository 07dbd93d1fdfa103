package mongodb

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/fault"
)

// ErasePage is how many small documents one step of an erasure deletes or changes.
const ErasePage = 2000

// DeletePage deletes up to limit matches, and reports whether those were all.
func DeletePage(ctx context.Context, from *mongo.Collection, filter bson.M, limit int) (done bool, err error) {
	return writePage(ctx, from, filter, limit, func(page bson.M) error {
		_, err := from.DeleteMany(ctx, page)
		return fault.Wrap(err, "delete from %s", from.Name())
	})
}

// UpdatePage is [DeletePage] for an update, which must make a document stop matching.
func UpdatePage(ctx context.Context, in *mongo.Collection, filter, update bson.M, limit int) (done bool, err error) {
	return writePage(ctx, in, filter, limit, func(page bson.M) error {
		_, err := in.UpdateMany(ctx, page, update)
		return fault.Wrap(err, "change %s", in.Name())
	})
}

func writePage(ctx context.Context, in *mongo.Collection, filter bson.M, limit int, write func(page bson.M) error) (done bool, err error) {
	var ids bson.A
	err = Each(ctx, in, filter, func(found *bson.M) error {
		ids = append(ids, (*found)["_id"])
		return nil
	}, options.Find().SetProjection(Keys("_id")).SetLimit(int64(limit)))
	if err == nil && len(ids) > 0 {
		// The filter is repeated for a document that has changed since it was read.
		err = write(bson.M{"$and": bson.A{bson.M{"_id": bson.M{"$in": ids}}, filter}})
	}
	return err == nil && len(ids) < limit, err
}
