package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// claim gives the first segment of longer codes on the default domain to a workspace, so that nobody else can put
// a link among its own. A code that is taken was claimed for before, so claiming just ahead of
// the insert leaves nothing behind when the insert is refused.
type claim struct {
	Segment   link.ID          `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
}

// ForeignKeys claims the unowned first segments of the keys for the workspace,
// and returns the keys whose first segment is another's.
func (s *Store) ForeignKeys(ctx context.Context, workspace auth.WorkspaceID, keys []link.ID) (map[link.ID]bool, error) {
	unknown, foreign := bySegment(keys), map[link.ID]bool{}
	for len(unknown) > 0 {
		if err := s.readClaims(ctx, workspace, unknown, foreign); err != nil {
			return nil, err
		}
		// The next turn reads who won.
		var bids []claim
		for segment := range unknown {
			bids = append(bids, claim{segment, workspace})
		}
		if err := s.insertClaims(ctx, bids); err != nil {
			return nil, err
		}
	}
	return foreign, nil
}

// ClaimedByOthers is foreignKeys without the claiming.
func (s *Store) ClaimedByOthers(ctx context.Context, workspace auth.WorkspaceID, keys []link.ID) (map[link.ID]bool, error) {
	unknown, foreign := bySegment(keys), map[link.ID]bool{}
	if len(unknown) == 0 {
		return foreign, nil
	}
	return foreign, s.readClaims(ctx, workspace, unknown, foreign)
}

// bySegment groups the keys that need a claim.
func bySegment(keys []link.ID) map[link.ID][]link.ID {
	groups := map[link.ID][]link.ID{}
	for _, key := range keys {
		if segment, _, long := strings.Cut(string(key), "/"); long && key.Host() == "" {
			groups[link.ID(segment)] = append(groups[link.ID(segment)], key)
		}
	}
	return groups
}

// readClaims moves the keys of each claimed segment from unknown to foreign.
func (s *Store) readClaims(ctx context.Context, workspace auth.WorkspaceID, unknown map[link.ID][]link.ID, foreign map[link.ID]bool) error {
	claims, err := mongodb.FindAll[claim](ctx, s.prefixes, bson.M{"_id": bson.M{"$in": slices.Collect(maps.Keys(unknown))}})
	for _, c := range claims {
		for _, key := range unknown[c.Segment] {
			foreign[key] = c.Workspace != workspace
		}
		delete(unknown, c.Segment)
	}
	return err
}

func (s *Store) insertClaims(ctx context.Context, bids []claim) error {
	if len(bids) == 0 {
		return nil
	}
	_, err := s.prefixes.InsertMany(ctx, bids, options.InsertMany().SetOrdered(false))
	if _, err := mongodb.Duplicates(err); err != nil {
		return fmt.Errorf("claim a prefix: %w", err)
	}
	return nil
}

func SegmentTaken(field string, key link.ID) error {
	segment, _, _ := strings.Cut(key.Code(), "/")
	return fault.New(fault.AliasTaken, "Codes that begin with %q belong to another workspace. Choose another first segment.", segment+"/").On(field)
}
