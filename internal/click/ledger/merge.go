package ledger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// blockBytes ends a block early, so that one with long texts fits in a document. Rows store a text
	// once, and columns once for each column that has it, which may be all five of the UTM values.
	blockBytes = 2 << 20
	// Merging gives up the lease for mergePause after each mergeTurn, so that erasure need not wait for a long backlog.
	mergeTurn  = 3 * time.Second
	mergePause = 300 * time.Millisecond
)

// Merge packs summarised chunks into blocks, in every stream that has enough of them. It also marks an
// earlier release's clicks. Those that are too few for a block are marked whenever a query needs it.
func (l *Ledger) Merge(ctx context.Context) error {
	for pause := time.Duration(0); ; pause = mergePause {
		if due, err := l.dueToMerge(ctx, 1); len(due) == 0 {
			return err
		}
		if err := mongodb.Pause(ctx, pause); err != nil {
			return err
		}
		if err := mongodb.WithLease(ctx, l.db, maintenanceLease, l.mergeForOneTurn); err != nil {
			return err
		}
	}
}

var dueToMerge = bson.M{"summarised": positive, "nothingToMerge": nil}

// Unmerged counts the streams that [Ledger.Merge] has still to look at.
func (l *Ledger) Unmerged(ctx context.Context) (int64, error) {
	count, err := l.heads.CountDocuments(ctx, dueToMerge)
	return count, fault.Wrap(err, "count the streams to merge")
}

func (l *Ledger) dueToMerge(ctx context.Context, limit int) ([]Head, error) {
	return mongodb.FindAll[Head](ctx, l.heads, dueToMerge, options.Find().SetLimit(int64(limit)).SetProjection(bson.M{"tail": 0}))
}

// mergeForOneTurn gives each stream one block at a time, so that a long one holds up no other.
func (l *Ledger) mergeForOneTurn(ctx context.Context) error {
	var clicks click.List
	for began := time.Now(); ; {
		heads, err := l.dueToMerge(ctx, l.Sizes.Page)
		if len(heads) == 0 {
			return err
		}
		for i := range heads {
			if err := l.mergeNext(ctx, &heads[i], &clicks); err != nil || time.Since(began) > mergeTurn {
				return fault.Wrap(err, "merge the chunks of %q", heads[i].Stream)
			}
		}
	}
}

func (l *Ledger) canMerge(head *Head) bool {
	return head.Summarised-head.Merged >= int64(l.Sizes.Block)
}

// mergeNext makes the stream's next block, or records that there is none to make. The block takes the place
// of its chunks when the head's Merged passes it, so readers see one or the other whenever this stops.
func (l *Ledger) mergeNext(ctx context.Context, head *Head, clicks *click.List) error {
	more, replaced := head.MergingTo > head.Merged || l.canMerge(head), head.Stream.chunksBetween(0, head.Merged)
	if more {
		// MongoDB is slow to pass over the chunks that it has just deleted, so this takes only the last block's.
		replaced = head.Stream.chunksBetween(max(0, head.Merged-int64(l.Sizes.Block)), head.Merged)
	}
	if _, err := l.chunks.DeleteMany(ctx, replaced); err != nil {
		return err
	}
	if !more && head.IncompleteFrom != 0 {
		return l.completeNextDay(ctx, head)
	}
	if !more {
		_, err := l.heads.UpdateOne(ctx, bson.M{"_id": head.Stream, "summarised": head.Summarised}, bson.M{"$set": bson.M{"nothingToMerge": true}})
		return err
	}

	end, err := l.readNextBlock(ctx, head, clicks)
	if err != nil {
		return err
	}
	// The end is recorded first, so that every attempt makes the same block.
	result, err := l.heads.UpdateOne(ctx,
		bson.M{"_id": head.Stream, "summarised": positive, "mergingTo": bson.M{"$not": bson.M{"$gt": head.MergingTo}}},
		bson.M{"$set": bson.M{"mergingTo": end}})
	if err != nil || result.MatchedCount == 0 {
		return cmp.Or(err, errConflict)
	}
	if _, ofLink := head.Stream.Link(); !ofLink {
		if err := l.Mark(ctx, clicks); err != nil {
			return err
		}
	}
	if len(clicks.Rows) > 0 {
		if err := mongodb.InsertMissing(ctx, l.chunks, []*Chunk{newBlock(head.Stream, head.Workspace, end, clicks)}); err != nil {
			return err
		}
	}
	_, err = l.heads.UpdateOne(ctx, bson.M{"_id": head.Stream, "mergingTo": end}, bson.M{"$set": bson.M{"merged": end}})
	return err
}

// readNextBlock fills clicks with the chunks that make up the next block, and returns its end.
func (l *Ledger) readNextBlock(ctx context.Context, head *Head, clicks *click.List) (end int64, err error) {
	clicks.Reset()
	full, size, begun := errors.New("the block is full"), 0, head.MergingTo > head.Merged
	read := func(through, chunks int64) error {
		return mongodb.Each(ctx, l.chunks, head.Stream.chunksBetween(head.Merged, through), func(chunk *Chunk) error {
			if size += chunk.Clicks.Size(); size > blockBytes && end > 0 && !begun {
				return full
			}
			end = chunk.End
			return chunk.unpack(clicks)
		}, options.Find().SetSort(mongodb.Keys("_id")).SetLimit(chunks))
	}
	if begun {
		return head.MergingTo, read(head.MergingTo, 0)
	}
	if err = read(head.Merged+int64(l.Sizes.Block), 0); errors.Is(err, full) {
		return end, nil
	}
	if err == nil && end == 0 { // Retention has left a gap, which ends with the next chunk.
		err = read(head.Summarised, 1)
	}
	return cmp.Or(end, head.Summarised), err
}
