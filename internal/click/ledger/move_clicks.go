package ledger

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// listChunks finds the old workspace's chunks of the move's hours, after cutting its tail into one.
func (l *Ledger) listChunks(ctx context.Context, m *move) error {
	stream := OfWorkspace(m.From)
	if err := l.runCuts(ctx, []tailCut{{Stream: stream, Workspace: m.From}}); err != nil {
		return err
	}
	if err := l.chunks.Distinct(ctx, "end", bson.M{"stream": stream, "hours": bson.M{"$in": m.Hours}}).Decode(&m.Chunks); err != nil {
		return fmt.Errorf("find the chunks of moved links' clicks: %w", err)
	}
	m.Hours, m.Chunks = nil, distinct(m.Chunks)
	return l.commitStep(ctx, m)
}

// forwardNextChunk takes the moved links' clicks out of the old workspace's next listed chunk,
// and puts them in the inbox for the workspaces that have the links now.
func (l *Ledger) forwardNextChunk(ctx context.Context, m *move) error {
	head, chunk, err := l.chunkAt(ctx, OfWorkspace(m.From), m.Chunks[0]-1)
	if err != nil {
		return err
	}
	if chunk == nil {
		m.Chunks = m.Chunks[1:]
		return l.commitStep(ctx, m)
	}
	// An interrupted attempt may have counted these clicks into summaries that are ahead of the head, which no recount corrects.
	if head.SummariseAt != 0 {
		if err := l.summariseImported(ctx, head); err != nil {
			return err
		}
	}
	var staying click.List
	if err := chunk.unpack(&staying); err != nil {
		return err
	}
	ownerOf, err := l.newOwners(ctx, m, &staying)
	if err != nil {
		return err
	}
	leaving := staying // The two lists share their texts.
	leaving.Rows = nil
	var lost Slot
	staying.Keep(func(c *click.Row) bool {
		// A click that came after its day had expired stays, since that day can no longer be recounted.
		if ownerOf(c) == 0 || Floor(c.At, Day) < head.ExpiredBefore {
			return true
		}
		sent := *c
		sent.Codes[click.WorkspaceColumn], sent.Codes[click.MarksColumn] = ownerOf(c), 0
		leaving.Rows, m.Recount = append(leaving.Rows, sent), append(m.Recount, Floor(c.At, Day))
		lost.count(c)
		return false
	})
	if m.Chunks = slices.DeleteFunc(m.Chunks, func(end int64) bool { return end <= chunk.End }); leaving.Rows == nil {
		return l.commitStep(ctx, m)
	}
	m.Sent, m.Recount = bson.NewObjectID(), distinct(m.Recount)
	return l.commitStep(ctx, m,
		func(ctx context.Context) error { return l.rewrite(ctx, chunk, &staying) },
		func(ctx context.Context) error { return l.Inbox.Forward(ctx, m.Sent, &leaving) },
		func(ctx context.Context) error {
			_, err := l.heads.UpdateByID(ctx, head.Stream,
				bson.M{"$inc": bson.M{"moved.people": -lost.People, "moved.bots": -lost.Bots, "removed": lost.People + lost.Bots}})
			return err
		})
}

// chunkAt returns a stream's head, and the chunk or block that has a position now, or else the next one, or nil.
func (l *Ledger) chunkAt(ctx context.Context, stream Stream, position int64) (*Head, *Chunk, error) {
	head, err := l.headWithoutTail(ctx, stream)
	if err != nil {
		return nil, nil, err
	}
	if head.MergingTo > head.Merged {
		// An interrupted merge may have stored a block with copies of the clicks, so it is finished first.
		if err := l.mergeNext(ctx, head, &click.List{}); err != nil {
			return nil, nil, err
		}
		head.Merged = head.MergingTo
	}
	filter := stream.chunksBetween(position, head.Chunked)
	if position < head.Merged {
		filter = stream.blocksBetween(position, head.Merged)
	}
	chunk, err := mongodb.FindOne[*Chunk](ctx, l.chunks, filter, nil, options.FindOne().SetSort(mongodb.Keys("_id")))
	return head, chunk, err
}

// headWithoutTail returns the head of a stream that must have one.
func (l *Ledger) headWithoutTail(ctx context.Context, stream Stream) (*Head, error) {
	return mongodb.FindOne[*Head](ctx, l.heads, bson.M{"_id": stream}, fmt.Errorf("stream %q has no head", stream), options.FindOne().SetProjection(bson.M{"tail": 0}))
}

// newOwners returns a function that gives the code of the workspace to which a click is to go, or 0 if it stays.
// A link may have moved again, or back, since the move began.
func (l *Ledger) newOwners(ctx context.Context, m *move, clicks *click.List) (func(*click.Row) click.Code, error) {
	clicked := map[link.ID]bool{}
	for id := range clicks.Texts(click.LinkColumn) {
		clicked[link.ID(id)] = true
	}
	owners, err := l.Links.Owners(ctx, slices.DeleteFunc(slices.Clone(m.Links), func(id link.ID) bool { return !clicked[id] }))
	codes := map[link.ID]click.Code{}
	for _, o := range owners {
		if o.Workspace != m.From {
			codes[o.Link] = clicks.NewCode(string(o.Workspace))
		}
	}
	return click.ByColumn(clicks, click.LinkColumn, func(id string) click.Code { return codes[link.ID(id)] }), err
}

// foldBatch folds what is left of a forwarded batch, whether or not it is due.
func (l *Ledger) foldBatch(ctx context.Context, id bson.ObjectID) error {
	if id.IsZero() {
		return nil
	}
	shares, err := l.Inbox.SharesOf(ctx, id)
	for i := 0; err == nil && i < len(shares); i++ {
		err = mongodb.WithLease(ctx, l.db, leaseOf(shares[i].Partition), func(ctx context.Context) error {
			last, err := l.finishLast(ctx, shares[i].Partition)
			if err != nil {
				return err
			}
			share, err := l.Inbox.Narrow(ctx, shares[i])
			if len(share.Batches) == 0 || err != nil {
				return err
			}
			return l.run(ctx, round{Number: last + 1, Share: share, Sizes: l.Sizes})
		})
	}
	return err
}

// recountNextDay counts one of the old workspace's days afresh, since visitors cannot be subtracted from a summary.
func (l *Ledger) recountNextDay(ctx context.Context, m *move) error {
	day := PeriodAt(OfWorkspace(m.From), m.Recount[0], Day)
	err := l.betweenRounds(ctx, func(ctx context.Context) error { return rebuilder{l, func(Difference) {}}.correctDay(ctx, day) }, day.Stream)
	if err != nil {
		return err
	}
	m.Recount = m.Recount[1:]
	return l.commitStep(ctx, m)
}
