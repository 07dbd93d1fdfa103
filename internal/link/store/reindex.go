package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// reindexing selects the document that exists for as long as some links lack words.
var reindexing = bson.M{"_id": "words"}

// askForReindex is the migration step for a change to [indexWords], or to which codes have spellings.
func askForReindex(ctx context.Context, db *mongo.Database) error {
	some, err := mongodb.FindOne[bson.Raw](ctx, db.Collection(LinksName), bson.M{}, nil)
	if some != nil {
		_, err = db.Collection(rechecksName).ReplaceOne(ctx, reindexing, bson.M{"after": ""}, options.Replace().SetUpsert(true))
	}
	return err
}

// Reindex gives the links that an earlier release stored the words and spellings by which this one finds them.
// It carries on where it was stopped, and returns at once if there is nothing to do.
func (s *Store) Reindex(ctx context.Context) error {
	db := s.Collection.Database()
	progress := db.Collection(rechecksName)
	if asked, err := mongodb.FindOne[bson.Raw](ctx, progress, reindexing, nil); asked == nil {
		return err
	}
	return mongodb.WithLease(ctx, db, "reindex", func(ctx context.Context) error {
		for {
			at, err := mongodb.FindOne[*struct{ After link.ID }](ctx, progress, reindexing, nil)
			if at == nil {
				return err
			}
			last, err := s.reindexPage(ctx, at.After)
			if err == nil && last == "" {
				_, err = progress.DeleteOne(ctx, reindexing)
			} else if err == nil {
				_, err = progress.UpdateOne(ctx, reindexing, bson.M{"$max": bson.M{"after": last}})
			}
			if err = cmp.Or(err, mongodb.Pause(ctx, SweepPause)); err != nil {
				return fmt.Errorf("index the words of links: %w", err)
			}
		}
	})
}

// reindexPage only adds words, so that links which share a [wordSet] go on sharing it. It returns the last id that it read.
func (s *Store) reindexPage(ctx context.Context, after link.ID) (last link.ID, err error) {
	var writes []mongo.WriteModel
	var docs []*Document
	page := options.Find().SetHint(ByID).SetSort(mongodb.Keys("_id")).SetLimit(SweepPage).
		SetProjection(mongodb.Keys("link", "oddCodes", "codes", "url", "title", "tags", "campaign.plan.utm", "words", "sharedWords", "state", "deleted", "revision"))
	err = EachDocument(ctx, s.Collection, bson.M{"_id": bson.M{"$gt": after}}, page, func(d *Document) error {
		docs = append(docs, d)
		if last = d.ID; d.Deleted || d.Status == "" {
			return nil
		}
		missing := slices.DeleteFunc(indexWords(d.AllCodes(), &d.Settings), func(word string) bool {
			return slices.Contains(d.Words, word) || slices.Contains(d.SharedWords, word)
		})
		if len(missing) > 0 { // A link that is edited meanwhile gets its words from the edit.
			writes = append(writes, mongo.NewUpdateOneModel().SetFilter(bson.M{"_id": d.ID, "revision": d.Revision}).
				SetUpdate(bson.M{"$addToSet": bson.M{"words": bson.M{"$each": missing}}}))
		}
		return nil
	})
	if err == nil && len(writes) > 0 {
		_, err = s.Collection.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false))
	}
	if err == nil {
		err = s.AddSpellings(ctx, docs)
	}
	return last, err
}
