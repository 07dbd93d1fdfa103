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
	// A burst is more than burstLinks in one clock hour, from a workspace younger than newWorkspaceAge.
	newWorkspaceAge = 24 * time.Hour
	burstLinks      = 50
	// Only burstSample links of a burst are queued. That is enough to review, and a large import does not flood the queue.
	burstSample = 10
)

// findBursts returns the links that are queued as the sample of a burst.
func (svc *Service) findBursts(ctx context.Context, links []*link.Link) (map[link.ID]bool, error) {
	owners := map[auth.WorkspaceID]bool{}
	for _, l := range links {
		owners[l.Workspace] = true
	}
	workspaces, err := svc.options.Workspaces.Describe(ctx, slices.Collect(maps.Keys(owners))...)
	if err != nil {
		return nil, err
	}
	byHour := map[string][]link.ID{}
	for _, l := range links {
		// A workspace on the unlimited plan is trusted, since only an admin can assign that plan.
		if w := workspaces[l.Workspace]; w.Plan != user.Unlimited && l.ScreenedAt.Time().Sub(w.CreatedAt) < newWorkspaceAge {
			hour := string(l.Workspace) + l.CreatedAt.UTC().Format(" 2006-01-02T15")
			byHour[hour] = append(byHour[hour], l.ID)
		}
	}
	bursting := map[link.ID]bool{}
	for hour, ids := range byHour {
		first, err := svc.firstOfHour(ctx, hour, ids)
		if err != nil {
			return nil, err
		}
		for _, id := range first[min(len(first), burstLinks):] {
			bursting[id] = true
		}
	}
	return bursting, nil
}

// firstOfHour adds ids to the list of a workspace's first links in an hour, up to a limit, and returns
// the list. It stores ids and not a count, so that a page that is scored twice counts once.
func (svc *Service) firstOfHour(ctx context.Context, hour string, ids []link.ID) ([]link.ID, error) {
	held := bson.M{"$ifNull": bson.A{"$links", bson.A{}}}
	added := bson.M{"$filter": bson.M{"input": bson.M{"$literal": ids}, "cond": bson.M{"$not": bson.A{bson.M{"$in": bson.A{"$$this", held}}}}}}
	burst, err := mongodb.Upsert[struct {
		Links []link.ID `bson:"links"`
	}](ctx, svc.bursts, hour, bson.A{bson.M{"$set": bson.M{
		"links":     bson.M{"$slice": bson.A{bson.M{"$concatArrays": bson.A{held, added}}, burstLinks + burstSample}},
		"createdAt": bson.M{"$ifNull": bson.A{"$createdAt", "$$NOW"}},
	}}})
	return burst.Links, err
}
