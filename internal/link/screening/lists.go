package screening

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link/destination"
	"hopline/internal/link/store"
	"hopline/internal/platform/queue"
	"hopline/internal/platform/wake"
)

// ReputationJob returns the job "reputation". It calls load to read the block lists' sources,
// and then blocks and unblocks the links of the entries that were gained and lost.
func (s *Screening) ReputationJob(every time.Duration, load func(context.Context) error) queue.Job {
	return queue.Periodic("reputation", every, func(ctx context.Context) error {
		// A source that cannot be read keeps its entries, and must not hold up the others.
		return errors.Join(load(ctx), s.Lists.Settle(ctx, s.settleChanges))
	})
}

// ListChangesJob returns the job "list-changes". It applies an admin's entries without waiting for
// the job "reputation", and catches the links that a server accepted because its lists were behind.
// The topics in lists select the writes that change a block list.
func (s *Screening) ListChangesJob(lists ...wake.Topic) queue.Job {
	return queue.Periodic("list-changes", time.Second, func(ctx context.Context) error {
		return errors.Join(s.Lists.Settle(ctx, s.settleChanges), s.rescreen(ctx))
	}, append(lists, store.Writes, wake.Topic{Collection: s.Rechecks.Name()})...)
}

// settleChanges judges the links on the hosts whose entries have changed, and reads no others.
func (s *Screening) settleChanges(ctx context.Context, changes []destination.ListChange) error {
	keys := make(bson.A, len(changes))
	for i, change := range changes {
		key := store.HostKey(change.Host)
		if keys[i] = key; change.Subdomains {
			// MongoDB reads an anchored pattern as a range, and plans a thousand of them as one scan.
			keys[i] = store.StartsWith(key)
		}
	}
	return s.relistMatches(ctx, bson.M{"hosts": bson.M{"$in": keys}}, store.ByHost)
}

// relistMatches makes the matching links agree with the lists. It starts over if those changed
// meanwhile, since it may have undone the work of a worker that knew better.
func (s *Screening) relistMatches(ctx context.Context, filter bson.M, index string) error {
	for {
		version := s.Lists.Version()
		if changed, err := s.RewriteMatches(ctx, filter, index, s.Relist); err != nil || changed == 0 {
			return err
		}
		if err := s.Lists.Sync(ctx); err != nil || s.Lists.Version() == version {
			return err
		}
	}
}
