// Package visit is what redirects need of MongoDB: the target behind a code, the list of changes that keeps
// caches fresh, and the spending of a capped link's clicks. A visitor is anonymous, so it authorises nothing.
package link

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

// Visits is the store as redirects use it. A process needs only one, which tracks its refunds.
type Visits struct {
	*Store
	refunds refunds
}

// NewVisits does no I/O.
func NewVisits(links *Store) *Visits { return &Visits{Store: links} }

// Targets returns the link or tombstone behind each key, and leaves out the keys that lead nowhere.
// It takes one query, and a second if any key is a further code.
func (s *Visits) Targets(ctx context.Context, keys []ID) (map[ID]Target, error) {
	return readTargets(ctx, s.links, keys)
}

func readTargets(ctx context.Context, links *mongo.Collection, keys []ID) (map[ID]Target, error) {
	targets := make(map[ID]Target, len(keys))
	var pointedAt []ID
	pointers := map[ID][]ID{}
	err := eachTarget(ctx, links, keys, func(d *document) {
		if d.PointsTo == "" {
			targets[d.ID] = d.visited()
			return
		}
		pointedAt = append(pointedAt, d.PointsTo)
		pointers[d.PointsTo] = append(pointers[d.PointsTo], d.ID)
	})
	if err == nil {
		err = eachTarget(ctx, links, pointedAt, func(d *document) {
			for _, key := range pointers[d.ID] {
				// A code that the link does not list is left from an unfinished edit. No change
				// to the link would name it, so a cache would serve it stale.
				if slices.Contains(d.Codes, key.Code()) {
					targets[key] = d.visited()
				}
			}
		})
	}
	if err != nil {
		return nil, fmt.Errorf("look up codes: %w", err)
	}
	return targets, nil
}

func eachTarget(ctx context.Context, links *mongo.Collection, keys []ID, visit func(*document)) error {
	if len(keys) == 0 {
		return nil
	}
	// A batch with room to spare closes the cursor, which saves a round trip.
	return mongodb.Each(ctx, links, withIDs(keys), func(d *document) error {
		visit(d)
		return nil
	}, options.Find().SetProjection(targetFields).SetBatchSize(int32(len(keys)+1)))
}
