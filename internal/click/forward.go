package click

import (
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Forward stores clicks that their links' streams already have, as a batch for their workspaces' streams alone.
// However old they are, they do not make the fold look late. An id that is taken is a duplicate key.
func (in *Inbox) Forward(ctx context.Context, id bson.ObjectID, clicks *List) error {
	work := divide(clicks, busyWorkspaces(clicks), time.Now())
	for _, lane := range Lanes {
		if w := work.in(lane); w != nil {
			w.Parts = slices.DeleteFunc(w.Parts, func(p part) bool { return p.Partition.OfLinks() })
		}
	}
	return fault.Wrap(in.storeLate(ctx, id, work, clicks), "store forwarded clicks")
}

// storeLate stores a batch as if its clicks had been made now.
func (in *Inbox) storeLate(ctx context.Context, id bson.ObjectID, work work, clicks *List) error {
	b := &storedBatch{Batch: Batch{ID: id, Since: in.now()}, Work: work, Clicks: Packed{Columns: clicks.PackColumns()}}
	b.ClickBytes = b.Clicks.Size() / max(len(clicks.Rows), 1)
	_, err := in.batches.InsertOne(ctx, b.document())
	return err
}

// SharesOf returns a share for each part of a batch that has still to be folded.
func (in *Inbox) SharesOf(ctx context.Context, id bson.ObjectID) (shares []Share, err error) {
	b, err := mongodb.FindOne[struct {
		Work work `bson:",inline"`
	}](ctx, in.batches, bson.M{"_id": id}, nil)
	for _, lane := range Lanes {
		if w := b.Work.in(lane); w != nil {
			for _, p := range w.Parts {
				shares = append(shares, Share{p.Partition, lane, []bson.ObjectID{id}})
			}
		}
	}
	return shares, err
}
