package link

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/database"
)

// Busiest returns up to limit keys of the busy links visited in the last day, the most clicked first.
// No index has that order across workspaces, so it ranks the latest visited, three times as many.
func (s *Store) Busiest(ctx context.Context, limit int) ([]ID, error) {
	type busy struct {
		ID     ID       `bson:"_id"`
		Codes  []string `bson:"codes"`
		People int64    `bson:"people"`
	}
	found, err := database.FindAll[busy](ctx, s.links,
		bson.M{"people": bson.M{"$gte": busyClicks}, "latest": bson.M{"$gte": s.now().Add(-24 * time.Hour)}},
		options.Find().SetHint(byActivity).SetSort(database.Keys("-latest")).SetLimit(3*int64(limit)).SetProjection(database.Keys("codes", "people")))
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(found, func(a, b busy) int { return cmp.Compare(b.People, a.People) })
	var keys []ID
	for _, l := range found {
		keys = append(keys, (&document{ID: l.ID, Codes: l.Codes}).keys()...)
	}
	return keys[:min(limit, len(keys))], nil
}
