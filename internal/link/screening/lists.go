package screening

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/destination"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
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

// settleChanges checks the links on the hosts whose entries have changed, and reads no others.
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

// A server may store a link after the worker has looked for the links of a new entry, and before
// it has that entry itself. So a link records which lists it was checked against, and the worker goes
// through the new ones in the index and checks those whose lists were not its own.

// screeningLags says how far behind the present each reader stays. The first is prompt, and
// the second covers a slow write and a server's slow clock.
var screeningLags = map[string]time.Duration{"prompt": time.Second, "late": time.Minute}

const (
	rescreenPage = 5000
	// rescreenPages bounds one run, so that a backlog does not hold up an admin's entry.
	rescreenPages = 10
)

func (s *Screening) rescreen(ctx context.Context) error {
	for reader, lag := range screeningLags {
		progress, err := mongodb.FindOne[struct {
			After link.Stamp `bson:"after"`
		}](ctx, s.Rechecks, bson.M{"_id": reader}, nil)
		if err != nil {
			return err
		}
		for range rescreenPages {
			last, err := s.rescreenAfter(ctx, progress.After, link.StampAt(s.Now().Add(-lag)))
			if err != nil {
				return err
			}
			if last == progress.After {
				break
			}
			progress.After = last
			if _, err := s.Rechecks.UpdateByID(ctx, reader, bson.M{"$max": progress}, options.UpdateOne().SetUpsert(true)); err != nil {
				return fmt.Errorf("record the progress of the re-check: %w", err)
			}
		}
	}
	return nil
}

// rescreenAfter deals with one page of the links screened in (after, until], and returns its end.
func (s *Screening) rescreenAfter(ctx context.Context, after, until link.Stamp) (link.Stamp, error) {
	var pages []struct {
		Links int        `bson:"links"`
		Last  link.Stamp `bson:"last"`
		With  []int64    `bson:"with"`
	}
	cursor, err := s.Collection.Aggregate(ctx, bson.A{
		bson.M{"$match": bson.M{"screenedAt": bson.M{"$gt": after, "$lte": until}}},
		bson.M{"$sort": bson.M{"screenedAt": 1}},
		bson.M{"$limit": rescreenPage},
		bson.M{"$group": bson.M{"_id": nil, "links": bson.M{"$sum": 1}, "last": bson.M{"$max": "$screenedAt"}, "with": bson.M{"$addToSet": "$screenedWith"}}},
	}, options.Aggregate().SetHint(store.ByScreening))
	if err == nil {
		err = cursor.All(ctx, &pages)
	}
	if err != nil {
		return after, fmt.Errorf("read how new links were screened: %w", err)
	}
	if len(pages) == 0 {
		return after, nil
	}
	// The lists must be no older than the links that were just seen.
	if err := s.Lists.Sync(ctx); err != nil {
		return after, err
	}
	last, current := pages[0].Last, s.ListsDigest()
	doubtful := bson.M{"$gt": after, "$lte": last}
	if slices.Equal(pages[0].With, []int64{current}) {
		if pages[0].Links < rescreenPage {
			return last, nil
		}
		// A full page may end between two links with one stamp.
		doubtful = bson.M{"$eq": last}
	}
	return last, s.relistMatches(ctx, bson.M{"screenedAt": doubtful, "screenedWith": bson.M{"$ne": current}}, store.ByScreening)
}
