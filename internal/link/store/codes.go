package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

// claim gives the first segment of codes on the default domain, as "shop" in "shop/hats", to one workspace, so that
// no other can put a link among its own. A claim is made just before the insert. If that fails because the code
// is taken, the segment was claimed already, so a refused create leaves no claim behind.
type claim struct {
	Segment   link.ID          `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	// Heir is the workspace to which a link under the segment moved last. It gets the claim once the owner has none left.
	Heir auth.WorkspaceID `bson:"heir,omitempty"`
}

// segmentOf returns a key's first segment, and whether it is one that a workspace claims.
func segmentOf(key link.ID) (link.ID, bool) {
	segment, _, long := strings.Cut(string(key), "/")
	return link.ID(segment), long && key.Host() == ""
}

// ForeignKeys reports for the keys whether their first segment is another workspace's.
// It claims the segments that have no owner for the workspace, unless dryRun is set.
func (s *Store) ForeignKeys(ctx context.Context, workspace auth.WorkspaceID, keys []link.ID, dryRun bool) (map[link.ID]bool, error) {
	unowned, foreign := map[link.ID][]link.ID{}, map[link.ID]bool{}
	for _, key := range keys {
		if segment, claimed := segmentOf(key); claimed {
			unowned[segment] = append(unowned[segment], key)
		}
	}
	for len(unowned) > 0 {
		claims, err := mongodb.FindAll[claim](ctx, s.prefixes, bson.M{"_id": bson.M{"$in": slices.Collect(maps.Keys(unowned))}})
		for _, c := range claims {
			if c.Heir == workspace {
				if c.Workspace, err = s.passSegment(ctx, c); err != nil {
					return nil, err
				}
			}
			for _, key := range unowned[c.Segment] {
				foreign[key] = c.Workspace != workspace
			}
			delete(unowned, c.Segment)
		}
		if err != nil || dryRun || len(unowned) == 0 {
			return foreign, err
		}
		// Another workspace may claim a segment at the same time. The next pass reads who got it.
		var wanted []claim
		for segment := range unowned {
			wanted = append(wanted, claim{Segment: segment, Workspace: workspace})
		}
		_, err = s.prefixes.InsertMany(ctx, wanted, options.InsertMany().SetOrdered(false))
		if _, err := mongodb.Duplicates(err); err != nil {
			return nil, fmt.Errorf("claim a prefix: %w", err)
		}
	}
	return foreign, nil
}

// PassSegments gives a workspace the first segments of the links that it has got from another,
// now or once that one has no link left under them.
func (s *Store) PassSegments(ctx context.Context, from, to auth.WorkspaceID, moved []*Document) error {
	segments := map[link.ID]bool{}
	for _, d := range moved {
		for _, key := range d.Keys() {
			if segment, claimed := segmentOf(key); claimed {
				segments[segment] = true
			}
		}
	}
	for segment := range segments {
		c, err := mongodb.UpdateOne[*claim](ctx, s.prefixes, claim{Segment: segment, Workspace: from}, bson.M{"$set": bson.M{"heir": to}}, nil)
		if c != nil {
			_, err = s.passSegment(ctx, *c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// passSegment gives a claim to its heir unless its owner still has a link under it, and returns who has it then.
func (s *Store) passSegment(ctx context.Context, c claim) (auth.WorkspaceID, error) {
	if used, err := s.usesSegment(ctx, c.Workspace, c.Segment); used || err != nil {
		return c.Workspace, err
	}
	_, err := s.prefixes.ReplaceOne(ctx, c, claim{Segment: c.Segment, Workspace: c.Heir})
	if err == nil {
		c, err = mongodb.FindOne[claim](ctx, s.prefixes, bson.M{"_id": c.Segment}, nil)
	}
	return c.Workspace, fault.Wrap(err, "pass on a prefix")
}

// usesSegment reports whether a link of the workspace, live or in the trash, has a code under the first segment.
func (s *Store) usesSegment(ctx context.Context, workspace auth.WorkspaceID, segment link.ID) (bool, error) {
	hasLink := func(keys bson.M) (bool, error) {
		ids, err := s.FindIDs(ctx, bson.M{"_id": keys, "workspace": workspace, "state": Exists}, ByID, 1)
		return len(ids) > 0, err
	}
	under := bson.M{"$gte": segment + "/", "$lt": segment + "0"} // "0" is the character after the slash.
	if used, err := hasLink(under); used || err != nil {
		return used, err
	}
	pointers, err := mongodb.FindAll[struct{ Link link.ID }](ctx, s.Collection, bson.M{"_id": under, "link": Exists})
	if err != nil {
		return false, err
	}
	for some := range slices.Chunk(pointers, SweepPage) {
		if used, err := hasLink(bson.M{"$in": sliceutil.Map(some, func(p struct{ Link link.ID }) link.ID { return p.Link })}); used || err != nil {
			return used, err
		}
	}
	return false, nil
}

// SegmentTaken returns the refusal of a key whose first segment is another workspace's.
func SegmentTaken(field string, key link.ID) error {
	segment, _, _ := strings.Cut(key.Code(), "/")
	return fault.New(fault.AliasTaken, "Codes that begin with %q belong to another workspace. Choose another first segment.", segment+"/").On(field)
}

// reserveCode makes sure that a further code is the link's, before the stored link lists it, and reports whether
// it was free until now. If the edit goes no further, the pointer leads nowhere until a retry completes it.
func (s *Store) reserveCode(ctx context.Context, d *Document, code string) (claimed bool, err error) {
	if host := d.ID.Host(); host != "" {
		// The domain may have been removed, and be another workspace's by now.
		if err := s.CheckDomain(ctx, d.Workspace, host); err != nil {
			return false, err
		}
	}
	key := d.ID.Sibling(code)
	foreign, err := s.ForeignKeys(ctx, d.Workspace, []link.ID{key}, false)
	if err != nil {
		return false, err
	}
	if foreign[key] {
		return false, SegmentTaken("alias", key)
	}
	_, err = s.Collection.InsertOne(ctx, bson.M{"_id": key, "link": d.ID})
	if err == nil {
		return true, nil
	}
	if !mongo.IsDuplicateKeyError(err) {
		return false, fmt.Errorf("store a further code: %w", err)
	}
	stored, err := s.Find(ctx, key)
	if err == nil && (stored == nil || stored.PointsTo != d.ID) {
		return false, link.AliasTaken(code)
	}
	return false, err
}
