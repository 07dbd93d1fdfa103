package blocklist

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link/destination"
	"hopline/internal/platform/mongodb"
)

const (
	changesPerBatch = 1000
	// unreleasedDelay is when a batch becomes due by itself, in case its writer crashed before releasing it.
	unreleasedDelay = 10 * time.Minute
)

// changeBatch lists hosts whose links must be checked again. It is written before the list changes and
// made due afterwards, so a crash between the two delays the check but cannot lose it.
type changeBatch struct {
	ID      string                   `bson:"_id"`
	DueAt   time.Time                `bson:"dueAt"`
	Changes []destination.ListChange `bson:"changes"`
}

// Settle calls apply for each due batch of changes, after syncing the lists, and deletes the batch
// once apply succeeds. A batch may be delivered twice. The newest comes first, so that the first load
// of a large feed does not delay later changes.
func (l *Lists) Settle(ctx context.Context, apply func(context.Context, []destination.ListChange) error) error {
	for {
		batch, err := mongodb.FindOne[*changeBatch](ctx, l.changes, bson.M{"dueAt": bson.M{"$lte": l.now()}}, nil,
			options.FindOne().SetSort(mongodb.Keys("-dueAt")))
		if batch == nil {
			return err
		}
		if err := l.Sync(ctx); err != nil {
			return err
		}
		if err := apply(ctx, batch.Changes); err != nil {
			return err
		}
		if _, err := l.changes.DeleteOne(ctx, bson.M{"_id": batch.ID}); err != nil {
			return fmt.Errorf("forget the block lists' settled changes: %w", err)
		}
	}
}

// changeWriter queues the changes that one version brings.
type changeWriter struct {
	lists   *Lists
	version string
	pending []destination.ListChange
	seen    map[destination.ListChange]bool
	written int
}

func (l *Lists) newChangeWriter(version string) *changeWriter {
	return &changeWriter{lists: l, version: version, seen: map[destination.ListChange]bool{}}
}

func (w *changeWriter) add(ctx context.Context, entry string) error {
	var change destination.ListChange
	if change.Host, change.Subdomains = hostOf(entry); w.seen[change] {
		return nil
	}
	w.seen[change] = true
	if w.pending = append(w.pending, change); len(w.pending) < changesPerBatch {
		return nil
	}
	return w.flush(ctx)
}

func (w *changeWriter) flush(ctx context.Context) error {
	if len(w.pending) == 0 {
		return nil
	}
	_, err := w.lists.changes.InsertOne(ctx, changeBatch{
		ID: fmt.Sprintf("%s/%05d", w.version, w.written), DueAt: w.lists.now().Add(unreleasedDelay), Changes: w.pending,
	})
	clear(w.seen)
	w.pending, w.written = w.pending[:0], w.written+1
	return err
}

// release makes the batches due. It sets a time in the past, in case a worker's clock is behind.
func (w *changeWriter) release(ctx context.Context) error {
	_, err := w.lists.changes.UpdateMany(ctx, idPrefix(w.version), bson.M{"$set": bson.M{"dueAt": w.lists.now().Add(-time.Hour)}})
	return err
}
