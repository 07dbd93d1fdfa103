package totals

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Scope is the links of a workspace that carry a tag or, if that is empty, all that are not deleted.
type Scope struct {
	Workspace auth.WorkspaceID
	Tag       string
}

func (s Scope) filter() bson.M {
	if s.Tag == "" {
		return bson.M{"workspace": s.Workspace, "facets": store.EveryLink}
	}
	return s.withFacet(store.TagFacet)
}

func (s Scope) withFacet(facetOf func(tag string) string) bson.M {
	return bson.M{"workspace": s.Workspace, "facets": facetOf(link.NormalTag(s.Tag))}
}

// overlapping matches the links whose copies say that they may have a click in [from, to).
func (s Scope) overlapping(from, to time.Time) bson.M {
	filter := s.filter()
	filter["people"], filter["earliest"], filter["latest"] = bson.M{"$gte": 0}, bson.M{"$lt": to}, bson.M{"$gte": from}
	return filter
}

// Set is some links that one index lists.
type Set struct {
	filter bson.M
	index  string
}

// Gained is the links that carry the tag, and were not made with it.
func (s Scope) Gained() Set { return Set{s.withFacet(store.GainedTagFacet), store.ByAge} }

// Lost is the links that were made with the tag, no longer carry it, and are not deleted.
func (s Scope) Lost() Set { return Set{s.withFacet(store.LostTagFacet), store.ByAge} }

// Deleted is the whole workspace's links that are in the trash, or whose clicks have still to be erased.
func (s Scope) Deleted() []Set {
	return []Set{{store.TrashFilter(s.Workspace), store.ByDeletion}, {bson.M{"erase": true, "workspace": s.Workspace}, store.ByErasure}}
}

// Overlapping is the links whose copies say that they have a click at or after from, and one before to.
func (s Scope) Overlapping(from, to time.Time) Set {
	return Set{s.overlapping(from, to), store.ByClicks}
}

// Among is those of the links that are in the scope.
func (s Scope) Among(ids []link.ID) Set { return Set{filter: s.filter()}.Among(ids) }

// Among is those of the links that are in the set.
func (s Set) Among(ids []link.ID) Set {
	return Set{bson.M{"$and": bson.A{bson.M{"_id": bson.M{"$in": append([]link.ID{}, ids...)}}, s.filter}}, store.ByID}
}

// EachIn calls visit with up to limit links of the set, or with all of them if limit is 0, until visit fails.
func (t *Totals) EachIn(ctx context.Context, set Set, limit int64, visit func(link.ID) error) error {
	return mongodb.Each(ctx, t.Collection, set.filter, func(found *Ranked) error { return visit(found.ID) },
		options.Find().SetHint(set.index).SetProjection(bson.M{"_id": 1}).SetLimit(limit).SetBatchSize(50_000))
}

// AnyIn reports whether the set has a link.
func (t *Totals) AnyIn(ctx context.Context, set Set) (bool, error) {
	ids, err := t.FindIDs(ctx, set.filter, set.index, 1)
	return len(ids) > 0, err
}
