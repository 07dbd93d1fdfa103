package link

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/platform/mongodb"
)

// reviseAll stores each link, live or in the trash, for which change returns true, as a change by the installation.
// If someone else wrote to a link in between, change sees it again.
func (s *Store) reviseAll(ctx context.Context, ids []ID, now time.Time, change func(*document) bool) error {
	_, err := s.rewrite(ctx, ids, rewriting{installation: true, at: now, alter: func(d *document, _ time.Time) error {
		if d.erased() || !change(d) {
			return errUnchanged
		}
		return nil
	}})
	return err
}

// reviseMatches reads the matches once, a page at a time, and revises those that change would alter.
func (s *Store) reviseMatches(ctx context.Context, filter bson.M, index string, change func(*document) bool) (int, error) {
	cursor, err := s.links.Find(ctx, filter, options.Find().SetHint(index).SetProjection(withoutWords).SetBatchSize(sweepPage))
	if err != nil {
		return 0, fmt.Errorf("find links: %w", err)
	}
	defer cursor.Close(ctx)
	var changed int
	var due []ID
	for cursor.Next(ctx) {
		var d document
		if err := mongodb.Current(cursor, &d); err != nil {
			return changed, fmt.Errorf("read a link: %w", err)
		}
		if change(&d) {
			due = append(due, d.ID)
		}
		if cursor.RemainingBatchLength() > 0 {
			continue
		}
		if err := s.reviseAll(ctx, due, s.now(), change); err != nil {
			return changed, err
		}
		changed, due = changed+len(due), due[:0]
		if cursor.ID() != 0 {
			if err := mongodb.Pause(ctx, sweepPause); err != nil {
				return changed, err
			}
		}
	}
	if err := cursor.Err(); err != nil {
		return changed, fmt.Errorf("find links: %w", err)
	}
	return changed, nil
}
