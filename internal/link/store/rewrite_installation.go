package store

import (
	"cmp"
	"context"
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

// RewriteMatches reads the matches once, a page at a time, and stores those for which change returns true.
// It returns how many those were.
func (s *Store) RewriteMatches(ctx context.Context, filter bson.M, index string, change func(*Document) bool) (changed int, err error) {
	var due []link.ID
	flush := func() error {
		err := s.RewriteAsInstallation(ctx, due, s.Now(), change)
		if err == nil {
			changed, due = changed+len(due), nil
		}
		return err
	}
	read := 0
	err = mongodb.Each(ctx, s.Collection, filter, func(d *Document) error {
		if change(d) {
			due = append(due, d.ID)
		}
		if read++; read%SweepPage != 0 {
			return nil
		}
		return cmp.Or(flush(), mongodb.Pause(ctx, SweepPause))
	}, options.Find().SetHint(index).SetProjection(WithoutIndexFields).SetBatchSize(SweepPage))
	if err == nil {
		err = flush()
	}
	return changed, err
}
