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

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// TagClicks is what the copied totals say of a tag in a range of time.
type TagClicks struct {
	// People and Bots sum the links whose clicks all lie in the range.
	People int64 `bson:"people"`
	Bots   int64 `bson:"bots"`
	// ClickedLinks counts the links that a person first clicked in the range.
	ClickedLinks int64 `bson:"clickedLinks"`
	// Straddling counts the links whose clicks span an end of the range. The sums leave them out.
	Straddling int64 `bson:"straddling"`
}

// TagClicks sums the links that carry the tag over [from, to), in whole minutes, from an index alone.
// A click moves a link in that index, so call it in a [mongodb.Snapshot] that has read something.
func (t *Totals) TagClicks(ctx context.Context, workspace auth.WorkspaceID, tag string, from, to time.Time) (TagClicks, error) {
	within := func(first, last string) bson.M {
		return bson.M{"$and": bson.A{bson.M{"$gte": bson.A{first, from}}, bson.M{"$lt": bson.A{last, to}}}}
	}
	sum := func(condition bson.M, then, otherwise any) bson.M {
		return bson.M{"$sum": bson.M{"$cond": bson.A{condition, then, otherwise}}}
	}
	inside := within("$earliest", "$latest")
	return t.sumTag(ctx, overlapping(workspace, tag, from, to), func(bool) bson.M {
		return bson.M{
			"people":       sum(inside, "$people", 0),
			"bots":         sum(inside, "$bots", 0),
			"straddling":   sum(inside, 0, 1),
			"clickedLinks": sum(within("$firstPerson", "$firstPerson"), 1, 0),
		}
	})
}

// AllTagClicks is [Totals.TagClicks] over all time. Comparing no times, it takes half as long.
func (t *Totals) AllTagClicks(ctx context.Context, workspace auth.WorkspaceID, tag string) (TagClicks, error) {
	return t.sumTag(ctx, bson.M{"workspace": workspace, "facets": store.TagFacet(link.NormalTag(tag))}, func(clicked bool) bson.M {
		sums := bson.M{"people": bson.M{"$sum": "$people"}, "bots": bson.M{"$sum": "$bots"}}
		if clicked {
			sums["clickedLinks"] = bson.M{"$sum": 1}
		}
		return sums
	})
}

// tagShares divides the links of one status into unbroken runs of the index, which MongoDB reads
// fastest, and at the same time. In a large tag most links have one click or two.
var tagShares = []bson.M{
	{"people": 1, "_id": bson.M{"$lt": link.Key("", "V")}}, // The middle of base62.
	{"people": 1, "_id": bson.M{"$gte": link.Key("", "V")}},
	{"people": 2},
	{"people": bson.M{"$gt": 2}},
	{"people": 0},
}

// sumTag adds up, over the matching links, the sums that are asked of those that a person has or has not clicked.
func (t *Totals) sumTag(ctx context.Context, match bson.M, sumsOf func(clicked bool) bson.M) (TagClicks, error) {
	var total TagClicks
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for _, status := range store.ListedStatuses {
		for _, share := range tagShares {
			match, sums := maps.Clone(match), sumsOf(share["people"] != 0)
			maps.Copy(match, share)
			match["state"], sums["_id"] = status, nil
			group.Go(func() error {
				var parts []TagClicks
				err := mongodb.Snapshot(ctx, t.Collection.Database(), func(ctx context.Context) error {
					cursor, err := t.Collection.Aggregate(ctx, bson.A{bson.M{"$match": match}, bson.M{"$group": sums}}, options.Aggregate().SetHint(store.ByClicks))
					if err != nil {
						return err
					}
					return cursor.All(ctx, &parts)
				})
				mu.Lock()
				defer mu.Unlock()
				for _, part := range parts {
					total = TagClicks{total.People + part.People, total.Bots + part.Bots, total.ClickedLinks + part.ClickedLinks, total.Straddling + part.Straddling}
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return TagClicks{}, fmt.Errorf("sum the clicks of a tag: %w", err)
	}
	return total, nil
}

// TaggedStraddling returns up to limit of the links that [TagClicks.Straddling] counts.
func (t *Totals) TaggedStraddling(ctx context.Context, workspace auth.WorkspaceID, tag string, from, to time.Time, limit int) ([]link.ID, error) {
	early := overlapping(workspace, tag, from, to)
	early["earliest"] = bson.M{"$lt": from}
	ids, err := t.FindIDs(ctx, early, store.ByClicks, limit)
	if err != nil || len(ids) >= limit {
		return ids, err
	}
	// As one query with $or, this would fetch every link under the tag.
	late := overlapping(workspace, tag, from, to)
	late["earliest"], late["latest"] = bson.M{"$gte": from, "$lt": to}, bson.M{"$gte": to}
	more, err := t.FindIDs(ctx, late, store.ByClicks, limit-len(ids))
	return append(ids, more...), err
}

func overlapping(workspace auth.WorkspaceID, tag string, from, to time.Time) bson.M {
	return bson.M{
		"workspace": workspace, "facets": store.TagFacet(link.NormalTag(tag)), "people": bson.M{"$gte": 0},
		"earliest": bson.M{"$lt": to}, "latest": bson.M{"$gte": from},
	}
}
