package totals

import (
	"context"
	"errors"
	"iter"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Ranked is a link and the clicks by people in its copy of the totals.
type Ranked struct {
	ID     link.ID `bson:"_id"`
	People int64   `bson:"people"`
}

// Ranking yields the links with a copy of their totals that may have a person's click in [from, to), by
// their clicks over all time and then by ID, from an index alone.
func (t *Totals) Ranking(ctx context.Context, among Scope, from, to time.Time) iter.Seq2[Ranked, error] {
	filter := among.overlapping(from, to)
	filter["state"], filter["people"] = bson.M{"$in": store.ListedStatuses}, bson.M{"$gt": 0}
	return t.ranked(ctx, filter, options.Find().SetHint(store.ByClicks).SetSort(mongodb.Keys("-people", "_id")).SetProjection(bson.M{"people": 1}))
}

// ClickedOnce yields, in no order, the links that [Totals.Ranking] leaves out for having one click and no copy.
// Their People is 0.
func (t *Totals) ClickedOnce(ctx context.Context, among Scope) iter.Seq2[Ranked, error] {
	filter := among.filter()
	filter["state"], filter["clicked"] = bson.M{"$in": store.ListedStatuses}, store.ClickedOnce
	return t.ranked(ctx, filter, options.Find().SetHint(store.ByAge).SetProjection(bson.M{"_id": 1}))
}

func (t *Totals) ranked(ctx context.Context, filter bson.M, opts *options.FindOptionsBuilder) iter.Seq2[Ranked, error] {
	return func(yield func(Ranked, error) bool) {
		stopped := errors.New("the reader has stopped")
		err := mongodb.Each(ctx, t.Collection, filter, func(next *Ranked) error {
			if !yield(*next, nil) {
				return stopped
			}
			return nil
		}, opts.SetBatchSize(500))
		if err != nil && !errors.Is(err, stopped) {
			yield(Ranked{}, err)
		}
	}
}
