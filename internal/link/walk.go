package link

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// The methods in this file read the links of every workspace, by index, and leave out deleted ones and the conditions of rules.

// Fresh returns the links that were created, or given another destination, after the mark, oldest first.
// Pass the last one's [Link.Mark] to go on. A page has about limit links, and fewer only if it is the last.
// A mark is made by a server's clock just before its write, so a reader must stay behind or look back.
func (s *Screening) Fresh(ctx context.Context, after Mark, limit int) ([]*Link, error) {
	links, err := s.walk(ctx, bson.M{"screenedAt": bson.M{"$gt": after}}, byScreening, "screenedAt", limit)
	if err != nil || len(links) == 0 || len(links) < limit {
		return links, err
	}
	// Two servers can make the same mark, and a page must not end between their links.
	last := links[len(links)-1].Mark
	tied, err := s.walk(ctx, bson.M{"screenedAt": last}, byScreening, "screenedAt", sweepPage)
	return append(slices.DeleteFunc(links, func(l *Link) bool { return l.Mark == last }), tied...), err
}

// All returns up to limit links in the order of their ids. For the first page after is empty.
func (s *Screening) All(ctx context.Context, after ID, limit int) ([]*Link, error) {
	return s.walk(ctx, bson.M{"_id": bson.M{"$gt": after}, "state": exists}, byID, "_id", limit)
}

// CountFresh counts the links that [Store.Fresh] has still to give after the mark, up to [MaxCount].
func (s *Screening) CountFresh(ctx context.Context, after Mark) (int, error) {
	ids, err := s.findIDs(ctx, bson.M{"screenedAt": bson.M{"$gt": after}}, byScreening, MaxCount)
	return len(ids), err
}
