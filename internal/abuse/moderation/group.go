package moderation

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// maxCount is the most cases that a count reports.
const maxCount = 10_000

// Group is the waiting links of one workspace that lead to one host.
type Group struct {
	Workspace     auth.WorkspaceID `bson:"workspace"`
	WorkspaceName string           `bson:"-"`
	Host          string           `bson:"host"`
	// Links counts up to 10,000.
	Links int `bson:"-"`
	// LatestAt is when the newest of them was queued.
	LatestAt time.Time `bson:"createdAt"`
}

// casesOfGroup checks a group's name, and returns the filter of its cases and its host in canonical form.
func casesOfGroup(workspace auth.WorkspaceID, host string) (bson.M, string, error) {
	if strings.TrimSpace(string(workspace)) == "" {
		return nil, "", fault.New(fault.Invalid, "Give the group's workspace.").On("workspaceId")
	}
	host, err := canonicalHost(host)
	return bson.M{"state": waiting, "workspace": workspace, "host": host}, host, err
}

// Groups lists the queue by workspace, then host. It needs [auth.Admin].
//
// It seeks through an index from one group to the next, so no separate counts are stored and a large
// group does not slow the listing.
func (svc *Service) Groups(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Group], error) {
	var page paging.Page[Group]
	if err := caller.Require(auth.Admin); err != nil {
		return page, err
	}
	group, err := startOf(request)
	if err == nil && request.After == "" {
		err = svc.refreshNewest(ctx, bson.M{"state": waiting})
	}
	if err != nil {
		return page, err
	}
	var workspaces []auth.WorkspaceID
	for {
		if group, err = svc.groupAfter(ctx, group); errors.Is(err, mongo.ErrNoDocuments) {
			break
		} else if err != nil {
			return page, fault.Wrap(err, "read the queue's groups")
		}
		if page.More = len(page.Items) == request.First; page.More {
			break
		}
		count, err := svc.cases.CountDocuments(ctx, bson.M{"state": waiting, "workspace": group.Workspace, "host": group.Host},
			options.Count().SetLimit(maxCount))
		if err != nil {
			return page, fault.Wrap(err, "count a group")
		}
		group.Links = int(count)
		page.Items, page.Cursors = append(page.Items, group), append(page.Cursors, group.cursor())
		workspaces = append(workspaces, group.Workspace)
	}
	described, err := svc.options.Workspaces.Describe(ctx, workspaces...)
	for i, id := range workspaces {
		page.Items[i].WorkspaceName = described[id].Name
	}
	return page, err
}

func (svc *Service) groupAfter(ctx context.Context, last Group) (next Group, err error) {
	first := options.FindOne().SetSort(mongodb.Keys("workspace", "host", "-createdAt"))
	err = svc.cases.FindOne(ctx, bson.M{"state": waiting, "workspace": last.Workspace, "host": bson.M{"$gt": last.Host}}, first).Decode(&next)
	if errors.Is(err, mongo.ErrNoDocuments) {
		err = svc.cases.FindOne(ctx, bson.M{"state": waiting, "workspace": bson.M{"$gt": last.Workspace}}, first).Decode(&next)
	}
	return next, err
}

func (g Group) cursor() string {
	return base64.RawURLEncoding.EncodeToString([]byte("group " + string(g.Workspace) + " " + g.Host))
}

// startOf returns the group that the page follows.
func startOf(request paging.Request) (Group, error) {
	if err := request.CheckSize(); err != nil || request.After == "" {
		return Group{}, err
	}
	text, err := base64.RawURLEncoding.DecodeString(request.After)
	parts := strings.Split(string(text), " ")
	if err != nil || len(parts) != 3 || parts[0] != "group" {
		return Group{}, paging.ErrCursor
	}
	return Group{Workspace: auth.WorkspaceID(parts[1]), Host: parts[2]}, nil
}
