package link

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

// Busy returns the ids of up to limit links with 10 or more clicks by people and any click since that time,
// the latest clicked first.
func (s *Store) Busy(ctx context.Context, since time.Time, limit int) ([]ID, error) {
	docs, err := s.busy(ctx, since.Truncate(time.Minute), limit)
	ids := make([]ID, len(docs))
	for i, d := range docs {
		ids[i] = d.ID
	}
	return ids, err
}

// busyLink is as much of a busy link as it takes to rank it and to name its keys.
type busyLink struct {
	ID     ID       `bson:"_id"`
	Codes  []string `bson:"codes"`
	People int64    `bson:"people"`
}

func (s *Store) busy(ctx context.Context, since time.Time, limit int) ([]busyLink, error) {
	return mongodb.FindAll[busyLink](ctx, s.links, bson.M{"people": bson.M{"$gte": busyClicks}, "latest": bson.M{"$gte": since}, "deleted": nil},
		options.Find().SetHint(byActivity).SetSort(mongodb.Keys("-latest")).SetLimit(int64(limit)).SetProjection(mongodb.Keys("codes", "people")))
}

// Busiest returns up to limit keys of the busy links visited in the last day, the most clicked first.
// No index has that order across workspaces, so it ranks the latest visited, three times as many.
func (s *Store) Busiest(ctx context.Context, limit int) ([]ID, error) {
	found, err := s.busy(ctx, s.now().Add(-24*time.Hour), 3*limit)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(found, func(a, b busyLink) int { return cmp.Compare(b.People, a.People) })
	var keys []ID
	for _, l := range found {
		keys = append(keys, (&document{ID: l.ID, Codes: l.Codes}).keys()...)
	}
	return keys[:min(limit, len(keys))], nil
}
