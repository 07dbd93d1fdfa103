package ledger

import (
	"context"
	"maps"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/platform/mongodb"
)

// Selection picks some chunks of one stream. The reader must check each with [Head.Holds].
type Selection struct{ filter bson.M }

// ChunksDuring selects the chunks that may hold a click in [from, to).
func ChunksDuring(stream Stream, from, to int64) Selection {
	return Selection{bson.M{"stream": stream, "hours": hoursDuring(from, to)}}
}

// UnsummarisedDuring is [ChunksDuring] for only the chunks that are not summarised.
func UnsummarisedDuring(head *Head, from, to int64) Selection {
	filter := head.Stream.chunksBetween(head.Summarised, head.Chunked)
	filter["hours"] = hoursDuring(from, to)
	return Selection{filter}
}

func hoursDuring(from, to int64) bson.M {
	return bson.M{"$elemMatch": bson.M{"$gte": Floor(from, Hour), "$lt": to}}
}

// Having leaves out most of the blocks in which one of the values does not occur.
func (s Selection) Having(values []Value) Selection {
	if len(values) == 0 {
		return s
	}
	filter := maps.Clone(s.filter)
	filter["values"] = bson.M{"$not": bson.M{"$bitsAnyClear": values}}
	return Selection{filter}
}

// ScanChunks calls visit once for each chunk that any selection picks, in no particular order, using one
// query. It holds only a few chunks in memory, and fills in only their Stream, End and what the view needs.
func (l *Ledger) ScanChunks(ctx context.Context, selections []Selection, view click.View, visit func(*Chunk) error) error {
	if len(selections) == 0 {
		return nil
	}
	filters := make(bson.A, len(selections))
	for i, s := range selections {
		filters[i] = s.filter
	}
	fields := bson.M{"_id": 0, "stream": 1, "end": 1}
	view.AddFields(fields)
	return mongodb.Each(ctx, l.chunks, bson.M{"$or": filters}, visit, options.Find().SetProjection(fields))
}

// ReadFrom fills clicks with the stream's next block, chunks or tail, and returns the position to go on from.
// The first clicks may lie before the position asked for. wanted is about how many the caller needs,
// and limits the number of chunks read.
func (l *Ledger) ReadFrom(ctx context.Context, head *Head, position int64, wanted int, clicks *click.List) (next int64, err error) {
	clicks.Reset()
	if position >= head.Chunked {
		return head.Length, unpackTail(head, clicks)
	}
	filter, atOnce, next := head.Stream.chunksBetween(position, head.Chunked), min(1+wanted/l.Sizes.Tail, 8), head.Chunked
	if position < head.Merged {
		filter, atOnce, next = head.Stream.blocksBetween(position, head.Merged), 1, head.Merged
	}
	err = mongodb.Each(ctx, l.chunks, filter, func(chunk *Chunk) error {
		next = chunk.End
		return chunk.unpack(clicks)
	}, options.Find().SetSort(mongodb.Keys("_id")).SetLimit(int64(atOnce)))
	return next, err
}

func unpackTail(head *Head, into *click.List) error {
	for _, packed := range head.PackedTail() {
		if err := into.Unpack(packed, click.Whole); err != nil {
			return err
		}
	}
	return nil
}
