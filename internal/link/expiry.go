package link

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/database"
	"hopline/internal/queue"
)

const (
	expiryInterval = 5 * time.Second
	// A sweep works on one page of links at a time, and pauses to leave MongoDB to the requests.
	sweepPage  = 500
	sweepPause = 20 * time.Millisecond
)

// ExpiryJob returns the job "expiry". It records the starts, expiries and lapses of blocks that have come,
// which also evicts those links, and deletes links that have been expired for the grace period.
// Zero keeps them for ever. Neither a redirect nor a listing waits for this job to be right.
func (s *Store) ExpiryJob(grace time.Duration) queue.Job {
	return queue.Periodic("expiry", expiryInterval, func(ctx context.Context) error {
		now := s.now()
		err := s.sweep(ctx, bson.M{"dueAt": bson.M{"$lte": now}}, byDue, now, func(d *document) bool {
			return !d.DueAt.IsZero() && !d.DueAt.After(now)
		})
		if err != nil || grace <= 0 {
			return err
		}
		cutoff := now.Add(-grace)
		return s.sweep(ctx, bson.M{"state": Expired, "expiresAt": bson.M{"$lte": cutoff}}, byExpiry, now, func(d *document) bool {
			if d.State != Expired || d.Settings.ExpiresAt.After(cutoff) {
				return false
			}
			d.bury(now)
			return true
		})
	})
}

// sweep changes links until none matches the filter.
func (s *Store) sweep(ctx context.Context, filter bson.M, index string, now time.Time, change func(*document) bool) error {
	for {
		ids, err := s.findIDs(ctx, filter, index, sweepPage)
		if err != nil {
			return err
		}
		if err := s.reviseAll(ctx, ids, now, change); err != nil || len(ids) < sweepPage {
			return err
		}
		if err := database.Pause(ctx, sweepPause); err != nil {
			return err
		}
	}
}

// reviseAll stores each live link for which change returns true, and starts over if someone else
// wrote to one in between. So change must return false for a link that it has dealt with.
func (s *Store) reviseAll(ctx context.Context, ids []ID, now time.Time, change func(*document) bool) error {
	for {
		docs, err := findByID(ctx, s.links, ids)
		if err != nil {
			return err
		}
		var writes []mongo.WriteModel
		var keys []ID
		for _, d := range docs {
			if before := d.snapshot(); !d.Deleted && change(d) {
				filter, update := d.replacement(before, now)
				writes = append(writes, mongo.NewUpdateOneModel().SetFilter(filter).SetUpdate(update))
				keys = append(keys, d.keys()...)
			}
		}
		if len(writes) == 0 {
			return nil
		}
		result, err := s.links.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false))
		if err != nil {
			return fmt.Errorf("change links: %w", err)
		}
		s.announce(ctx, keys)
		if result.MatchedCount == int64(len(writes)) {
			return nil
		}
	}
}
