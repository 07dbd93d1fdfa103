package ledger

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/platform/mongodb"
)

// Chunk holds consecutive clicks of a stream, less those that retention has removed.
type Chunk struct {
	ID        string           `bson:"_id"`
	Stream    Stream           `bson:"stream"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	// End is the position after the chunk's last click. Removing clicks does not change it.
	End      int64 `bson:"end"`
	Earliest int64 `bson:"earliest"`
	// Hours has the start of each UTC hour in which it has a click.
	Hours []int64 `bson:"hours"`
	// Revision rises when the chunk is rewritten.
	Revision int64  `bson:"revision,omitempty"`
	Clicks   []byte `bson:"clicks"`
}

// chunkBuilder packs clicks into a chunk. It can be used again after take.
type chunkBuilder struct {
	clicks click.Packer
	hours  []int64
}

func (b *chunkBuilder) add(c *click.Click) {
	b.clicks.Add(c)
	if hour := Floor(c.At, Hour); len(b.hours) == 0 || b.hours[len(b.hours)-1] != hour {
		b.hours = append(b.hours, hour)
	}
}

func (b *chunkBuilder) take(stream Stream, workspace auth.WorkspaceID, end int64) *Chunk {
	slices.Sort(b.hours)
	chunk := &Chunk{
		ID: stream.chunkID(end), Stream: stream, Workspace: workspace, End: end,
		Earliest: b.clicks.Earliest(), Hours: slices.Compact(b.hours), Clicks: b.clicks.Take(),
	}
	b.hours = nil
	return chunk
}

// Selection picks some chunks of one stream.
type Selection struct{ filter bson.M }

// ChunksDuring selects the chunks that may hold a click in [from, to).
func ChunksDuring(stream Stream, from, to int64) Selection {
	return Selection{bson.M{"stream": stream, "hours": hoursDuring(from, to)}}
}

// ChunksAfter is [ChunksDuring] for only the chunks that hold a click at or past the position.
func ChunksAfter(stream Stream, position, from, to int64) Selection {
	filter := stream.chunksAfter(position)
	filter["hours"] = hoursDuring(from, to)
	return Selection{filter}
}

func hoursDuring(from, to int64) bson.M {
	return bson.M{"$elemMatch": bson.M{"$gte": Floor(from, Hour), "$lt": to}}
}

// ScanChunks calls visit once for each chunk that any selection picks, in no particular order, using
// one query. It holds only a few chunks in memory, and fills in only their Stream, End and Clicks.
func (l *Ledger) ScanChunks(ctx context.Context, selections []Selection, visit func(*Chunk) error) error {
	if len(selections) == 0 {
		return nil
	}
	filters := make(bson.A, len(selections))
	for i, s := range selections {
		filters[i] = s.filter
	}
	return mongodb.Each(ctx, l.chunks, bson.M{"$or": filters}, visit, options.Find().SetProjection(bson.M{"_id": 0, "stream": 1, "end": 1, "clicks": 1}))
}

// ReadFrom fills clicks with the stream's next chunks, or its tail, and returns the position to go on from.
// The first clicks may lie before the position asked for. wanted is about how many the caller needs,
// and limits the number of chunks read.
func (l *Ledger) ReadFrom(ctx context.Context, head *Head, position int64, wanted int, clicks *click.List) (next int64, err error) {
	clicks.Reset()
	if position >= head.Chunked {
		return head.Length, unpackAll(clicks, head.Tail)
	}
	atOnce := int64(min(1+wanted/l.Sizes.Tail, 8))
	chunks, err := mongodb.FindAll[Chunk](ctx, l.chunks, head.Stream.chunksAfter(position),
		options.Find().SetSort(mongodb.Keys("_id")).SetLimit(atOnce))
	if err != nil {
		return 0, err
	}
	next = head.Chunked
	for _, chunk := range chunks {
		if chunk.End > head.Chunked {
			break
		}
		if err := clicks.Unpack(chunk.Clicks); err != nil {
			return 0, fmt.Errorf("chunk %s: %w", chunk.ID, err)
		}
		next = chunk.End
	}
	return next, nil
}

func unpackAll(clicks *click.List, packs [][]byte) error {
	for _, packed := range packs {
		if err := clicks.Unpack(packed); err != nil {
			return err
		}
	}
	return nil
}

// rewrite passes a chunk's clicks through keep, which may also change them, and stores the result.
func (l *Ledger) rewrite(ctx context.Context, chunk *Chunk, keep func(*click.Click) bool) error {
	var clicks click.List
	if err := clicks.Unpack(chunk.Clicks); err != nil {
		return fmt.Errorf("chunk %s: %w", chunk.ID, err)
	}
	var builder chunkBuilder
	for _, c := range clicks.All {
		if keep(c) {
			builder.add(c)
		}
	}
	rewritten := builder.take(chunk.Stream, chunk.Workspace, chunk.End)
	rewritten.Revision = chunk.Revision + 1
	if slices.Equal(rewritten.Clicks, chunk.Clicks) {
		return nil
	}

	if len(rewritten.Clicks) == 0 {
		if _, err := l.chunks.DeleteOne(ctx, bson.M{"_id": chunk.ID}); err != nil {
			return fmt.Errorf("delete chunk %s: %w", chunk.ID, err)
		}
		return nil
	}
	result, err := l.chunks.ReplaceOne(ctx, bson.M{"_id": chunk.ID, "revision": bson.M{"$not": bson.M{"$gt": chunk.Revision}}}, rewritten)
	if err == nil && result.MatchedCount == 0 {
		err = errConflict
	}
	if err != nil {
		return fmt.Errorf("rewrite chunk %s: %w", chunk.ID, err)
	}
	return nil
}
