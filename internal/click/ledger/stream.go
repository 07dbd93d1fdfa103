package ledger

import (
	"fmt"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/link"
)

// Lengths of time in milliseconds, the unit of every time in the ledger.
const (
	Minute  = int64(time.Minute / time.Millisecond)
	Quarter = 15 * Minute
	Hour    = 60 * Minute
	Day     = 24 * Hour
)

// Floor returns the start of the UTC period of that length in which t lies.
func Floor(t, length int64) int64 { return t - (t%length+length)%length }

// Stream identifies the clicks of one link or one workspace. Only a link's id has a space in it.
type Stream string

// OfLink returns a link's stream.
func OfLink(id link.ID) Stream { return Stream(id) }

// OfLinks returns each link's stream.
func OfLinks(ids []link.ID) []Stream {
	streams := make([]Stream, len(ids))
	for i, id := range ids {
		streams[i] = OfLink(id)
	}
	return streams
}

// OfWorkspace returns a workspace's stream. Unlike those of a link's stream, its clicks have their Link set.
func OfWorkspace(id auth.WorkspaceID) Stream { return Stream(id) }

// Link returns the link whose stream this is, if it is a link's.
func (s Stream) Link() (link.ID, bool) {
	if !strings.Contains(string(s), " ") {
		return "", false
	}
	return link.ID(s), true
}

// Partition returns the partition whose rounds write to the stream.
func (s Stream) Partition() click.Partition {
	if id, ok := s.Link(); ok {
		return click.PartitionOfLink(id)
	}
	return click.PartitionOfWorkspace(auth.WorkspaceID(s))
}

// The ids of a stream's chunks and summaries begin with the stream and "|", which no code contains.
// "}" is the next character, and so the upper bound of those ids.

// chunkID sorts by position, so that the chunks past a position are a range of ids.
func (s Stream) chunkID(end int64) string { return fmt.Sprintf("%s|%012x", s, end) }

// blockID sorts likewise, after every chunkID.
func (s Stream) blockID(end int64) string { return fmt.Sprintf("%s|m%012x", s, end) }

// chunksBetween matches the chunks, other than blocks, that end past one position and at or before another.
func (s Stream) chunksBetween(after, through int64) bson.M {
	return bson.M{"_id": bson.M{"$gt": s.chunkID(after), "$lte": s.chunkID(through)}}
}

// blocksBetween is [Stream.chunksBetween] for blocks.
func (s Stream) blocksBetween(after, through int64) bson.M {
	return bson.M{"_id": bson.M{"$gt": s.blockID(after), "$lte": s.blockID(through)}}
}

// summaries matches all the stream's summaries.
func (s Stream) summaries() bson.M {
	return bson.M{"_id": bson.M{"$gt": string(s) + "|", "$lt": string(s) + "}"}}
}

// days matches the summaries of the stream's days.
func (s Stream) days() bson.M {
	return bson.M{"_id": bson.M{"$gt": string(s) + "|d", "$lt": string(s) + "|e"}}
}
