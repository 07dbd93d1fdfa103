package store

import (
	"cmp"
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/queue"
)

const (
	expiryInterval = 5 * time.Second
	// SweepPage is how many links a background job works on at a time.
	SweepPage = 500
	// SweepPause is its pause between two pages, which leaves MongoDB to the requests.
	SweepPause = 20 * time.Millisecond
)

// ExpiryJob returns the job "expiry". It records the starts, expiries and lapses of blocks that have come,
// which also evicts those links, and erases the links whose time in the trash is over. It deletes links that have
// been expired and unchanged for the grace period; zero keeps them for ever.
// Neither a redirect nor a listing waits for this job to be right.
func (s *Store) ExpiryJob(grace time.Duration) queue.Job {
	return queue.Periodic("expiry", expiryInterval, func(ctx context.Context) error {
		now := s.Now()
		err := s.sweep(ctx, bson.M{"dueAt": bson.M{"$lte": now}}, ByDue, func(ids []link.ID) error { return s.rewriteDue(ctx, ids, now) })
		if err = cmp.Or(err, s.sweepWordSets(ctx, now)); err != nil || grace <= 0 {
			return err
		}
		// Without the time of the last change, a link would go back to the trash as soon as it was recovered.
		cutoff := now.Add(-grace)
		return s.sweep(ctx, bson.M{"state": link.Expired, "expiresAt": bson.M{"$lte": cutoff}, "updatedAt": NotAfter(cutoff)}, byExpiry, func(ids []link.ID) error {
			return s.RewriteAsInstallation(ctx, ids, now, func(d *Document) bool {
				if d.Status != link.Expired || d.Settings.ExpiresAt.After(cutoff) || d.UpdatedAt.After(cutoff) {
					return false
				}
				d.Trash(link.Actor{}, now, s.TrashRetention)
				return true
			})
		})
	})
}

// rewriteDue derives each link whose time has come again, or erases it if it is in the trash.
func (s *Store) rewriteDue(ctx context.Context, ids []link.ID, now time.Time) error {
	return s.RewriteAsInstallation(ctx, ids, now, func(d *Document) bool {
		due := !d.DueAt.IsZero() && !d.DueAt.After(now)
		switch {
		case !due || !d.Deleted:
		case d.DeletedBy.IsZero():
			d.Erase(nil, now) // Links that expired by themselves would fill the audit log.
		default:
			d.Erase(d.Authors(s.Home), now)
		}
		return due
	})
}

// sweep calls rewrite with a page of the links that match the filter, until none matches.
func (s *Store) sweep(ctx context.Context, filter bson.M, index string, rewrite func([]link.ID) error) error {
	for {
		ids, err := s.FindIDs(ctx, filter, index, SweepPage)
		if err != nil {
			return err
		}
		if err := rewrite(ids); err != nil || len(ids) < SweepPage {
			return err
		}
		if err := mongodb.Pause(ctx, SweepPause); err != nil {
			return err
		}
	}
}
