// Package outbox keeps events in the document that they are about, until they are delivered.
//
// One write stores a change and its event, so neither exists without the other, and that needs no
// transaction. Events are delivered at least once, each document's in order. A document with none
// waiting has no field and no index key for them. While MongoDB is down, they wait.
package outbox

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

// Field holds the events. A reader that has no use for them should leave it out.
const Field = "outbox"

const (
	sinceField = "outboxSince"
	bytesField = "outboxBytes"
	indexName  = "outbox"

	// A batch ends at whichever of these comes first.
	batchDocuments = 500
	batchBytes     = 8 << 20
)

// Box is the part of a document that holds its events, to be inlined.
// An event is a document with a "revision" that is higher than those before it.
type Box[E any] struct {
	Events []E `bson:"outbox,omitempty"`
	// Since is when the wait began.
	Since time.Time `bson:"outboxSince,omitempty"`
	// Bytes is the size of the events that [Append] has added and that still wait.
	Bytes int `bson:"outboxBytes,omitempty"`
}

// Index returns the index that the documents' collection needs.
func Index() mongo.IndexModel {
	return mongo.IndexModel{
		Keys:    mongodb.Keys(sinceField),
		Options: options.Index().SetName(indexName).SetPartialFilterExpression(waiting()),
	}
}

func waiting() bson.M { return bson.M{sinceField: bson.M{"$exists": true}} }

// Keep returns the expressions with which an update pipeline carries the stored box into a
// replacement. Writing back a box that was read would revive the events delivered since.
func Keep() bson.M {
	return bson.M{Field: "$" + Field, sinceField: "$" + sinceField, bytesField: "$" + bytesField}
}

// Append is [Keep] with one more event.
func Append(event any) bson.M {
	// Without $literal, a text such as "$url" would be read as an expression.
	return AppendComputed(bson.M{"$literal": event})
}

// AppendComputed is [Append] for an event that an expression makes from the stored document.
func AppendComputed(event bson.M) bson.M {
	return bson.M{
		Field:      bson.M{"$concatArrays": bson.A{orElse(Field, bson.A{}), bson.A{event}}},
		sinceField: orElse(sinceField, "$$NOW"),
		bytesField: bson.M{"$add": bson.A{orElse(bytesField, 0), bson.M{"$bsonSize": event}}},
	}
}

func orElse(field string, otherwise any) bson.M {
	return bson.M{"$ifNull": bson.A{"$" + field, otherwise}}
}

// Waiting reports whether any document of the collection has events.
func Waiting(ctx context.Context, in *mongo.Collection) (bool, error) {
	n, err := in.CountDocuments(ctx, waiting(), options.Count().SetHint(indexName).SetLimit(1))
	if err != nil {
		return false, fmt.Errorf("look for events in %s: %w", in.Name(), err)
	}
	return n > 0, nil
}

// Relay hands deliver one batch of the documents whose events have waited longest, and then removes
// the events that those held. It returns how many documents that was. A document has a string _id,
// and a "revision" that is no lower than its last event's and lower than its next one's.
//
// Two relays at once lose nothing, but may deliver a repeat after a later event.
func Relay[D any](ctx context.Context, from *mongo.Collection, deliver func(context.Context, []*D) error) (int, error) {
	docs, idsByRevision, err := readBatch[D](ctx, from)
	if err != nil {
		return 0, fmt.Errorf("read the events of %s: %w", from.Name(), err)
	}
	if len(docs) == 0 {
		return 0, nil
	}
	if err := deliver(ctx, docs); err != nil {
		return 0, err
	}
	// An update costs more to plan than to apply, and the documents of a sweep have few revisions.
	var writes []mongo.WriteModel
	for revision, ids := range idsByRevision {
		writes = append(writes, mongo.NewUpdateManyModel().SetFilter(bson.M{"_id": bson.M{"$in": ids}}).SetUpdate(removeThrough(revision)))
	}
	if _, err := from.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false)); err != nil {
		return 0, fmt.Errorf("remove the delivered events of %s: %w", from.Name(), err)
	}
	return len(docs), nil
}

func readBatch[D any](ctx context.Context, from *mongo.Collection) (docs []*D, idsByRevision map[int64][]string, err error) {
	cursor, err := from.Find(ctx, waiting(),
		options.Find().SetHint(indexName).SetSort(mongodb.Keys(sinceField)).SetLimit(batchDocuments).SetBatchSize(batchDocuments))
	if err != nil {
		return nil, nil, err
	}
	defer cursor.Close(ctx)
	idsByRevision = map[int64][]string{}
	for size := 0; size < batchBytes && cursor.Next(ctx); size += len(cursor.Current) {
		doc := new(D)
		if err := mongodb.Current(cursor, doc); err != nil {
			return nil, nil, err
		}
		docs = append(docs, doc)
		revision := cursor.Current.Lookup("revision").AsInt64()
		idsByRevision[revision] = append(idsByRevision[revision], cursor.Current.Lookup("_id").StringValue())
	}
	return docs, idsByRevision, cursor.Err()
}

// removeThrough returns the update that leaves only the events after a revision.
func removeThrough(revision int64) bson.A {
	ifAny := func(then any) bson.M {
		return bson.M{"$cond": bson.A{bson.M{"$eq": bson.A{"$" + Field, bson.A{}}}, "$$REMOVE", then}}
	}
	return bson.A{
		bson.M{"$set": bson.M{Field: bson.M{"$filter": bson.M{
			"input": orElse(Field, bson.A{}), "cond": bson.M{"$gt": bson.A{"$$this.revision", revision}},
		}}}},
		bson.M{"$set": bson.M{
			Field: ifAny("$" + Field),
			// A document that is written without pause goes to the back of the line.
			sinceField: ifAny("$$NOW"),
			bytesField: ifAny(bson.M{"$sum": bson.M{"$map": bson.M{"input": "$" + Field, "in": bson.M{"$bsonSize": "$$this"}}}}),
		}},
	}
}
