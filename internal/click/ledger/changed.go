package ledger

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

// FinishedRound returns the number of the last round that is done. A [Ledger.Snapshot] that
// begins after this call has all of that round.
func (l *Ledger) FinishedRound(ctx context.Context) (number int64, err error) {
	err = l.Snapshot(ctx, func(ctx context.Context) error {
		last, err := l.lastRound(ctx)
		if number = last.Number; !last.Done {
			number--
		}
		return err
	})
	return number, err
}

// ChangedAfter returns those of the streams that a round after that one has changed, with one query.
func (l *Ledger) ChangedAfter(ctx context.Context, round int64, streams []Stream) (changed []Stream, err error) {
	filter := idIn(streams)
	filter["round"] = bson.M{"$gt": round}
	err = mongodb.Each(ctx, l.heads, filter, func(head *Head) error {
		changed = append(changed, head.Stream)
		return nil
	}, options.Find().SetProjection(bson.M{"_id": 1}))
	return changed, err
}
