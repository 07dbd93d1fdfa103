package ledger

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// Head is the state of a stream. Merged <= Summarised <= Chunked <= Length. A time of 0 means none.
type Head struct {
	Stream    Stream           `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	// Revision is that of the link when Workspace was last copied from it. It is 0 unless the link has moved.
	Revision int64 `bson:"revision,omitempty"`
	// Round is the last round of its partition that changed the stream.
	Round int64 `bson:"round"`

	// Marks and Created are read from a link once, by the first round that has clicks for it. Marks are those
	// of any click but the first, and Created is when the link was made.
	Marks   []byte     `bson:"marks,omitempty"`
	Created link.Stamp `bson:"created,omitempty"`

	// Length is the position that the next click gets.
	Length int64 `bson:"length,omitempty"`
	// Chunked is the position up to which clicks are in chunks. The rest are in Tail. A chunk that
	// ends after it was written by a round that has not updated this head yet, and must not be read.
	Chunked int64 `bson:"chunked,omitempty"`
	// Summarised is the position up to which clicks are in every summary that covers their time.
	Summarised int64 `bson:"summarised,omitempty"`
	// Merged is the position up to which clicks are in blocks, and MergingTo the end of the block that is being made.
	Merged    int64 `bson:"merged,omitempty"`
	MergingTo int64 `bson:"mergingTo,omitempty"`
	// NothingToMerge is set while the stream is known to lack the clicks for another block.
	NothingToMerge bool `bson:"nothingToMerge,omitempty"`
	// IncompleteFrom, unless it is 0, is the time from which summaries have still to be made [Summary.Complete].
	IncompleteFrom int64 `bson:"incompleteFrom,omitempty"`

	Totals `bson:",inline"`
	// Moved is what a workspace has gained with moved links beside the fold, less what it has lost with them.
	// It is kept apart because the fold only raises the totals: see [Head.Clicks].
	Moved Slot `bson:"moved,omitempty"`
	// Explained is how many of a link's clicks were imported, and are in the total that the link was imported with.
	Explained int64 `bson:"explained,omitempty"`
	// SummariseAt, unless it is 0, is when [Ledger.SummariseImported] is to summarise the stream. The fold does not meanwhile.
	SummariseAt int64 `bson:"summariseAt,omitempty"`
	// Removed is how many single clicks have left a workspace's stream with their links, or have expired after an import.
	Removed int64 `bson:"removed,omitempty"`
	// FormerFirst is the latest time that FirstPerson has been before a late click lowered it.
	// A click up to that time may wrongly be marked as the first.
	FormerFirst int64 `bson:"formerFirst,omitempty"`

	// Tail holds the clicks since the last chunk was cut, as one packed item for each round. Read it with [Head.PackedTail].
	Tail [][]byte `bson:"tail,omitempty"`
	// TailSince is the earliest time in Tail.
	TailSince int64 `bson:"tailSince,omitempty"`
	// OpenDay is the start of the latest summarised day. Earlier ones have their [Summary.Splits].
	OpenDay int64 `bson:"openDay,omitempty"`

	// Every click that retention has removed was before the time ExpiredBefore and, unless it was imported, below the position ExpiredBelow.
	ExpiredBefore int64 `bson:"expiredBefore,omitempty"`
	ExpiredBelow  int64 `bson:"expiredBelow,omitempty"`
	// EpochStarts has the stream's length at the start of each [Epoch]. A missing entry means 0.
	EpochStarts map[string]int64 `bson:"epochStarts,omitempty"`
	// Erased means that the link has been erased. The stream stores no more clicks.
	Erased bool `bson:"erased,omitempty"`
}

// Clicks returns the stream's clicks over all time.
func (h *Head) Clicks() Slot {
	return Slot{People: h.People + h.Moved.People, Bots: h.Bots + h.Moved.Bots}
}

// Holds reports whether the chunk is part of the stream. One that a block has replaced is not, and nor is
// one from a round or a merge that has not updated the head yet.
func (h *Head) Holds(chunk *Chunk) bool {
	if chunk.isBlock() {
		return chunk.End <= h.Merged
	}
	return h.Merged < chunk.End && chunk.End <= h.Chunked
}

// PackedTail returns the tail, without the items that a repeated write has added: see [headUpdate].
func (h *Head) PackedTail() []click.Packed {
	var packs []click.Packed
	next := h.Chunked
	id, _ := h.Stream.Link()
	for _, rows := range h.Tail {
		if position := click.FirstPosition(rows); position >= next {
			packs, next = append(packs, click.Packed{Rows: rows, Link: id}), position+1
		}
	}
	return packs
}

// Totals sums up a stream over all time.
type Totals struct {
	People int64 `bson:"people,omitempty"`
	Bots   int64 `bson:"bots,omitempty"`
	// FirstPerson and LastPerson are the times of the first and last click by a person. A workspace's
	// head has neither, so that [Ledger.FirstClicked] counts only links.
	FirstPerson int64 `bson:"firstPerson,omitempty"`
	LastPerson  int64 `bson:"lastPerson,omitempty"`
	// Earliest and Latest are the times of the first and last click, including those by bots.
	Earliest int64 `bson:"earliest,omitempty"`
	Latest   int64 `bson:"latest,omitempty"`
}

func (t *Totals) add(c *click.Click, ofLink bool) {
	t.Earliest, t.Latest = earlier(t.Earliest, c.At), max(t.Latest, c.At)
	if c.Bot {
		t.Bots++
		return
	}
	t.People++
	if ofLink {
		t.FirstPerson, t.LastPerson = earlier(t.FirstPerson, c.At), max(t.LastPerson, c.At)
	}
}

// earlier returns the earlier of two times. The first may be 0, for none.
func earlier(known, t int64) int64 {
	if known == 0 {
		return t
	}
	return min(known, t)
}

// Heads returns the heads of those streams that have one.
func (l *Ledger) Heads(ctx context.Context, streams []Stream) (map[Stream]*Head, error) {
	return l.readHeads(ctx, streams, options.Find())
}

// HeadsWithoutTails is [Ledger.Heads] for a caller that reads no clicks.
func (l *Ledger) HeadsWithoutTails(ctx context.Context, streams []Stream) (map[Stream]*Head, error) {
	return l.readHeads(ctx, streams, options.Find().SetProjection(bson.M{"tail": 0}))
}

func (l *Ledger) readHeads(ctx context.Context, streams []Stream, opts *options.FindOptionsBuilder) (map[Stream]*Head, error) {
	heads := make(map[Stream]*Head, len(streams))
	return heads, l.eachHead(ctx, streams, opts, func(head *Head) error {
		heads[head.Stream] = head
		return nil
	})
}

func (l *Ledger) eachHead(ctx context.Context, streams []Stream, opts *options.FindOptionsBuilder, visit func(*Head) error) error {
	for some := range slices.Chunk(streams, 5000) {
		if err := mongodb.Each(ctx, l.heads, idIn(some), visit, opts.SetBatchSize(int32(len(some)+1))); err != nil {
			return err
		}
	}
	return nil
}

// FirstClicked counts the workspace's links, deleted ones too, that a person first clicked in [from, to).
func (l *Ledger) FirstClicked(ctx context.Context, workspace auth.WorkspaceID, from, to int64) (int64, error) {
	count, err := l.heads.CountDocuments(ctx, bson.M{"workspace": workspace, "firstPerson": bson.M{"$gte": from, "$lt": to}})
	if err != nil {
		return 0, fmt.Errorf("count clicked links: %w", err)
	}
	return count, nil
}
