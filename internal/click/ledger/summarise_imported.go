package ledger

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Imported clicks can span years, and a round that summarised them would keep its partition from other workspaces'
// clicks. So maintenance does it, a little later, when more of the file has come and each summary is written once.
// Queries read the single clicks meanwhile. A workspace has the most, and goes before its links.
const (
	summariseWorkspaceAfter = time.Minute
	summariseLinkAfter      = 2 * time.Minute
)

func (l *Ledger) summariseAt(stream Stream) int64 {
	if _, ofLink := stream.Link(); ofLink {
		return l.Now().Add(summariseLinkAfter).UnixMilli()
	}
	return l.Now().Add(summariseWorkspaceAfter).UnixMilli()
}

// SummariseImported summarises the streams whose [Head.SummariseAt] has come, and hands them back to the fold.
func (l *Ledger) SummariseImported(ctx context.Context) error {
	next := func(ctx context.Context) (*Head, error) {
		return mongodb.FindOne[*Head](ctx, l.heads, bson.M{"summariseAt": bson.M{"$lte": l.Now().UnixMilli()}}, nil,
			options.FindOne().SetSort(mongodb.Keys("summariseAt")).SetProjection(bson.M{"tail": 0}))
	}
	for pause := time.Duration(0); ; pause = mergePause {
		if head, err := next(ctx); head == nil {
			return err
		}
		if err := mongodb.Pause(ctx, pause); err != nil {
			return err
		}
		err := mongodb.WithLease(ctx, l.db, maintenanceLease, func(ctx context.Context) error {
			head, err := next(ctx)
			if head == nil {
				return err
			}
			return l.summariseImported(ctx, head)
		})
		if err != nil {
			return err
		}
	}
}

// summariseImported leaves the stream for another turn if many clicks have come meanwhile. The caller holds maintenanceLease.
func (l *Ledger) summariseImported(ctx context.Context, head *Head) error {
	if err := l.summarise(ctx, head); err != nil {
		return err
	}
	behind := bson.M{"$gte": bson.A{"$chunked", head.Summarised + int64(l.Sizes.Unsummarised)}}
	_, err := l.heads.UpdateByID(ctx, head.Stream,
		bson.A{bson.M{"$set": bson.M{"summariseAt": bson.M{"$cond": bson.A{behind, l.summariseAt(head.Stream), "$$REMOVE"}}}}})
	return fault.Wrap(err, "hand %q back to the fold", head.Stream)
}
