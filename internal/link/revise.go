package link

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/access"
	"hopline/internal/database"
)

// An alteration changes a link that has just been read. After an error, the link must be dropped.
type alteration func(ctx context.Context, d *document, now time.Time) error

// revise alters one of the caller's live links.
func (s *Store) revise(ctx context.Context, caller access.Caller, id ID, change alteration) (*document, error) {
	if err := caller.Require(access.ChangeLinks); err != nil {
		return nil, err
	}
	return s.rewrite(ctx, caller, id, s.findLive, change)
}

// rewrite reads the link that find gives, changes it and writes it back, and starts over
// if someone else wrote in between.
func (s *Store) rewrite(ctx context.Context, caller access.Caller, id ID, find func(context.Context, access.WorkspaceID, ID) (*document, error), change alteration) (*document, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		d, err := find(ctx, caller.Workspace, id)
		if err != nil {
			return nil, err
		}
		now, before := s.now(), d.snapshot()
		if err := change(ctx, d, now); err != nil {
			return nil, err
		}
		if err := d.checkBacklog(before); err != nil {
			return nil, err
		}
		d.changedBy = actorOf(caller)
		filter, update := d.replacement(before, now)
		result, err := s.links.UpdateOne(ctx, filter, update)
		if err != nil {
			return nil, fmt.Errorf("change a link: %w", err)
		}
		if result.MatchedCount == 1 {
			s.announce(ctx, d.keys())
			return d, nil
		}
	}
}

// reviseAll stores each link, live or in the trash, for which change returns true, and starts over if someone else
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
			if before := d.snapshot(); !d.erased() && change(d) {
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
		if err := database.Current(cursor, &d); err != nil {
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
			if err := database.Pause(ctx, sweepPause); err != nil {
				return changed, err
			}
		}
	}
	if err := cursor.Err(); err != nil {
		return changed, fmt.Errorf("find links: %w", err)
	}
	return changed, nil
}
