package moderation

import (
	"context"
	"maps"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/link"
	"hopline/internal/platform/mongodb"
)

const (
	// A burst is more than burstLinks in one clock hour, from a workspace younger than newAccount.
	newAccount = 24 * time.Hour
	burstLinks = 50
	// Only burstSample of its links are queued: enough to judge by, and an honest import floods nothing.
	burstSample = 10
)

// findBursts returns the links that stand for a burst.
func (d *Desk) findBursts(ctx context.Context, links []*link.Link) (map[link.ID]bool, error) {
	owners := map[auth.WorkspaceID]bool{}
	for _, l := range links {
		owners[l.Workspace] = true
	}
	workspaces, err := d.options.Accounts.Describe(ctx, slices.Collect(maps.Keys(owners))...)
	if err != nil {
		return nil, err
	}
	byHour := map[string][]link.ID{}
	for _, l := range links {
		// Only an admin gives the unlimited plan, and so vouches for the workspace.
		if w := workspaces[l.Workspace]; w.Plan != user.Unlimited && l.Mark.Time().Sub(w.CreatedAt) < newAccount {
			hour := string(l.Workspace) + l.CreatedAt.UTC().Format(" 2006-01-02T15")
			byHour[hour] = append(byHour[hour], l.ID)
		}
	}
	bursting := map[link.ID]bool{}
	for hour, ids := range byHour {
		first, err := d.firstOfHour(ctx, hour, ids)
		if err != nil {
			return nil, err
		}
		for _, id := range first[min(len(first), burstLinks):] {
			bursting[id] = true
		}
	}
	return bursting, nil
}

// firstOfHour adds ids to a workspace's hour while there is room, and returns all that it holds.
// It keeps ids and not a count, so that a page which is scored twice counts once.
func (d *Desk) firstOfHour(ctx context.Context, hour string, ids []link.ID) ([]link.ID, error) {
	held := bson.M{"$ifNull": bson.A{"$links", bson.A{}}}
	added := bson.M{"$filter": bson.M{"input": bson.M{"$literal": ids}, "cond": bson.M{"$not": bson.A{bson.M{"$in": bson.A{"$$this", held}}}}}}
	burst, err := mongodb.Upsert[struct {
		Links []link.ID `bson:"links"`
	}](ctx, d.bursts, hour, bson.A{bson.M{"$set": bson.M{
		"links":     bson.M{"$slice": bson.A{bson.M{"$concatArrays": bson.A{held, added}}, burstLinks + burstSample}},
		"createdAt": bson.M{"$ifNull": bson.A{"$createdAt", "$$NOW"}},
	}}})
	return burst.Links, err
}
