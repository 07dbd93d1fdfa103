package totals

import (
	"context"
	"errors"
	"iter"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Ranked is a link and the clicks by people in its copy of the totals.
type Ranked struct {
	ID     link.ID `bson:"_id"`
	People int64   `bson:"people"`
}

// Ranking yields the workspace's links that may have a person's click in [from, to), by their clicks
// over all time and then by ID, from an index alone. An empty tag means every link.
func (s *Totals) Ranking(ctx context.Context, workspace auth.WorkspaceID, tag string, from, to time.Time) iter.Seq2[Ranked, error] {
	filter := overlapping(workspace, tag, from, to)
	filter["state"], filter["people"] = bson.M{"$in": store.ListedStatuses}, bson.M{"$gt": 0}
	if tag == "" {
		filter["facets"] = store.EveryLink
	}
	return func(yield func(Ranked, error) bool) {
		stopped := errors.New("the reader has stopped")
		err := mongodb.Each(ctx, s.Collection, filter, func(next *Ranked) error {
			if !yield(*next, nil) {
				return stopped
			}
			return nil
		}, options.Find().SetHint(store.ByClicks).SetSort(mongodb.Keys("-people", "_id")).SetProjection(bson.M{"people": 1}).SetBatchSize(500))
		if err != nil && !errors.Is(err, stopped) {
			yield(Ranked{}, err)
		}
	}
}
