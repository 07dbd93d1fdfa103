package conversion

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Store reads and writes conversions, and authorises nothing.
type Store struct{ conversions *mongo.Collection }

// NewStore does no I/O.
func NewStore(db *mongo.Database) *Store { return &Store{db.Collection(collectionName)} }

// Selection picks a workspace's conversions in [From, To). A zero time leaves that end open.
type Selection struct {
	Workspace auth.WorkspaceID
	// Links is nil for those of every link, erased ones too.
	Links    []link.ID
	From, To time.Time
}

func (s Selection) query() (filter bson.M, index string) {
	at := bson.M{"$gte": s.From}
	if !s.To.IsZero() {
		at["$lt"] = s.To
	}
	// Paging sets the field "at" itself, so the range is nested.
	filter = bson.M{"workspace": s.Workspace, "$and": bson.A{bson.M{"at": at}}}
	if s.Links == nil {
		return filter, byWorkspace
	}
	filter["link"] = bson.M{"$in": s.Links}
	return filter, byLink
}

// Count counts the selection up to a limit, from an index alone. It trusts that the links are the workspace's.
func (s *Store) Count(ctx context.Context, of Selection, limit int64) (int64, error) {
	filter, index := of.query()
	if of.Links != nil {
		delete(filter, "workspace")
	}
	count, err := s.conversions.CountDocuments(ctx, filter, options.Count().SetHint(index).SetLimit(limit))
	return count, fault.Wrap(err, "count conversions")
}

// Each calls visit with the selection's conversions, in no set order and with only what statistics need.
func (s *Store) Each(ctx context.Context, of Selection, visit func(*Conversion) error) error {
	filter, index := of.query()
	return mongodb.Each(ctx, s.conversions, filter, visit,
		options.Find().SetHint(index).SetProjection(bson.M{"_id": 0, "workspace": 0, "externalId": 0}).SetBatchSize(2000))
}

// Add stores those of the conversions that are new.
func (s *Store) Add(ctx context.Context, all []*Conversion) error {
	return mongodb.InsertMissing(ctx, s.conversions, all)
}

// Anonymise removes what ties conversions to erased links and to their owner's records. As with clicks,
// the workspace's statistics keep the rest, with times to the minute.
func (s *Store) Anonymise(ctx context.Context, ids []link.ID) error {
	if len(ids) == 0 {
		return nil
	}
	toMinute := func(field string) bson.M { return bson.M{"$dateTrunc": bson.M{"date": "$" + field, "unit": "minute"}} }
	_, err := s.conversions.UpdateMany(ctx, bson.M{"link": bson.M{"$in": ids}}, bson.A{
		bson.M{"$unset": bson.A{"link", "externalId", "unsentSince"}},
		bson.M{"$set": bson.M{"at": toMinute("at"), "clickedAt": toMinute("clickedAt")}},
	})
	return fault.Wrap(err, "anonymise the conversions of erased links")
}
