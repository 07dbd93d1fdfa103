package ledger

import (
	"bytes"
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/visitor"
)

// The first release's summaries lack the [click.Derived] dimensions. [Ledger.Merge] counts those from the
// single clicks, a day at a time, and until then a query that wants them does.

// askForCompletion is the migration step that starts this.
func askForCompletion(ctx context.Context, db *mongo.Database) error {
	_, err := db.Collection("click_heads").UpdateMany(ctx, bson.M{"summarised": positive},
		bson.M{"$set": bson.M{"incompleteFrom": int64(1)}, "$unset": bson.M{"nothingToMerge": ""}})
	return fault.Wrap(err, "mark the streams whose summaries lack dimensions")
}

// completeNextDay completes the summaries of one day of the stream, or records that none is left.
func (l *Ledger) completeNextDay(ctx context.Context, head *Head) error {
	filter := head.Stream.days()
	filter["start"], filter["complete"] = bson.M{"$gte": max(head.IncompleteFrom, head.ExpiredBefore)}, nil
	day, err := mongodb.FindOne[*Period](ctx, l.summaries, filter, nil,
		options.FindOne().SetSort(mongodb.Keys("_id")).SetProjection(mongodb.Keys("stream", "start", "length")))
	progress := bson.M{"$unset": bson.M{"incompleteFrom": ""}}
	if day != nil {
		progress, err = bson.M{"$set": bson.M{"incompleteFrom": day.Start + Day}}, l.complete(ctx, *day)
	}
	if err == nil {
		_, err = l.heads.UpdateOne(ctx, bson.M{"_id": head.Stream, "incompleteFrom": head.IncompleteFrom}, progress)
	}
	return err
}

// complete leaves alone a summary that has other clicks than the recount, as it may while the fold adds to it.
func (l *Ledger) complete(ctx context.Context, day Period) error {
	check, err := l.recount(ctx, day.Stream, day)
	if err != nil {
		return err
	}
	var writes []mongo.WriteModel
	for period, stored := range check.stored {
		if counted := check.counted[period]; counted != nil && bytes.Equal(counted.Quarters, stored.Quarters) {
			writes = append(writes, mongo.NewUpdateOneModel().SetFilter(bson.M{"_id": stored.ID, "through": stored.Through}).
				SetUpdate(bson.M{"$set": bson.M{"breakdowns": counted.Breakdowns, "complete": true}}))
		}
	}
	if len(writes) > 0 {
		_, err = l.summaries.BulkWrite(ctx, writes, unordered)
	}
	return err
}

// AddBreakdowns adds the summary's breakdowns to counts. Where it is not complete, the sites follow exactly from
// its referrers. Scans are taken to have had no referrer, and a workspace's domains are unknown.
func (s *Summary) AddBreakdowns(counts *Counts) {
	if s.Complete {
		s.Breakdowns.AddTo(counts)
		return
	}
	own := NewCounts(click.EveryDimension)
	s.Breakdowns.AddTo(own)
	clear(own[click.Site])
	clear(own[click.Channel])
	clear(own[click.Domain])
	id, _ := s.Stream.Link()
	scans := min(own[click.Source][click.Scanned], own[click.Referrer][visitor.Direct])
	for referrer, clicks := range own[click.Referrer] {
		site := click.SiteOf(referrer)
		own[click.Site][site.Name] += clicks
		own[click.Channel][string(site.Channel)] += clicks
		own[click.Domain][click.DomainOf(id)] += clicks
	}
	own[click.Channel][string(visitor.NoChannel)] -= scans
	own[click.Channel][string(visitor.QR)] += scans
	for d := range click.Dimensions {
		for value, clicks := range own[d] {
			counts.add(d, value, clicks)
		}
	}
}
