package screening

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
	"hopline/internal/link/store"
)

// The methods in this file read the links of every workspace, by index, and leave out deleted ones and the conditions of rules.

// ScreenedAfter returns the links that were created, or given another destination, after the stamp, oldest first.
// Pass the last one's ScreenedAt to go on. A page has about limit links, and fewer only if it is the last.
// A stamp is made by a server's clock just before its write, so a reader must stay behind or look back.
func (s *Screening) ScreenedAfter(ctx context.Context, after link.Stamp, limit int) ([]*link.Link, error) {
	links, err := s.ReadInOrder(ctx, bson.M{"screenedAt": bson.M{"$gt": after}}, store.ByScreening, "screenedAt", limit)
	if err != nil || len(links) == 0 || len(links) < limit {
		return links, err
	}
	// Two servers can make the same stamp, and a page must not end between their links.
	last := links[len(links)-1].ScreenedAt
	tied, err := s.ReadInOrder(ctx, bson.M{"screenedAt": last}, store.ByScreening, "screenedAt", store.SweepPage)
	return append(slices.DeleteFunc(links, func(l *link.Link) bool { return l.ScreenedAt == last }), tied...), err
}

// ByID returns up to limit links in the order of their ids. For the first page after is empty.
func (s *Screening) ByID(ctx context.Context, after link.ID, limit int) ([]*link.Link, error) {
	return s.ReadInOrder(ctx, bson.M{"_id": bson.M{"$gt": after}, "state": store.Exists}, store.ByID, "_id", limit)
}

// CountScreenedAfter counts the links that [Screening.ScreenedAfter] has still to give after the stamp, up to [link.MaxCount].
func (s *Screening) CountScreenedAfter(ctx context.Context, after link.Stamp) (int, error) {
	ids, err := s.FindIDs(ctx, bson.M{"screenedAt": bson.M{"$gt": after}}, store.ByScreening, link.MaxCount)
	return len(ids), err
}
