// Package totals keeps a copy of each link's click totals on the link, and answers the questions that the
// ledger and the statistics ask about many links. It authorises nothing: the statistics do that.
package totals

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Totals is the store as the record of clicks and the statistics use it.
type Totals struct{ *store.Store }

// New returns the totals of a store.
func New(links *store.Store) *Totals { return &Totals{Store: links} }

// Clicks is a link's totals. The link holds a slightly older copy, by which links are sorted and summed.
type Clicks struct {
	People int64 `bson:"people"`
	Bots   int64 `bson:"bots"`
	// FirstPerson is zero while only bots have clicked. Earliest and Latest span every click.
	// The copy keeps them to the minute, as ranges are.
	FirstPerson time.Time `bson:"firstPerson,omitempty"`
	Earliest    time.Time `bson:"earliest"`
	Latest      time.Time `bson:"latest"`
	// Round orders the copies of one link's totals.
	Round int64 `bson:"round"`
}

// CopyClicks stores each link's totals, unless it holds a newer copy or has been erased.
// That is no change to the link: its revision stays, and no cache drops it.
func (t *Totals) CopyClicks(ctx context.Context, totals map[link.ID]Clicks) error {
	if len(totals) == 0 {
		return nil
	}
	// An update costs MongoDB more to plan than to apply, and after a mailing most links have the
	// same totals, so each set of those shares one.
	alike := map[Clicks][]link.ID{}
	for id, c := range totals {
		c.FirstPerson, c.Earliest, c.Latest = c.FirstPerson.Truncate(time.Minute), c.Earliest.Truncate(time.Minute), c.Latest.Truncate(time.Minute)
		alike[c] = append(alike[c], id)
	}
	type copied struct {
		Clicks  Clicks `bson:",inline"`
		Clicked bool   `bson:"clicked"`
	}
	writes := make([]mongo.WriteModel, 0, len(alike))
	for clicks, ids := range alike {
		writes = append(writes, mongo.NewUpdateManyModel().SetHint(store.ByID).
			SetFilter(bson.M{"_id": bson.M{"$in": ids}, "state": store.Exists, "round": bson.M{"$not": bson.M{"$gt": clicks.Round}}}).
			SetUpdate(bson.A{bson.M{"$set": copied{clicks, clicks.People > 0}}, store.TotalClicks}))
	}
	if _, err := t.Collection.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false)); err != nil {
		return fmt.Errorf("copy click totals to links: %w", err)
	}
	return nil
}

// NoteOneClick records that a person has clicked each link once, unless it is known to have been clicked.
func (t *Totals) NoteOneClick(ctx context.Context, ids []link.ID) error {
	if len(ids) == 0 {
		return nil
	}
	// Only a link with an imported total needs the pipeline, which takes MongoDB an eighth longer.
	unclicked := bson.M{"_id": bson.M{"$in": ids}, "state": store.Exists, "clicked": false, "importedClicks": nil}
	note, byID := bson.M{"$set": bson.M{"clicked": store.ClickedOnce}}, options.UpdateMany().SetHint(store.ByID)
	plain, err := t.Collection.UpdateMany(ctx, unclicked, note, byID)
	if err == nil && plain.MatchedCount < int64(len(ids)) {
		delete(unclicked, "importedClicks")
		_, err = t.Collection.UpdateMany(ctx, unclicked, bson.A{note, store.TotalClicks}, byID)
	}
	return fault.Wrap(err, "note that links were clicked")
}

// Origin is what never changes about a link.
type Origin struct {
	ID      link.ID
	Created link.Stamp
	// Tags are those of [store.Document.MadeWith].
	Tags []string
}

// EachOrigin calls visit for each of the links that exists.
func (t *Totals) EachOrigin(ctx context.Context, ids []link.ID, visit func(Origin)) error {
	// A whole [store.Document] takes ten times the memory, and a mailing has a million.
	type fields struct {
		ID        link.ID    `bson:"_id"`
		CreatedAt link.Stamp `bson:"createdAt"`
		Tags      []string   `bson:"tags"`
		FirstTags *[]string  `bson:"firstTags"`
	}
	for some := range slices.Chunk(ids, 5000) {
		err := mongodb.Each(ctx, t.Collection, bson.M{"_id": bson.M{"$in": some}}, func(found *fields) error {
			visit(Origin{found.ID, found.CreatedAt, *cmp.Or(found.FirstTags, &found.Tags)})
			return nil
		}, options.Find().SetProjection(mongodb.Keys("createdAt", "tags", "firstTags")).SetBatchSize(int32(len(some)+1)))
		if err != nil {
			return err
		}
	}
	return nil
}

// Tombstone is an erased link.
type Tombstone struct {
	ID        link.ID          `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
}

// AwaitingErasure returns up to limit erased links that [Totals.MarkErased] has not been told of.
// It leaves out those whose clicks are still following a move.
func (t *Totals) AwaitingErasure(ctx context.Context, limit int) ([]Tombstone, error) {
	return mongodb.FindAll[Tombstone](ctx, t.Collection, bson.M{"erase": true, "movedFrom": nil},
		options.Find().SetHint(store.ByErasure).SetProjection(mongodb.Keys("workspace")).SetLimit(int64(limit)))
}

// MarkErased records that the clicks of these erased links are gone.
func (t *Totals) MarkErased(ctx context.Context, ids []link.ID) error {
	if len(ids) == 0 {
		return nil
	}
	if _, err := t.Collection.UpdateMany(ctx, bson.M{"_id": bson.M{"$in": ids}}, bson.M{"$unset": bson.M{"erase": ""}}); err != nil {
		return fmt.Errorf("mark clicks as erased: %w", err)
	}
	return nil
}
