package conversion

import (
	"context"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

// movedAtOnce is how many conversions one transaction moves.
const movedAtOnce = 500

// Move gives each link's conversions to the link's workspace, where they are not yet. Each gets the id
// that it would have had there, so that reporting it again is still a repeat.
func (s *Store) Move(ctx context.Context, owners map[link.ID]auth.WorkspaceID) error {
	if len(owners) == 0 {
		return nil
	}
	var page []string
	movePage := func() error {
		defer func() { page = nil }()
		return mongodb.Transact(ctx, s.conversions.Database(), func(ctx context.Context) error { return s.move(ctx, page, owners) })
	}
	err := mongodb.Each(ctx, s.conversions, bson.M{"link": bson.M{"$in": slices.Collect(maps.Keys(owners))}}, func(c *Conversion) error {
		if c.Workspace != owners[c.Link] {
			page = append(page, c.ID)
		}
		if len(page) < movedAtOnce {
			return nil
		}
		return movePage()
	}, options.Find().SetHint(byLink).SetProjection(mongodb.Keys("workspace", "link")))
	if err == nil && page != nil {
		err = movePage()
	}
	return fault.Wrap(err, "move conversions")
}

// move replaces the conversions that have these ids. If the new workspace has one with the same name and external id,
// that is a repeat if it is on the same link. On another link it is another shop's order, and both are kept.
func (s *Store) move(ctx context.Context, ids []string, owners map[link.ID]auth.WorkspaceID) error {
	withIDs := func(ids []string) bson.M { return bson.M{"_id": bson.M{"$in": ids}} }
	leaving, err := mongodb.FindAll[*Conversion](ctx, s.conversions, bson.M{"$and": bson.A{withIDs(ids), bson.M{"link": bson.M{"$exists": true}}}})
	if len(leaving) == 0 {
		return err
	}
	if _, err := s.conversions.DeleteMany(ctx, withIDs(sliceutil.Map(leaving, func(c *Conversion) string { return c.ID }))); err != nil {
		return err
	}
	var wanted []string // It has two ids for each conversion: the usual one, and one to take if that is another link's.
	for _, c := range leaving {
		c.Workspace = owners[c.Link]
		wanted = append(wanted, idOf(c.Workspace, c.Name, c.ExternalID), c.spareID())
	}
	holders := map[string]link.ID{}
	err = mongodb.Each(ctx, s.conversions, withIDs(wanted), func(c *Conversion) error {
		holders[c.ID] = c.Link
		return nil
	})
	var arriving []*Conversion
	for i, c := range leaving {
		for _, c.ID = range wanted[2*i:][:2] {
			holder, taken := holders[c.ID]
			if !taken {
				holders[c.ID], arriving = c.Link, append(arriving, c)
			}
			if !taken || holder == c.Link {
				break
			}
		}
	}
	if err == nil && arriving != nil {
		_, err = s.conversions.InsertMany(ctx, arriving)
	}
	return err
}

// spareID returns the id that a conversion takes if it moves to a workspace where another link's has its usual one.
func (c *Conversion) spareID() string {
	return idOf(c.Workspace, c.Name, c.ExternalID+"\n"+string(c.Link))
}
