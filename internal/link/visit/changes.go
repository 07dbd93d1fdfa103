package visit

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Change is the latest change to a link. Its creation is not one.
type Change struct {
	ID link.ID
	// Keys are those of all its codes.
	Keys     []link.ID
	Revision int64
	// At is the database's time when the write began. It may show a little later,
	// so a poller must look back.
	At time.Time
}

// ChangePage is one page of changes, oldest first.
type ChangePage struct {
	Changes []Change
	More    bool
	// Now is the database's time before the page was read.
	Now time.Time
}

// Changes returns up to limit links, tombstones too, that last changed at or after since.
// For the first page after is empty; for the next, pass the last change's At and ID.
func (v *Visits) Changes(ctx context.Context, since time.Time, after link.ID, limit int) (ChangePage, error) {
	now, err := v.DatabaseTime(ctx)
	if err != nil {
		return ChangePage{}, err
	}
	changed, err := mongodb.FindAll[struct {
		Link store.Document `bson:",inline"`
		At   time.Time      `bson:"changedAt"`
	}](ctx, v.Collection,
		bson.M{"changedAt": bson.M{"$gte": since}, "$nor": bson.A{bson.M{"changedAt": since, "_id": bson.M{"$lte": after}}}},
		options.Find().SetHint(store.ByChange).SetSort(mongodb.Keys("changedAt", "_id")).SetLimit(int64(limit)+1).
			SetProjection(mongodb.Keys("codes", "revision", "changedAt")))
	if err != nil {
		return ChangePage{}, err
	}
	page := ChangePage{Now: now, More: len(changed) > limit}
	for _, c := range changed[:min(limit, len(changed))] {
		page.Changes = append(page.Changes, Change{ID: c.Link.ID, Keys: c.Link.Keys(), Revision: c.Link.Revision, At: c.At})
	}
	return page, nil
}

// DatabaseTime returns the time by the database's clock, which is the one that dates changes.
func (v *Visits) DatabaseTime(ctx context.Context) (time.Time, error) {
	var hello struct {
		LocalTime time.Time `bson:"localTime"`
	}
	if err := v.Collection.Database().RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil {
		return time.Time{}, fmt.Errorf("read the database's clock: %w", err)
	}
	return hello.LocalTime, nil
}
