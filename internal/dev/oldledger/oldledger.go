// Package oldledger puts stored clicks back into the form that the first release left them in, so that
// tests and benchmarks can migrate as many as they like. The release's own data is in server/testdata.
package oldledger

import (
	"context"
	"encoding/binary"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/platform/mongodb"
)

// document has the packed clicks of a head, a chunk or a batch, or the breakdowns of a summary.
type document struct {
	ID         any          `bson:"_id"`
	Tail       [][]byte     `bson:"tail"`
	Clicks     click.Packed `bson:",inline"`
	Breakdowns []byte       `bson:"breakdowns"`
}

// Rewind converts a ledger that has no blocks, and no batch that is partly folded. Nothing may be running.
func Rewind(ctx context.Context, db *mongo.Database) error {
	const first = 1
	_, err := db.Collection("schemas").UpdateMany(ctx, bson.M{"_id": bson.M{"$in": bson.A{"click", "ledger"}}}, bson.M{"$set": bson.M{"version": first}})
	return errors.Join(err,
		rewrite(ctx, db.Collection("click_chunks"), bson.M{}, func(d *document) (bson.M, error) {
			rows, _, err := repack(d.Clicks)
			return bson.M{"$set": bson.M{"clicks": rows}}, err
		}),
		rewrite(ctx, db.Collection("click_heads"), bson.M{}, func(d *document) (update bson.M, err error) {
			update = bson.M{"$unset": bson.M{"formerFirst": "", "nothingToMerge": "", "marks": "", "created": ""}}
			for i := 0; i < len(d.Tail) && err == nil; i++ {
				d.Tail[i], _, err = repack(click.Packed{Rows: d.Tail[i]})
				update["$set"] = bson.M{"tail": d.Tail}
			}
			return update, err
		}),
		rewrite(ctx, db.Collection("click_batches"), bson.M{"pendingSince": bson.M{"$exists": true}}, func(d *document) (bson.M, error) {
			rows, count, err := repack(d.Clicks)
			return bson.M{
				"$set":   bson.M{"clicks": rows, "count": count},
				"$unset": bson.M{"columns": "", "quiet": "", "busy": "", "busyWorkspaces": "", "clickBytes": ""},
			}, err
		}),
		rewrite(ctx, db.Collection("click_summaries"), bson.M{}, func(d *document) (bson.M, error) {
			return bson.M{"$set": bson.M{"breakdowns": firstDimensions(d.Breakdowns)}, "$unset": bson.M{"complete": ""}}, nil
		}),
		joinRounds(ctx, db.Collection("click_fold")),
	)
}

// repack returns the clicks as rows of version 1, which have no marks and only the first eight dimensions.
func repack(packed click.Packed) (rows []byte, count int, err error) {
	var clicks click.List
	if err := clicks.Unpack(packed, click.Whole); err != nil {
		return nil, 0, err
	}
	var packer click.Packer
	for c := range clicks.All {
		c.Marks = ""
		clear(c.Traits[click.Site:])
		packer.Add(c)
	}
	return append([]byte{1}, packer.Take()[1:]...), len(clicks.Rows), nil
}

// firstDimensions cuts a summary's breakdowns, which are in the order of their dimensions, after the first eight.
func firstDimensions(breakdowns []byte) []byte {
	end := 0
	for end < len(breakdowns) && click.Dimension(breakdowns[end]) < click.Site {
		_, clicksSize := binary.Uvarint(breakdowns[end+1:])
		length, lengthSize := binary.Uvarint(breakdowns[end+1+clicksSize:])
		end += 1 + clicksSize + lengthSize + int(length)
	}
	return breakdowns[:end]
}

func rewrite(ctx context.Context, in *mongo.Collection, filter bson.M, updateOf func(*document) (bson.M, error)) error {
	var writes []mongo.WriteModel
	flush := func() (err error) {
		if len(writes) > 0 {
			_, err = in.BulkWrite(ctx, writes)
		}
		writes = nil
		return err
	}
	err := mongodb.Each(ctx, in, filter, func(d *document) error {
		update, err := updateOf(d)
		if writes = append(writes, mongo.NewUpdateManyModel().SetFilter(bson.M{"_id": d.ID}).SetUpdate(update)); err == nil && len(writes) == 1000 {
			return flush()
		}
		return err
	}, options.Find().SetHint(mongodb.Keys("_id")))
	return errors.Join(err, flush())
}

func joinRounds(ctx context.Context, state *mongo.Collection) error {
	ofPartitions := bson.M{"_id": bson.M{"$gte": 0}}
	latest, err := mongodb.FindOne[struct{ Number int64 }](ctx, state, ofPartitions, nil, options.FindOne().SetSort(mongodb.Keys("-number")))
	if latest.Number == 0 {
		return err
	}
	if _, err := state.InsertOne(ctx, bson.M{"_id": "round", "number": latest.Number, "done": true}); err != nil {
		return err
	}
	_, err = state.DeleteMany(ctx, ofPartitions)
	return err
}
