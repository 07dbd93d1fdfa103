package link

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/access"
	"hopline/internal/database"
	"hopline/internal/destination"
)

// Selection names links of any workspace. A link must meet every field that is set, and one must be.
type Selection struct {
	ID ID
	// Host, in any spelling, selects the links with a destination on it or on a subdomain.
	Host      string
	Workspace access.WorkspaceID
}

// query returns the selection's filter and the index that serves it.
func (sel Selection) query() (filter bson.M, index string, err error) {
	filter = bson.M{}
	if sel.Workspace != "" {
		filter["workspace"], filter["facets"], index = sel.Workspace, everyLink, byAge
	}
	if sel.Host != "" {
		host, err := destination.Host(sel.Host)
		if err != nil {
			return nil, "", invalid("host", "This is not a host: %v. Write it like example.com.", err)
		}
		filter["hosts"], index = underHost(host), byHost
	}
	if sel.ID != "" {
		filter["_id"], filter["state"], index = sel.ID, exists, byID
	}
	if index == "" {
		return nil, "", errors.New("a selection of links names no link, host or workspace")
	}
	return filter, index, nil
}

// reviseSelected is [Store.reviseAll] for a selection of any size.
func (s *Store) reviseSelected(ctx context.Context, sel Selection, change func(*document) bool) (int, error) {
	filter, index, err := sel.query()
	if err != nil {
		return 0, err
	}
	changed, err := s.reviseMatches(ctx, filter, index, change)
	if err != nil || index != byAge {
		return changed, err
	}
	// A link moves in that index when its status changes, and so may have slipped behind the first pass.
	more, err := s.reviseMatches(ctx, filter, index, change)
	return changed + more, err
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
		if err := cursor.Decode(&d); err != nil {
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
