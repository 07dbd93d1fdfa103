package ledger

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/click"
	"hopline/internal/platform/mongodb"
)

// Progress has a round's number for each partition.
type Progress [click.Partitions]int64

// Progress returns each partition's last round that is done. A [Ledger.Snapshot] that begins after this
// call has all of those rounds.
func (l *Ledger) Progress(ctx context.Context) (finished Progress, err error) {
	err = l.Snapshot(ctx, func(ctx context.Context) error {
		return mongodb.Each(ctx, l.state, bson.M{"_id": bson.M{"$gte": 0}}, func(last *round) error {
			if finished[last.Partition] = last.Number; !last.Done {
				finished[last.Partition]--
			}
			return nil
		}, options.Find().SetProjection(mongodb.Keys("partition", "number", "done")))
	})
	return finished, err
}

// ChangedBetween returns those of the streams that a round after seen, and up to now, has changed.
// It may add some that a later round has.
func (l *Ledger) ChangedBetween(ctx context.Context, seen, now Progress, streams []Stream) (changed []Stream, err error) {
	streams = slices.DeleteFunc(streams, func(s Stream) bool { return seen[s.Partition()] == now[s.Partition()] })
	err = l.eachHead(ctx, streams, options.Find().SetProjection(mongodb.Keys("round")), func(head *Head) error {
		if head.Round > seen[head.Stream.Partition()] {
			changed = append(changed, head.Stream)
		}
		return nil
	})
	return changed, err
}
