package ledger

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/platform/fault"
)

// Chunk holds consecutive clicks of a stream, less those that retention or a move has removed.
// A block is a large chunk that is packed as columns. Other chunks are packed as rows.
type Chunk struct {
	ID     string `bson:"_id"`
	Stream Stream `bson:"stream"`
	// Workspace had the stream when the chunk was written. A link may have moved since.
	Workspace auth.WorkspaceID `bson:"workspace"`
	// End is the position after the chunk's last click. Removing clicks does not change it.
	End      int64 `bson:"end"`
	Earliest int64 `bson:"earliest"`
	// Hours has the start of each UTC hour in which it has a click.
	Hours []int64 `bson:"hours"`
	// Revision rises when the chunk is rewritten.
	Revision int64 `bson:"revision,omitempty"`
	// Values is set only in a block.
	Values valueBits    `bson:"values,omitempty"`
	Clicks click.Packed `bson:",inline"`
}

func (c *Chunk) isBlock() bool { return c.Clicks.Columns != nil }

// Packed returns the chunk's clicks, ready to be unpacked.
func (c *Chunk) Packed() click.Packed {
	packed := c.Clicks
	packed.Link, _ = c.Stream.Link()
	return packed
}

func (c *Chunk) unpack(into *click.List) error {
	return fault.Wrap(into.Unpack(c.Packed(), click.Whole), "the chunk of %q that ends at %d", c.Stream, c.End)
}

func newBlock(stream Stream, workspace auth.WorkspaceID, end int64, clicks *click.List) *Chunk {
	block := &Chunk{
		ID: stream.blockID(end), Stream: stream, Workspace: workspace, End: end,
		Values: valuesOf(clicks), Clicks: click.Packed{Columns: clicks.PackColumns()},
	}
	var hours hourSet
	for i := range clicks.Rows {
		hours.add(clicks.Rows[i].At)
		block.Earliest = earlier(block.Earliest, clicks.Rows[i].At)
	}
	block.Hours = hours.take()
	return block
}

// hourSet gathers the hours of some clicks.
type hourSet []int64

func (s *hourSet) add(at int64) {
	if hour := Floor(at, Hour); len(*s) == 0 || (*s)[len(*s)-1] != hour {
		*s = append(*s, hour)
	}
}

// take returns the hours in order, and empties the set.
func (s *hourSet) take() []int64 {
	hours := *s
	*s = nil
	slices.Sort(hours)
	return slices.Compact(hours)
}

// chunkBuilder packs clicks into a chunk. It can be used again after take.
type chunkBuilder struct {
	clicks click.Packer
	hours  hourSet
}

func (b *chunkBuilder) add(c *click.Click) {
	b.clicks.Add(c)
	b.hours.add(c.At)
}

func (b *chunkBuilder) take(stream Stream, workspace auth.WorkspaceID, end int64) *Chunk {
	return &Chunk{
		ID: stream.chunkID(end), Stream: stream, Workspace: workspace, End: end,
		Earliest: b.clicks.Earliest(), Hours: b.hours.take(), Clicks: click.Packed{Rows: b.clicks.Take()},
	}
}

// rewrite replaces a chunk's clicks, in the same format. It fails if the chunk has been rewritten since it was read.
func (l *Ledger) rewrite(ctx context.Context, chunk *Chunk, clicks *click.List) error {
	if len(clicks.Rows) == 0 {
		_, err := l.chunks.DeleteOne(ctx, bson.M{"_id": chunk.ID})
		return fault.Wrap(err, "delete chunk %s", chunk.ID)
	}
	var rewritten *Chunk
	if chunk.isBlock() {
		rewritten = newBlock(chunk.Stream, chunk.Workspace, chunk.End, clicks)
	} else {
		var builder chunkBuilder
		for c := range clicks.All {
			builder.add(c)
		}
		rewritten = builder.take(chunk.Stream, chunk.Workspace, chunk.End)
	}
	rewritten.Revision = chunk.Revision + 1
	result, err := l.chunks.ReplaceOne(ctx, bson.M{"_id": chunk.ID, "revision": bson.M{"$not": bson.M{"$gt": chunk.Revision}}}, rewritten)
	if err == nil && result.MatchedCount == 0 {
		err = errConflict
	}
	return fault.Wrap(err, "rewrite chunk %s", chunk.ID)
}
