package mongodb

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// Moment is a point in the database's history.
type Moment struct {
	at bson.Timestamp
	// signed proves to a member that has not got there yet that the moment exists.
	signed bson.Raw
}

// Present returns a moment that follows every write which db's client has made or read.
func Present(ctx context.Context, db *mongo.Database) (Moment, error) {
	session, err := db.Client().StartSession()
	if err != nil {
		return Moment{}, fmt.Errorf("start a session: %w", err)
	}
	defer session.EndSession(ctx)
	if err := db.RunCommand(mongo.NewSessionContext(ctx, session), bson.M{"ping": 1}).Err(); err != nil {
		return Moment{}, fmt.Errorf("read the cluster's time: %w", err)
	}
	signed := session.ClusterTime()
	t, i, ok := signed.Lookup("$clusterTime", "clusterTime").TimestampOK()
	if !ok {
		return Moment{}, errors.New("MongoDB tells no cluster time: it must be a replica set")
	}
	return Moment{at: bson.Timestamp{T: t, I: i}, signed: signed}, nil
}

// NotBefore runs read with a context in which a query waits until the member that it asks
// has reached the moment.
func NotBefore(ctx context.Context, db *mongo.Database, m Moment, read func(context.Context) error) error {
	session, err := db.Client().StartSession()
	if err != nil {
		return fmt.Errorf("start a session: %w", err)
	}
	defer session.EndSession(ctx)
	if err := errors.Join(session.AdvanceClusterTime(m.signed), session.AdvanceOperationTime(&m.at)); err != nil {
		return fmt.Errorf("date a session: %w", err)
	}
	return read(mongo.NewSessionContext(ctx, session))
}
