package ledger

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/click"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// errConflict means that another worker made the change first. Trying again is always safe.
var errConflict = errors.New("another worker made this change first")

// round is a partition's only state document, whose id is the partition. It lists all of a round's
// work before any is done, so a worker that takes over an unfinished round makes the same writes.
type round struct {
	Number      int64 `bson:"number"`
	click.Share `bson:",inline"`
	Cuts        []tailCut `bson:"orders,omitempty"` // The first release's name.
	Sizes       Sizes     `bson:"sizes"`
	Done        bool      `bson:"done"`
}

// tailCut asks a round to move a stream's tail into a chunk. Only a round may change a tail.
type tailCut struct {
	Stream    Stream           `bson:"stream"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	// Erase also marks the head as erased.
	Erase bool `bson:"erase,omitempty"`
}

// foldNext finishes the partition's round under way, and runs another if the lane has clicks for it.
// With early, those need not be due.
func (l *Ledger) foldNext(ctx context.Context, partition click.Partition, lane click.Lane, early bool) error {
	last, err := l.finishLast(ctx, partition)
	if err != nil {
		return err
	}
	// The last round marked its batches before it was done, so none of them is in this share.
	shares, err := l.Inbox.Ready(ctx, lane, l.Sizes.Round, early)
	if share, ready := shares[partition]; ready && err == nil {
		return l.run(ctx, round{Number: last + 1, Share: share, Sizes: l.Sizes})
	}
	return err
}

// runCuts cuts the tails, in a round of each of their partitions. Those of links come first.
func (l *Ledger) runCuts(ctx context.Context, cuts []tailCut) error {
	var byPartition [click.Partitions][]tailCut
	for _, cut := range cuts {
		partition := cut.Stream.Partition()
		byPartition[partition] = append(byPartition[partition], cut)
	}
	for partition := range click.Partitions {
		if byPartition[partition] == nil {
			continue
		}
		err := mongodb.WithLease(ctx, l.db, leaseOf(partition), func(ctx context.Context) error {
			last, err := l.finishLast(ctx, partition)
			if err != nil {
				return err
			}
			return l.run(ctx, round{Number: last + 1, Share: click.Share{Partition: partition}, Sizes: l.Sizes, Cuts: byPartition[partition]})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) lastRound(ctx context.Context, partition click.Partition) (round, error) {
	last, err := mongodb.FindOne[round](ctx, l.state, bson.M{"_id": partition}, nil)
	last.Done = last.Done || last.Number == 0
	return last, err
}

// finishLast finishes the partition's last round if it is not done, and returns its number.
func (l *Ledger) finishLast(ctx context.Context, partition click.Partition) (int64, error) {
	last, err := l.lastRound(ctx, partition)
	if err == nil && !last.Done {
		err = l.finish(ctx, last)
	}
	return last.Number, err
}

// run claims a round, provided that the one before it is still the last, and finishes it.
func (l *Ledger) run(ctx context.Context, r round) error {
	_, err := l.state.ReplaceOne(ctx, bson.M{"_id": r.Partition, "number": r.Number - 1, "done": true}, r, options.Replace().SetUpsert(true))
	if mongo.IsDuplicateKeyError(err) {
		err = errConflict
	}
	if err != nil {
		return fmt.Errorf("claim round %d of partition %d: %w", r.Number, r.Partition, err)
	}
	return l.finish(ctx, r)
}

func (l *Ledger) finish(ctx context.Context, r round) error {
	clicks, err := l.Inbox.Load(ctx, r.Share)
	if err == nil {
		err = l.apply(ctx, r, clicks)
	}
	// The batches are marked only after the whole round is applied, so one marked batch shows that it was.
	if err == nil || errors.Is(err, click.ErrFolded) {
		err = l.Inbox.MarkFolded(ctx, r.Share)
	}
	if err == nil {
		done := round{Number: r.Number, Share: click.Share{Partition: r.Partition}, Done: true}
		_, err = l.state.ReplaceOne(ctx, bson.M{"_id": r.Partition, "number": r.Number}, done)
	}
	return fault.Wrap(err, "round %d of partition %d", r.Number, r.Partition)
}
