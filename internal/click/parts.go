package click

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// readyBatches is how many batches of a lane are looked at for work. No partition gets further ahead of another.
const readyBatches = 1000

// usualClickBytes is more than a usual click takes. A click with long texts counts as several, so that a share fits in memory.
const usualClickBytes = 128

var (
	// ErrFolded means that the ledger has taken a part, so its clicks may no longer be in the inbox.
	ErrFolded = errors.New("the part has been folded")
	// ErrNotReady means that a workspace's part must wait until its links' parts have been folded.
	// Only a round that the first release left unfinished can have such a part.
	ErrNotReady = errors.New("the part's links have not been folded")
)

// Share names one partition's parts of some batches, in one lane.
type Share struct {
	Partition Partition       `bson:"partition"`
	Lane      Lane            `bson:"lane,omitempty"`
	Batches   []bson.ObjectID `bson:"batches,omitempty"`
}

// waiting matches the batches that still have the share's part.
func (s Share) waiting() bson.M {
	return bson.M{"_id": bson.M{"$in": s.Batches}, string(s.Lane) + ".parts.partition": s.Partition}
}

func (l Lane) dueField() string { return string(l) + ".due" }

// Ready returns each partition's next share in the lane: its oldest parts that can be folded, up to that
// many clicks but at least one part. Unless early is set, it leaves out the batches that are not due yet.
func (in *Inbox) Ready(ctx context.Context, lane Lane, clicks int, early bool) (map[Partition]Share, error) {
	due, now, exists := lane.dueField(), time.Now(), bson.M{"$exists": true}
	filter := bson.M{due: exists}
	if !early {
		recent, err := mongodb.FindOne[Batch](ctx, in.batches, bson.M{"pendingSince": bson.M{"$gt": in.now().Add(-idleAfter)}, string(lane): exists}, nil,
			options.FindOne().SetProjection(mongodb.Keys("_id")))
		if err != nil {
			return nil, err
		}
		early = recent.ID.IsZero()
	}
	if !early {
		// A batch that is due after the longest wait came from a process whose clock is ahead.
		filter = bson.M{"$or": bson.A{bson.M{due: bson.M{"$lte": now}}, bson.M{due: bson.M{"$gt": now.Add(longestWait + time.Second)}}}}
	}
	batches, err := mongodb.FindAll[storedBatch](ctx, in.batches, filter,
		options.Find().SetSort(mongodb.Keys(due)).SetLimit(readyBatches).SetProjection(mongodb.Keys("pendingSince", "clickBytes", string(lane))))
	slices.SortStableFunc(batches, func(a, b storedBatch) int { return a.Since.Compare(b.Since) })

	shares, taken := map[Partition]Share{}, [Partitions]int{}
	for _, b := range batches {
		for p := range b.Work.in(lane).ready {
			share := shares[p.Partition]
			if taken[p.Partition] += p.Clicks * (1 + b.ClickBytes/usualClickBytes); taken[p.Partition] <= clicks || share.Batches == nil {
				shares[p.Partition] = Share{p.Partition, lane, append(share.Batches, b.ID)}
			}
		}
	}
	return shares, err
}

// Load returns a share's clicks in the order of its batches. It may fail with [ErrFolded] or [ErrNotReady].
func (in *Inbox) Load(ctx context.Context, share Share) (*List, error) {
	const atOnce = 16 // Each holds every partition's clicks.
	var clicks List
	for ids := range slices.Chunk(share.Batches, atOnce) {
		found, err := mongodb.FindAll[storedBatch](ctx, in.batches, bson.M{"_id": bson.M{"$in": ids}})
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			i := slices.IndexFunc(found, func(b storedBatch) bool { return b.ID == id })
			if i < 0 || !found[i].Work.in(share.Lane).has(share.Partition) {
				return nil, ErrFolded
			}
			if err := found[i].unpack(share, &clicks); err != nil {
				return nil, fmt.Errorf("batch %s: %w", id.Hex(), err)
			}
		}
	}
	return &clicks, nil
}

func (b *storedBatch) unpack(share Share, into *List) error {
	inLane := func(id string) bool {
		return slices.Contains(b.Work.BusyWorkspaces, auth.WorkspaceID(id)) == (share.Lane == Busy)
	}
	view := Whole
	view.Where = []Condition{share.Partition.holds(), {WorkspaceColumn, inLane}}
	for p := range b.Work.in(share.Lane).ready {
		if p.Partition == share.Partition {
			return into.Unpack(b.Clicks, view)
		}
	}
	return ErrNotReady
}

// MarkFolded removes a share's parts from their batches. A batch that has none left keeps only its id.
func (in *Inbox) MarkFolded(ctx context.Context, share Share) error {
	if len(share.Batches) == 0 {
		return nil
	}
	lane := string(share.Lane)
	others := bson.M{"$filter": bson.M{"input": "$" + lane + ".parts", "cond": bson.M{"$ne": bson.A{"$$this.partition", share.Partition}}}}
	_, err := in.batches.UpdateMany(ctx, share.waiting(), bson.A{
		bson.M{"$set": bson.M{lane + ".parts": others}},
		bson.M{"$set": bson.M{lane: bson.M{"$cond": bson.A{bson.M{"$size": "$" + lane + ".parts"}, "$" + lane, "$$REMOVE"}}}},
		bson.M{"$replaceWith": bson.M{"$cond": bson.A{bson.M{"$or": bson.A{"$" + Quiet, "$" + Busy}}, "$$ROOT", bson.M{"_id": "$_id"}}}},
	})
	return fault.Wrap(err, "mark batches as folded")
}

// Narrow returns the share without the batches in which its partition has nothing to fold.
func (in *Inbox) Narrow(ctx context.Context, share Share) (Share, error) {
	if len(share.Batches) == 0 {
		return share, nil
	}
	found, err := mongodb.FindAll[Batch](ctx, in.batches, share.waiting(), options.Find().SetProjection(mongodb.Keys("_id")))
	share.Batches = slices.DeleteFunc(slices.Clone(share.Batches), func(id bson.ObjectID) bool { return !slices.Contains(found, Batch{ID: id}) })
	return share, err
}
