package mongodb

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/fault"
)

// FindAll runs a query whose result the caller knows to be bounded, and decodes all of it.
func FindAll[T any](ctx context.Context, from *mongo.Collection, filter any, opts ...options.Lister[options.FindOptions]) ([]T, error) {
	var found []T
	err := Each(ctx, from, filter, func(next *T) error {
		found = append(found, *next)
		return nil
	}, opts...)
	if err != nil {
		return nil, err
	}
	return found, nil
}

// Each runs a query and calls visit with one document at a time, until visit fails.
func Each[T any](ctx context.Context, from *mongo.Collection, filter any, visit func(*T) error, opts ...options.Lister[options.FindOptions]) error {
	return EachWithRaw(ctx, from, filter, func(found *T, _ bson.Raw) error { return visit(found) }, opts...)
}

// EachWithRaw is [Each] that also passes the raw document, which is valid only during the call.
func EachWithRaw[T any](ctx context.Context, from *mongo.Collection, filter any, visit func(*T, bson.Raw) error, opts ...options.Lister[options.FindOptions]) error {
	cursor, err := from.Find(ctx, filter, opts...)
	if err != nil {
		return fmt.Errorf("read %s: %w", from.Name(), err)
	}
	defer cursor.Close(ctx)
	for cursor.Next(ctx) {
		var found T
		if err := Current(cursor, &found); err != nil {
			return fmt.Errorf("decode a document of %s: %w", from.Name(), err)
		}
		if err := visit(&found, cursor.Current); err != nil {
			return err
		}
	}
	return fault.Wrap(cursor.Err(), "read %s", from.Name())
}

// Current is [mongo.Cursor.Decode] without the 4 KB buffer that it allocates for each document.
func Current(cursor *mongo.Cursor, into any) error { return bson.Unmarshal(cursor.Current, into) }

// FindOne returns the first match. With none it returns the zero T and missing, which may be nil.
func FindOne[T any](ctx context.Context, from *mongo.Collection, filter any, missing error, opts ...options.Lister[options.FindOneOptions]) (T, error) {
	return decode[T](from.FindOne(ctx, filter, opts...), "read "+from.Name(), missing)
}

// UpdateOne changes the first match and returns it as it then is. With none it is like [FindOne].
func UpdateOne[T any](ctx context.Context, in *mongo.Collection, filter, update any, missing error, opts ...options.Lister[options.FindOneAndUpdateOptions]) (T, error) {
	after := options.FindOneAndUpdate().SetReturnDocument(options.After)
	return decode[T](in.FindOneAndUpdate(ctx, filter, update, append(opts, after)...), "change "+in.Name(), missing)
}

// Upsert changes the document with that id, or makes it, and returns it as it then is.
func Upsert[T any](ctx context.Context, in *mongo.Collection, id, update any) (T, error) {
	after := options.FindOneAndUpdate().SetUpsert(true).SetReturnDocument(options.After)
	return decode[T](in.FindOneAndUpdate(ctx, bson.M{"_id": id}, update, after), "change "+in.Name(), mongo.ErrNoDocuments)
}

func decode[T any](result *mongo.SingleResult, doing string, missing error) (T, error) {
	var found, none T
	switch err := result.Decode(&found); {
	case errors.Is(err, mongo.ErrNoDocuments):
		return none, missing
	case err != nil:
		return none, fmt.Errorf("%s: %w", doing, err)
	default:
		return found, nil
	}
}
