package importer

import (
	"cmp"
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/integration/sheet"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// recordGuessedEncodings is a migration that keeps the results of finished imports readable. Release c525d30 read
// a file that was not UTF-8 as Windows-1252. A running import gets no encoding, so that it fails and asks for one.
func recordGuessedEncodings(ctx context.Context, db *mongo.Database) error {
	imports := db.Collection(importsName)
	finished, err := mongodb.FindAll[*storedImport](ctx, imports,
		bson.M{"status": bson.M{"$in": idle}, "plan": bson.M{"$exists": true}, "plan.encoding": bson.M{"$exists": false}},
		options.Find().SetProjection(mongodb.Keys("size")))
	for _, s := range finished {
		f := &file{ctx: ctx, chunks: db.Collection(chunksName), owner: s, size: s.Size}
		if len(sheet.NonUTF8Cells(f)) > 0 {
			_, f.failure = imports.UpdateByID(ctx, s.ID, bson.M{"$set": bson.M{"plan.encoding": "windows-1252"}})
		}
		if !errors.Is(f.failure, mongo.ErrNoDocuments) {
			err = cmp.Or(err, f.failure)
		}
	}
	return err
}

// recordKinds is a migration for the imports from when every file held links.
func recordKinds(ctx context.Context, db *mongo.Database) error {
	_, err := db.Collection(importsName).UpdateMany(ctx, bson.M{"kind": nil}, bson.M{"$set": bson.M{"kind": Links}})
	return fault.Wrap(err, "record the kind of earlier imports")
}
