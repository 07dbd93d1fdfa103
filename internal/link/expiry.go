package link

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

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
