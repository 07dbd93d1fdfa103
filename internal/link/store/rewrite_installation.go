package store

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

// RewriteAsInstallation stores each link, live or in the trash, for which change returns true, as a change by the installation.
// If someone else wrote to a link in between, change sees it again.
func (s *Store) RewriteAsInstallation(ctx context.Context, ids []link.ID, now time.Time, change func(*Document) bool) error {
	_, err := s.Rewrite(ctx, ids, RewriteOptions{installation: true, at: now, Alter: func(d *Document, _ time.Time) error {
		if d.erased() || !change(d) {
			return ErrUnchanged
		}
		return nil
	}})
	return err
}

// RewriteMatches reads the matches once, a page at a time, and revises those that change would alter.
func (s *Store) RewriteMatches(ctx context.Context, filter bson.M, index string, change func(*Document) bool) (int, error) {
	cursor, err := s.Collection.Find(ctx, filter, options.Find().SetHint(index).SetProjection(WithoutIndexFields).SetBatchSize(SweepPage))
	if err != nil {
		return 0, fmt.Errorf("find links: %w", err)
	}
	defer cursor.Close(ctx)
	var changed int
	var due []link.ID
	for cursor.Next(ctx) {
		var d Document
		if err := mongodb.Current(cursor, &d); err != nil {
			return changed, fmt.Errorf("read a link: %w", err)
		}
		if change(&d) {
			due = append(due, d.ID)
		}
		if cursor.RemainingBatchLength() > 0 {
			continue
		}
		if err := s.RewriteAsInstallation(ctx, due, s.Now(), change); err != nil {
			return changed, err
		}
		changed, due = changed+len(due), due[:0]
		if cursor.ID() != 0 {
			if err := mongodb.Pause(ctx, SweepPause); err != nil {
				return changed, err
			}
		}
	}
	if err := cursor.Err(); err != nil {
		return changed, fmt.Errorf("find links: %w", err)
	}
	return changed, nil
}
