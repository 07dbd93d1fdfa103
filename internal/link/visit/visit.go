// Package visit is what redirects need of MongoDB: the target behind a code, the list of changes that keeps
// caches fresh, and the spending of a capped link's clicks. A visitor is anonymous, so it authorises nothing.
package visit

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Visits is the store as redirects use it. A process needs only one, which tracks its refunds.
type Visits struct {
	*store.Store
	refunds refunds
}

// New does no I/O.
func New(links *store.Store) *Visits { return &Visits{Store: links} }

// Targets returns the link or tombstone behind each key, and leaves out the keys that lead nowhere.
// It takes one query, and a second if any key is a further code.
func (s *Visits) Targets(ctx context.Context, keys []link.ID) (map[link.ID]link.Target, error) {
	return readTargets(ctx, s.Collection, keys)
}

func readTargets(ctx context.Context, links *mongo.Collection, keys []link.ID) (map[link.ID]link.Target, error) {
	targets := make(map[link.ID]link.Target, len(keys))
	var pointedAt []link.ID
	pointers := map[link.ID][]link.ID{}
	err := eachTarget(ctx, links, keys, func(d *store.Document) {
		if d.PointsTo == "" {
			targets[d.ID] = d.TargetForVisit()
			return
		}
		pointedAt = append(pointedAt, d.PointsTo)
		pointers[d.PointsTo] = append(pointers[d.PointsTo], d.ID)
	})
	if err == nil {
		err = eachTarget(ctx, links, pointedAt, func(d *store.Document) {
			for _, key := range pointers[d.ID] {
				// A code that the link does not list is left from an unfinished edit. No change
				// to the link would name it, so a cache would serve it stale.
				if slices.Contains(d.Codes, key.Code()) {
					targets[key] = d.TargetForVisit()
				}
			}
		})
	}
	if err != nil {
		return nil, fmt.Errorf("look up codes: %w", err)
	}
	return targets, nil
}

func eachTarget(ctx context.Context, links *mongo.Collection, keys []link.ID, visit func(*store.Document)) error {
	if len(keys) == 0 {
		return nil
	}
	// A batch with room to spare closes the cursor, which saves a round trip.
	return mongodb.Each(ctx, links, store.WithIDs(keys), func(d *store.Document) error {
		visit(d)
		return nil
	}, options.Find().SetProjection(store.TargetFields).SetBatchSize(int32(len(keys)+1)))
}
