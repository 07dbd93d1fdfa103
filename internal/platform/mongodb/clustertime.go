package mongodb

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// ClusterTime is a point in a replica set's history.
type ClusterTime struct {
	at bson.Timestamp
	// signed is the $clusterTime document, which a member that lags needs in order to accept the time.
	signed bson.Raw
}

// CurrentTime returns a cluster time that follows every write which db's client has made or read.
func CurrentTime(ctx context.Context, db *mongo.Database) (ClusterTime, error) {
	session, err := db.Client().StartSession()
	if err != nil {
		return ClusterTime{}, fmt.Errorf("start a session: %w", err)
	}
	defer session.EndSession(ctx)
	if err := db.RunCommand(mongo.NewSessionContext(ctx, session), bson.M{"ping": 1}).Err(); err != nil {
		return ClusterTime{}, fmt.Errorf("read the cluster's time: %w", err)
	}
	signed := session.ClusterTime()
	t, i, ok := signed.Lookup("$clusterTime", "clusterTime").TimestampOK()
	if !ok {
		return ClusterTime{}, errors.New("MongoDB tells no cluster time: it must be a replica set")
	}
	return ClusterTime{at: bson.Timestamp{T: t, I: i}, signed: signed}, nil
}

// NotBefore runs read with a context in which a query waits until the member that it asks has
// reached that cluster time.
func NotBefore(ctx context.Context, db *mongo.Database, m ClusterTime, read func(context.Context) error) error {
	return db.Client().UseSession(ctx, func(ctx context.Context) error {
		session := mongo.SessionFromContext(ctx)
		if err := errors.Join(session.AdvanceClusterTime(m.signed), session.AdvanceOperationTime(&m.at)); err != nil {
			return fmt.Errorf("advance a session's cluster time: %w", err)
		}
		return read(ctx)
	})
}
