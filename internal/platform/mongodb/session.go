package mongodb

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// Snapshot runs read with a context in which every query sees the database as the first one did.
// That context is for one goroutine. Another goroutine can pass it to Snapshot, and then shares the
// same snapshot if a query has already run.
func Snapshot(ctx context.Context, db *mongo.Database, read func(context.Context) error) error {
	opts := options.Session().SetSnapshot(true)
	if outer := mongo.SessionFromContext(ctx); outer != nil && !outer.SnapshotTime().IsZero() {
		opts.SetSnapshotTime(outer.SnapshotTime())
	}
	return db.Client().UseSessionWithOptions(ctx, opts, read)
}

// Transact makes all of a change or none of it, and runs it again after a conflict. Without a
// deadline in ctx, the driver goes on trying for two minutes.
func Transact(ctx context.Context, db *mongo.Database, change func(context.Context) error) error {
	return db.Client().UseSession(ctx, func(ctx context.Context) error {
		_, err := mongo.SessionFromContext(ctx).WithTransaction(ctx, func(ctx context.Context) (any, error) { return nil, change(ctx) })
		return err
	})
}
