package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// Busy returns the ids of up to limit links with 10 or more clicks by people and any click since that time,
// the latest clicked first.
func (s *Store) Busy(ctx context.Context, since time.Time, limit int) ([]link.ID, error) {
	docs, err := s.busy(ctx, since.Truncate(time.Minute), limit)
	ids := make([]link.ID, len(docs))
	for i, d := range docs {
		ids[i] = d.ID
	}
	return ids, err
}

// busyLink has the fields that are needed to rank a busy link and to list its keys.
type busyLink struct {
	ID     link.ID  `bson:"_id"`
	Codes  []string `bson:"codes"`
	People int64    `bson:"people"`
}

func (s *Store) busy(ctx context.Context, since time.Time, limit int) ([]busyLink, error) {
	return mongodb.FindAll[busyLink](ctx, s.Collection, bson.M{"people": bson.M{"$gte": busyClicks}, "latest": bson.M{"$gte": since}, "deleted": nil},
		options.Find().SetHint(byActivity).SetSort(mongodb.Keys("-latest")).SetLimit(int64(limit)).SetProjection(mongodb.Keys("codes", "people")))
}

// Busiest returns up to limit keys of the busy links visited in the last day, the most clicked first.
// No index has that order across workspaces, so it ranks the latest visited, three times as many.
func (s *Store) Busiest(ctx context.Context, limit int) ([]link.ID, error) {
	found, err := s.busy(ctx, s.Now().Add(-24*time.Hour), 3*limit)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(found, func(a, b busyLink) int { return cmp.Compare(b.People, a.People) })
	var keys []link.ID
	for _, l := range found {
		keys = append(keys, (&Document{ID: l.ID, Codes: l.Codes}).Keys()...)
	}
	return keys[:min(limit, len(keys))], nil
}

// busyClicks is how many clicks by people make a link busy. Links with fewer are left out of the index byActivity.
const busyClicks = 10
