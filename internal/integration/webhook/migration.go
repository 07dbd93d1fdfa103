package webhook

import (
	"context"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/platform/mongodb"
)

// backfillMakers is the migration that sets the maker of each endpoint that was stored without one. It
// spells out other packages' collection names, since a released migration must not change when they do.
func backfillMakers(ctx context.Context, db *mongo.Database) error {
	endpoints := db.Collection(endpointsName)
	return mongodb.Each(ctx, endpoints, bson.M{"maker": nil}, func(e *Endpoint) error {
		maker, err := makerInAuditLog(ctx, db, e)
		if err == nil && maker.ID != "" {
			_, err = endpoints.UpdateByID(ctx, e.ID, bson.M{"$set": bson.M{"maker": maker}})
		}
		return err
	})
}

// makerInAuditLog returns the caller who set the endpoint's current host. The audit log records only the host of a URL.
func makerInAuditLog(ctx context.Context, db *mongo.Database, e *Endpoint) (maker Maker, err error) {
	changes := bson.M{"workspace": e.Workspace, "target": e.ID, "action": bson.M{"$in": bson.A{"webhook.created", "webhook.updated"}}}
	host := ""
	err = mongodb.Each(ctx, db.Collection("audit"), changes, func(entry *audit.Entry) error {
		if entry.Details["host"] != host {
			host, maker = entry.Details["host"], Maker{ID: entry.Actor, Name: entry.ActorName, Since: entry.At}
		}
		return nil
	}, options.Find().SetSort(mongodb.Keys("createdAt", "_id")))
	if err != nil {
		return maker, err
	}
	switch kind, id, _ := strings.Cut(maker.ID, ":"); kind {
	case "user":
		maker.User = auth.UserID(id)
	case "key":
		key, err := mongodb.FindOne[struct {
			Maker auth.UserID `bson:"maker"`
		}](ctx, db.Collection("apiKeys"), bson.M{"_id": id}, nil)
		maker.User = key.Maker
		return maker, err
	}
	return maker, nil
}
