package link

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/access"
	"hopline/internal/database"
)

// The methods in this file serve the statistics, which authorise for themselves.

// Clicks is a link's totals. The link holds a trailing copy, to be sorted and summed by.
type Clicks struct {
	People int64 `bson:"people"`
	Bots   int64 `bson:"bots"`
	// FirstPerson is zero while only bots have clicked. Earliest and Latest span every click.
	FirstPerson time.Time `bson:"firstPerson,omitempty"`
	Earliest    time.Time `bson:"earliest"`
	Latest      time.Time `bson:"latest"`
	// Round orders the copies of one link's totals.
	Round int64 `bson:"round"`
}

// CopyClicks stores each link's totals, unless it holds a newer copy or has been deleted.
// That is no change to the link: its revision stays, and no cache drops it.
func (s *Store) CopyClicks(ctx context.Context, totals map[ID]Clicks) error {
	if len(totals) == 0 {
		return nil
	}
	type copied struct {
		Clicks  Clicks `bson:",inline"`
		Clicked bool   `bson:"clicked"`
	}
	writes := make([]mongo.WriteModel, 0, len(totals))
	for id, clicks := range totals {
		writes = append(writes, mongo.NewUpdateOneModel().SetHint(byID).
			SetFilter(bson.M{"_id": id, "state": exists, "round": bson.M{"$not": bson.M{"$gt": clicks.Round}}}).
			SetUpdate(bson.M{"$set": copied{clicks, clicks.People > 0}}))
	}
	if _, err := s.links.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false)); err != nil {
		return fmt.Errorf("copy click totals to links: %w", err)
	}
	return nil
}

// Tagged returns up to limit of the workspace's links that carry the tag, clicked or not.
func (s *Store) Tagged(ctx context.Context, workspace access.WorkspaceID, tag string, limit int) ([]ID, error) {
	return s.findIDs(ctx, bson.M{"workspace": workspace, "facets": tagFacet(normalTag(tag))}, byAge, limit)
}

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

// TagClicks sums the links that carry the tag over [from, to), from an index alone.
func (s *Store) TagClicks(ctx context.Context, workspace access.WorkspaceID, tag string, from, to time.Time) (TagClicks, error) {
	within := func(first, last string) bson.M {
		return bson.M{"$and": bson.A{bson.M{"$gte": bson.A{first, from}}, bson.M{"$lt": bson.A{last, to}}}}
	}
	sum := func(condition bson.M, then, otherwise any) bson.M {
		return bson.M{"$sum": bson.M{"$cond": bson.A{condition, then, otherwise}}}
	}
	inside := within("$earliest", "$latest")
	cursor, err := s.links.Aggregate(ctx, bson.A{
		bson.M{"$match": overlapping(workspace, tag, from, to)},
		bson.M{"$group": bson.M{
			"_id":          nil,
			"people":       sum(inside, "$people", 0),
			"bots":         sum(inside, "$bots", 0),
			"straddling":   sum(inside, 0, 1),
			"clickedLinks": sum(within("$firstPerson", "$firstPerson"), 1, 0),
		}},
	}, options.Aggregate().SetHint(byClicks))
	var sums []TagClicks
	if err == nil {
		err = cursor.All(ctx, &sums)
	}
	if err != nil {
		return TagClicks{}, fmt.Errorf("sum the clicks of a tag: %w", err)
	}
	if len(sums) == 0 {
		return TagClicks{}, nil
	}
	return sums[0], nil
}

// TaggedStraddling returns up to limit of the links that [TagClicks.Straddling] counts.
func (s *Store) TaggedStraddling(ctx context.Context, workspace access.WorkspaceID, tag string, from, to time.Time, limit int) ([]ID, error) {
	early := overlapping(workspace, tag, from, to)
	early["earliest"] = bson.M{"$lt": from}
	ids, err := s.findIDs(ctx, early, byClicks, limit)
	if err != nil || len(ids) >= limit {
		return ids, err
	}
	// As one query with $or, this would fetch every link under the tag.
	late := overlapping(workspace, tag, from, to)
	late["earliest"], late["latest"] = bson.M{"$gte": from, "$lt": to}, bson.M{"$gte": to}
	more, err := s.findIDs(ctx, late, byClicks, limit-len(ids))
	return append(ids, more...), err
}

func overlapping(workspace access.WorkspaceID, tag string, from, to time.Time) bson.M {
	return bson.M{
		"workspace": workspace, "facets": tagFacet(normalTag(tag)), "people": bson.M{"$gte": 0},
		"earliest": bson.M{"$lt": to}, "latest": bson.M{"$gte": from},
	}
}

// Tombstone is a deleted link.
type Tombstone struct {
	ID        ID                 `bson:"_id"`
	Workspace access.WorkspaceID `bson:"workspace"`
}

// AwaitingErasure returns up to limit deleted links that [Store.MarkErased] has not been told of.
func (s *Store) AwaitingErasure(ctx context.Context, limit int) ([]Tombstone, error) {
	return database.FindAll[Tombstone](ctx, s.links, bson.M{"erase": true}, options.Find().SetHint(byErasure).SetLimit(int64(limit)))
}

// MarkErased records that the clicks of these deleted links are gone.
func (s *Store) MarkErased(ctx context.Context, ids []ID) error {
	if len(ids) == 0 {
		return nil
	}
	if _, err := s.links.UpdateMany(ctx, bson.M{"_id": bson.M{"$in": ids}}, bson.M{"$unset": bson.M{"erase": ""}}); err != nil {
		return fmt.Errorf("mark clicks as erased: %w", err)
	}
	return nil
}
