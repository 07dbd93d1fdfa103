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

// The methods in this file read the links of every workspace, by index, and leave out deleted ones
// and the conditions of rules. They do not authorise: they serve moderation, the patrol and the warming of caches.

// busyClicks is how many clicks by people make a link busy. Links with fewer cost that index nothing.
const busyClicks = 10

// Fresh returns the links that were created, or given another destination, after the mark, oldest first.
// Pass the last one's [Link.Mark] to go on. A page has about limit links, and fewer only if it is the last.
// A mark is made by a server's clock just before its write, so a reader must stay behind or look back.
func (s *Store) Fresh(ctx context.Context, after Mark, limit int) ([]*Link, error) {
	links, err := s.walk(ctx, bson.M{"screenedAt": bson.M{"$gt": after}}, byScreening, "screenedAt", limit)
	if err != nil || len(links) == 0 || len(links) < limit {
		return links, err
	}
	// Two servers can make the same mark, and a page must not end between their links.
	last := links[len(links)-1].Mark
	tied, err := s.walk(ctx, bson.M{"screenedAt": last}, byScreening, "screenedAt", sweepPage)
	return append(slices.DeleteFunc(links, func(l *Link) bool { return l.Mark == last }), tied...), err
}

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

// All returns up to limit links in the order of their ids. For the first page after is empty.
func (s *Store) All(ctx context.Context, after ID, limit int) ([]*Link, error) {
	return s.walk(ctx, bson.M{"_id": bson.M{"$gt": after}, "state": exists}, byID, "_id", limit)
}

// CountFresh counts the links that [Store.Fresh] has still to give after the mark, up to [MaxCount].
func (s *Store) CountFresh(ctx context.Context, after Mark) (int, error) {
	ids, err := s.findIDs(ctx, bson.M{"screenedAt": bson.M{"$gt": after}}, byScreening, MaxCount)
	return len(ids), err
}

func (s *Store) walk(ctx context.Context, filter bson.M, index, order string, limit int) ([]*Link, error) {
	if limit <= 0 {
		return nil, nil // MongoDB would take zero for no limit.
	}
	filter["deleted"] = nil
	docs, err := mongodb.FindAll[*document](ctx, s.links, filter,
		options.Find().SetHint(index).SetSort(mongodb.Keys(order)).SetLimit(int64(limit)).SetProjection(withoutConditions))
	links := make([]*Link, len(docs))
	for i, d := range docs {
		links[i] = d.link(s.home)
	}
	return links, err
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
