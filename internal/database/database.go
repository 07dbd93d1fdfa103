// Package database connects to MongoDB and keeps its schema and shared secrets.
//
// Every write made through [Connect] is acknowledged by a majority and journaled.
// Connecting succeeds while the server is down; calls then fail within seconds,
// with an error that [Unreachable] recognises.
package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"
)

const (
	defaultName = "hopline"
	// patience replaces the driver's 30 s wait for a server that is down. A frozen server
	// accepts connections, so only the caller's deadline bounds a call to one.
	patience = 3 * time.Second
)

// betweenPrimaries lists the error codes of a server that is stopping or is no longer the primary,
// and then those of a router that cannot reach a shard's.
var betweenPrimaries = []int{91, 189, 10107, 11600, 11602, 13435, 13436, 6, 7, 89, 133, 9001}

// Connect returns the database that the URL names, or "hopline". The caller disconnects its client.
// The URL's read preference and write concern are overruled: a lagging member would give false
// 404s and put old destinations in the caches.
func Connect(url string, extra ...*options.ClientOptions) (*mongo.Database, error) {
	parsed, err := connstring.ParseAndValidate(url)
	if err != nil {
		return nil, fmt.Errorf("read the MongoDB URL: %w", err)
	}
	own := options.Client().
		SetAppName("hopline").
		SetServerSelectionTimeout(patience).
		SetConnectTimeout(patience).
		ApplyURI(url).
		SetReadPreference(readpref.Primary()).
		SetWriteConcern(&writeconcern.WriteConcern{W: "majority", Journal: new(true)})
	client, err := mongo.Connect(append([]*options.ClientOptions{own}, extra...)...)
	if err != nil {
		return nil, fmt.Errorf("connect to MongoDB: %w", err)
	}
	return client.Database(cmp.Or(parsed.Database, defaultName)), nil
}

// Unreachable reports whether err means that MongoDB is down, frozen or between primaries,
// so that the same call may work later.
func Unreachable(err error) bool {
	if mongo.IsTimeout(err) || mongo.IsNetworkError(err) || errors.Is(err, mongo.ErrClientDisconnected) {
		return true
	}
	if e, ok := errors.AsType[mongo.ServerError](err); ok && slices.ContainsFunc(betweenPrimaries, e.HasErrorCode) {
		return true
	}
	// The driver's pool errors say so through this method alone.
	var retryable interface{ Retryable() bool }
	return errors.As(err, &retryable) && retryable.Retryable()
}

// Duplicates splits the error of an unordered bulk write into the indexes of the writes
// that met a taken key, and anything else that went wrong.
func Duplicates(err error) ([]int, error) {
	bulk, ok := errors.AsType[mongo.BulkWriteException](err)
	if !ok || bulk.WriteConcernError != nil {
		return nil, err
	}
	indexes := make([]int, len(bulk.WriteErrors))
	for i, failed := range bulk.WriteErrors {
		if !mongo.IsDuplicateKeyError(failed.WriteError) {
			return nil, err
		}
		indexes[i] = failed.Index
	}
	return indexes, nil
}

// FindAll runs a query whose result the caller knows to be bounded, and decodes all of it.
func FindAll[T any](ctx context.Context, from *mongo.Collection, filter any, opts ...options.Lister[options.FindOptions]) ([]T, error) {
	var found []T
	cursor, err := from.Find(ctx, filter, opts...)
	if err == nil {
		err = cursor.All(ctx, &found)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", from.Name(), err)
	}
	return found, nil
}

// Each runs a query and shows visit one document at a time, until visit fails.
func Each[T any](ctx context.Context, from *mongo.Collection, filter any, visit func(*T) error, opts ...options.Lister[options.FindOptions]) error {
	cursor, err := from.Find(ctx, filter, opts...)
	if err != nil {
		return fmt.Errorf("read %s: %w", from.Name(), err)
	}
	defer cursor.Close(ctx)
	for cursor.Next(ctx) {
		var found T
		if err := cursor.Decode(&found); err != nil {
			return fmt.Errorf("decode a document of %s: %w", from.Name(), err)
		}
		if err := visit(&found); err != nil {
			return err
		}
	}
	if err := cursor.Err(); err != nil {
		return fmt.Errorf("read %s: %w", from.Name(), err)
	}
	return nil
}
