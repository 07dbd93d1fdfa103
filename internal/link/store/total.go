package store

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/platform/mongodb"
)

// TotalClicks is the last stage of an update that changes a link's copy of its totals. It sets [Document.Total] to
// the clicks by people plus the imported total. A link with no clicks, or with only [ClickedOnce], has no such field,
// which keeps it out of the indexes [ByTotal] and [ByWordTotal].
var TotalClicks = bson.M{"$set": bson.M{"total": totalWith(bson.M{"$max": bson.A{
	0, bson.M{"$subtract": bson.A{"$importedClicks", bson.M{"$ifNull": bson.A{"$explainedClicks", 0}}}},
}})}}

func totalWith(imported any) bson.M {
	people := bson.M{"$max": bson.A{0, "$people", bson.M{"$toInt": "$clicked"}}}
	return bson.M{"$cond": bson.A{
		bson.M{"$gt": bson.A{bson.M{"$max": bson.A{imported, "$people"}}, 0}}, bson.M{"$add": bson.A{imported, people}}, "$$REMOVE",
	}}
}

// unexplainedClicks returns the part of the imported total that is in no statistic.
func (d *Document) unexplainedClicks() int64 { return max(d.ImportedClicks-d.ExplainedClicks, 0) }

// addTotals is the migration step that gives the links their [Document.Total], and drops the index that this replaces.
func addTotals(ctx context.Context, db *mongo.Database) error {
	const indexNotFound = 27
	if err := db.Collection(LinksName).Indexes().DropOne(ctx, "wordClicks"); err != nil && !mongodb.HasCode(err, indexNotFound) {
		return err
	}
	some := bson.M{"$gt": 0}
	_, err := db.Collection(LinksName).UpdateMany(ctx,
		bson.M{"state": Exists, "total": nil, "$or": bson.A{bson.M{"people": some}, bson.M{"importedClicks": some}}}, bson.A{TotalClicks})
	return err
}
