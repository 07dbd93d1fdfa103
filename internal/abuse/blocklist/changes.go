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
	// unreleasedWait is how long a batch waits for a writer that may have died before releasing it.
	unreleasedWait = 10 * time.Minute
)

// changeBatch is written before the list changes and made due after it. A crash between the two
// then delays the check of the links, and cannot lose it.
type changeBatch struct {
	ID      string                   `bson:"_id"`
	DueAt   time.Time                `bson:"dueAt"`
	Changes []destination.ListChange `bson:"changes"`
}

// Settle shows apply each waiting batch of changes, with these lists at least as new as the batch,
// and forgets it once apply succeeds. A batch may come twice. The newest comes first, so that the
// first load of a large feed does not hold up what follows it.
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
		ID: fmt.Sprintf("%s/%05d", w.version, w.written), DueAt: w.lists.now().Add(unreleasedWait), Changes: w.pending,
	})
	clear(w.seen)
	w.pending, w.written = w.pending[:0], w.written+1
	return err
}

// release makes the batches due. Their time is in the past, in case a worker's clock is behind.
func (w *changeWriter) release(ctx context.Context) error {
	_, err := w.lists.changes.UpdateMany(ctx, under(w.version), bson.M{"$set": bson.M{"dueAt": w.lists.now().Add(-time.Hour)}})
	return err
}
