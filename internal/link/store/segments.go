package store

import (
	"context"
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
// no other can put a link among its own. A link that forwards paths claims its code likewise.
// A claim is made just before the insert. If that fails because the code
// is taken, the segment was claimed already, so a refused create leaves no claim behind.
type claim struct {
	Segment   link.ID          `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	// Heir is the workspace to which a link under the segment moved last. It gets the claim once the owner has none left.
	Heir auth.WorkspaceID `bson:"heir,omitempty"`
}

const forwardPathField = "campaign.plan.forwardPath"

// segmentOf returns a key's first segment, and whether it is one that a workspace claims.
func segmentOf(key link.ID) (link.ID, bool) {
	segment, _, long := strings.Cut(string(key), "/")
	return link.ID(segment), long && key.Host() == ""
}

// ForeignKeys reports for the keys whether their first segment is another workspace's in any letter case, or they lie beneath
// another's link that forwards paths. It claims the segments that have no owner for the workspace, unless dryRun is set.
func (s *Store) ForeignKeys(ctx context.Context, workspace auth.WorkspaceID, keys []link.ID, dryRun bool) (map[link.ID]bool, error) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key link.ID) bool {
		_, claimed := segmentOf(key)
		return !claimed
	})
	foreign, err := s.beneathForeignLinks(ctx, workspace, keys)
	if err != nil {
		return nil, err
	}
	owners := map[link.ID]auth.WorkspaceID{}
	// The first release gave "Shop" and "shop" to different workspaces, so a claim of the exact segment comes
	// first. Otherwise the claim in small letters decides, and its owner gets the exact one too.
	for _, step := range []struct{ folded, dryRun bool }{{false, true}, {true, dryRun}, {false, dryRun}} {
		asked := map[link.ID][]link.ID{}
		for _, key := range keys {
			segment, _ := segmentOf(key)
			switch small := segment.Folded(); {
			case foreign[key] || owners[segment] != "":
			case step.folded:
				asked[small] = append(asked[small], key)
			case segment != small:
				asked[segment] = append(asked[segment], key)
			}
		}
		if err := s.readClaims(ctx, workspace, slices.Collect(maps.Keys(asked)), step.dryRun, owners); err != nil {
			return nil, err
		}
		for segment, keys := range asked {
			for _, key := range keys {
				foreign[key] = owners[segment] != "" && owners[segment] != workspace
			}
		}
	}
	return foreign, nil
}

// readClaims adds the segments' owners to owners. The workspace gets those that have none, unless dryRun is set.
func (s *Store) readClaims(ctx context.Context, workspace auth.WorkspaceID, segments []link.ID, dryRun bool, owners map[link.ID]auth.WorkspaceID) error {
	for len(segments) > 0 {
		claims, err := mongodb.FindAll[claim](ctx, s.prefixes, bson.M{"_id": bson.M{"$in": segments}})
		for _, c := range claims {
			if c.Heir == workspace {
				if c.Workspace, err = s.passSegment(ctx, c); err != nil {
					return err
				}
			}
			owners[c.Segment] = c.Workspace
		}
		segments = slices.DeleteFunc(segments, func(segment link.ID) bool { return owners[segment] != "" })
		if err != nil || dryRun || len(segments) == 0 {
			return err
		}
		// Another workspace may claim a segment at the same time. The next pass reads who got it.
		wanted := sliceutil.Map(segments, func(segment link.ID) claim { return claim{Segment: segment, Workspace: workspace} })
		if err := insertClaims(ctx, s.prefixes, wanted); err != nil {
			return err
		}
	}
	return nil
}

func insertClaims(ctx context.Context, prefixes *mongo.Collection, claims []claim) error {
	_, err := prefixes.InsertMany(ctx, claims, options.InsertMany().SetOrdered(false))
	_, err = mongodb.Duplicates(err)
	return fault.Wrap(err, "claim a prefix")
}

// beneathForeignLinks finds the keys that lie beneath another workspace's link that forwards paths, also in its trash.
// That link's segment is claimed, but a link can move to a workspace that does not have the claim.
func (s *Store) beneathForeignLinks(ctx context.Context, workspace auth.WorkspaceID, keys []link.ID) (map[link.ID]bool, error) {
	beneath, foreign := map[link.ID][]link.ID{}, map[link.ID]bool{}
	for _, key := range keys {
		for i := range len(key) {
			if above := key[:i]; key[i] == '/' {
				beneath[above], beneath[above.AnyCase()] = append(beneath[above], key), append(beneath[above.AnyCase()], key)
			}
		}
	}
	fields := mongodb.Keys("link", "spelling", "oddCodes", "otherSpellings", "codes", "workspace", forwardPathField)
	return foreign, EachBehind(ctx, s.Collection, slices.Collect(maps.Keys(beneath)), fields, func(above link.ID, _ string, d *Document) {
		for _, key := range beneath[above] {
			foreign[key] = foreign[key] || d.Settings.ForwardPath && d.Workspace != workspace
		}
	})
}

// foldClaims is the migration step that gives the owner of each segment its form in small letters, unless another has that.
func foldClaims(ctx context.Context, db *mongo.Database) error {
	prefixes := db.Collection(prefixesName)
	var page []claim
	err := mongodb.EachWithRaw(ctx, prefixes, bson.M{}, func(c *claim, _ bson.Raw) (err error) {
		if small := c.Segment.Folded(); small != c.Segment {
			page = append(page, claim{Segment: small, Workspace: c.Workspace, Heir: c.Heir})
		}
		if len(page) == SweepPage {
			err, page = insertClaims(ctx, prefixes, page), nil
		}
		return err
	})
	if err != nil || len(page) == 0 {
		return err
	}
	return insertClaims(ctx, prefixes, page)
}

// PassSegments gives a workspace the first segments of the links that it has got from another,
// now or once that one has no link left under them.
func (s *Store) PassSegments(ctx context.Context, from, to auth.WorkspaceID, moved []*Document) error {
	ids := sliceutil.Map(moved, func(d *Document) link.ID { return d.ID })
	forwarding, err := s.FindIDs(ctx, bson.M{"_id": bson.M{"$in": ids}, forwardPathField: true}, ByID, len(ids))
	if err != nil {
		return err
	}
	segments := map[link.ID]bool{}
	for _, d := range moved {
		for _, key := range d.Keys() {
			if segment, claimed := segmentOf(NewCode{Key: key, Forwards: slices.Contains(forwarding, d.ID)}.Claims()); claimed {
				segments[segment], segments[segment.Folded()] = true, true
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

// passSegment gives a claim to its heir unless its owner still has a link under it, or one that forwards all paths
// under it. It returns who has the claim then.
func (s *Store) passSegment(ctx context.Context, c claim) (auth.WorkspaceID, error) {
	if forwarded, err := s.beneathForeignLinks(ctx, c.Heir, []link.ID{c.Segment + "/"}); forwarded[c.Segment+"/"] || err != nil {
		return c.Workspace, err
	}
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
