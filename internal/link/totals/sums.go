package totals

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Sums is what the copied totals say of some links in a range of time.
type Sums struct {
	// People and Bots sum the links whose clicks all lie in the range.
	People int64 `bson:"people"`
	Bots   int64 `bson:"bots"`
	// ClickedLinks counts the links that a person first clicked in the range.
	ClickedLinks int64 `bson:"clickedLinks"`
	// Straddling counts the links whose clicks span an end of the range. The sums leave them out.
	Straddling int64 `bson:"straddling"`
}

// Sum adds up the set's links over [from, to), in whole minutes, from an index alone. The set is one of [Scope.Overlapping].
// A click moves a link in that index, so call it in a [mongodb.Snapshot] that has read something.
func (t *Totals) Sum(ctx context.Context, set Set, from, to time.Time) (Sums, error) {
	within := func(first, last string) bson.M {
		return bson.M{"$and": bson.A{bson.M{"$gte": bson.A{first, from}}, bson.M{"$lt": bson.A{last, to}}}}
	}
	sum := func(condition bson.M, then, otherwise any) bson.M {
		return bson.M{"$sum": bson.M{"$cond": bson.A{condition, then, otherwise}}}
	}
	inside := within("$earliest", "$latest")
	sums := bson.M{
		"_id":          nil,
		"people":       sum(inside, "$people", 0),
		"bots":         sum(inside, "$bots", 0),
		"straddling":   sum(inside, 0, 1),
		"clickedLinks": sum(within("$firstPerson", "$firstPerson"), 1, 0),
	}

	var total Sums
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for _, status := range store.ListedStatuses {
		for _, share := range shares {
			match := maps.Clone(set.filter)
			maps.Copy(match, share)
			match["state"] = status
			group.Go(func() error {
				var parts []Sums
				err := mongodb.Snapshot(ctx, t.Collection.Database(), func(ctx context.Context) error {
					cursor, err := t.Collection.Aggregate(ctx, bson.A{bson.M{"$match": match}, bson.M{"$group": sums}}, options.Aggregate().SetHint(set.index))
					if err != nil {
						return err
					}
					return cursor.All(ctx, &parts)
				})
				mu.Lock()
				defer mu.Unlock()
				for _, part := range parts {
					total = Sums{total.People + part.People, total.Bots + part.Bots, total.ClickedLinks + part.ClickedLinks, total.Straddling + part.Straddling}
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return Sums{}, fmt.Errorf("sum the clicks of links: %w", err)
	}
	return total, nil
}

// shares divides the links of one status into unbroken runs of the index, which MongoDB reads
// fastest, and at the same time. In a large tag most links have one click or two.
var shares = []bson.M{
	{"people": 1, "_id": bson.M{"$lt": link.Key("", "V")}}, // The middle of base62.
	{"people": 1, "_id": bson.M{"$gte": link.Key("", "V")}},
	{"people": 2},
	{"people": bson.M{"$gt": 2}},
	{"people": 0},
}

// Straddling returns up to limit of the links that [Sums.Straddling] counts.
func (t *Totals) Straddling(ctx context.Context, set Set, from, to time.Time, limit int) ([]link.ID, error) {
	ids, err := t.FindIDs(ctx, bson.M{"$and": bson.A{set.filter, bson.M{"earliest": bson.M{"$lt": from}}}}, set.index, limit)
	if err != nil || len(ids) >= limit {
		return ids, err
	}
	// As one query with $or, this would fetch every link in the set.
	late := bson.M{"earliest": bson.M{"$gte": from}, "latest": bson.M{"$gte": to}}
	more, err := t.FindIDs(ctx, bson.M{"$and": bson.A{set.filter, late}}, set.index, limit-len(ids))
	return append(ids, more...), err
}
