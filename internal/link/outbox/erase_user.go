package outbox

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/fault"
)

// AnyWaiting is [Waiting] for the events that match a filter. An erasure waits until there are none that name its user.
func AnyWaiting(ctx context.Context, in *mongo.Collection, event bson.M) (bool, error) {
	filter := waiting()
	filter[Field] = bson.M{"$elemMatch": event}
	n, err := in.CountDocuments(ctx, filter, options.Count().SetHint(indexName).SetLimit(1))
	return n > 0, fault.Wrap(err, "look for events in %s", in.Name())
}
