package store

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/outbox"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// maxErasing is how many of a workspace's tombstones may wait for the relay and for the erasure of their
// clicks. Other workspaces' events wait behind them, so it is about what those jobs do in a few seconds.
const maxErasing = 5000

// EraseWorkspace takes one step in erasing a workspace's links, live or in the trash, and reports whether
// nothing is left. The links become tombstones, as in the trash, so other jobs erase their histories and clicks.
// After that, forget is called for what else is kept under their ids, and the tombstones lose their workspace.
//
// The workspace keeps its prefixes, so that nobody else can put a link among its codes. Its idempotency
// records cannot be found. They hold only codes and hashes, and expire within a day.
func (s *Store) EraseWorkspace(ctx context.Context, workspace auth.WorkspaceID, forget func(context.Context, []link.ID) error) (done bool, err error) {
	if err := s.disownTombstones(ctx, workspace, forget); err != nil {
		return false, err
	}
	waiting, err := s.FindIDs(ctx, tombstonesOf(workspace), ByAge, maxErasing)
	if err != nil {
		return false, err
	}
	ids, err := s.FindIDs(ctx, bson.M{"workspace": workspace, "facets": bson.M{"$in": bson.A{EveryLink, TrashFacet}}}, ByAge,
		min(maxErasing-len(waiting), mongodb.ErasePage))
	if err != nil {
		return false, err
	}
	if len(waiting)+len(ids) == 0 {
		return s.eraseSettings(ctx, workspace)
	}
	now := s.Now()
	return false, s.rewriteGently(ctx, ids, func(d *Document) bool {
		if d.Workspace != workspace {
			return false
		}
		d.Erase(nil, now)
		return true
	})
}

func tombstonesOf(workspace auth.WorkspaceID) bson.M {
	return bson.M{"workspace": workspace, "facets": nil}
}

// disownTombstones takes the workspace out of the tombstones whose histories and clicks are gone.
// That is how far the erasure has come, so it needs no cursor.
func (s *Store) disownTombstones(ctx context.Context, workspace auth.WorkspaceID, forget func(context.Context, []link.ID) error) error {
	settled := tombstonesOf(workspace)
	settled["erase"], settled[outbox.Field] = nil, nil
	ids, err := s.FindIDs(ctx, settled, ByAge, mongodb.ErasePage)
	if err != nil || len(ids) == 0 {
		return err
	}
	if err := forget(ctx, ids); err != nil {
		return err
	}
	_, err = s.Collection.UpdateMany(ctx, bson.M{"_id": bson.M{"$in": ids}}, bson.M{"$unset": bson.M{"workspace": ""}})
	return fault.Wrap(err, "take a workspace out of its tombstones")
}

// eraseSettings deletes the workspace's change of a tag, its UTM templates and the words that its links shared.
func (s *Store) eraseSettings(ctx context.Context, workspace auth.WorkspaceID) (done bool, err error) {
	own := bson.M{"_id": workspace}
	if _, err = s.TagChanges.DeleteOne(ctx, own); err == nil {
		_, err = s.TemplateSets.DeleteOne(ctx, own)
	}
	if err != nil {
		return false, fault.Wrap(err, "erase a workspace's tag change and templates")
	}
	return mongodb.DeletePage(ctx, s.wordSets, bson.M{"workspace": workspace}, mongodb.ErasePage)
}

// rewriteGently is [Store.RewriteAsInstallation] with a pause after each page.
func (s *Store) rewriteGently(ctx context.Context, ids []link.ID, change func(*Document) bool) error {
	for page := range slices.Chunk(ids, SweepPage) {
		if err := s.RewriteAsInstallation(ctx, page, s.Now(), change); err != nil {
			return err
		}
		if err := mongodb.Pause(ctx, SweepPause); err != nil {
			return err
		}
	}
	return nil
}

// MostVisited returns the short URLs of up to limit of a workspace's active links, for a cache to drop when the
// workspace is deleted. The links with the most clicks come first, and then the newest.
func (s *Store) MostVisited(ctx context.Context, workspace auth.WorkspaceID, limit int) (shortURLs []string, err error) {
	seen := map[link.ID]bool{}
	add := func(filter bson.M, index string, order ...string) error {
		filter["workspace"], filter["facets"], filter["state"] = workspace, EveryLink, link.Active
		opts := options.Find().SetHint(index).SetSort(mongodb.Keys(order...)).SetLimit(int64(limit)).SetProjection(mongodb.Keys("codes"))
		return EachDocument(ctx, s.Collection, filter, opts, func(d *Document) error {
			if !seen[d.ID] && len(seen) < limit {
				seen[d.ID] = true
				for _, code := range d.AllCodes() {
					shortURLs = append(shortURLs, s.Home.ShortURL(d.ID.Host(), code))
				}
			}
			return nil
		})
	}
	if err = add(bson.M{"people": bson.M{"$gte": 0}}, ByClicks, "-people"); err == nil {
		err = add(bson.M{"clicked": bson.M{"$in": bson.A{false, ClickedOnce, true}}}, ByAge, "-createdAt")
	}
	return shortURLs, err
}
