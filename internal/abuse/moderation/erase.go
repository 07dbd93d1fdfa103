package moderation

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

// ForgetLinks deletes the cases and reports of an erased workspace's links. Their takedowns stay, without
// the destination, as do those of hosts and of the workspace: only an admin ends a takedown. It does not authorise.
func (svc *Service) ForgetLinks(ctx context.Context, ids []link.ID) error {
	takedowns := sliceutil.Map(ids, func(id link.ID) string { return Subject{Link: id}.key() })
	_, err := svc.takedowns.UpdateMany(ctx, bson.M{"_id": bson.M{"$in": takedowns}}, bson.M{"$unset": bson.M{"url": ""}})
	if err == nil {
		_, err = svc.reports.DeleteMany(ctx, bson.M{"link": bson.M{"$in": ids}})
	}
	if err == nil {
		_, err = svc.cases.DeleteMany(ctx, bson.M{"_id": bson.M{"$in": ids}})
	}
	return fault.Wrap(err, "forget the moderation of erased links")
}

// EraseWorkspace takes one step in erasing what still names a workspace once its links are erased, and
// reports whether nothing is left. The case of a link that has moved to another workspace follows it, so
// that moving a link and erasing its workspace does not take it out of the queue. It does not authorise.
func (svc *Service) EraseWorkspace(ctx context.Context, workspace auth.WorkspaceID) (done bool, err error) {
	own := bson.M{"state": bson.M{"$in": bson.A{waiting, dismissed, takenDown, restored}}, "workspace": workspace}
	cases, err := mongodb.FindAll[Case](ctx, svc.cases, own, options.Find().SetLimit(pageSize).SetProjection(mongodb.Keys("_id")))
	if err != nil {
		return false, err
	}
	for _, c := range cases {
		d, err := svc.options.Links.Find(ctx, c.Link)
		switch {
		case err != nil:
		case d != nil && d.Workspace != "" && d.Workspace != workspace:
			err = svc.setAll(ctx, []link.ID{c.Link}, bson.M{"workspace": d.Workspace})
		default:
			err = svc.ForgetLinks(ctx, []link.ID{c.Link})
		}
		if err != nil {
			return false, err
		}
	}
	// A burst's id is the workspace, a space and an hour. "!" is the character after the space.
	_, err = svc.bursts.DeleteMany(ctx, bson.M{"_id": bson.M{"$gt": workspace + " ", "$lt": workspace + "!"}})
	return err == nil && len(cases) < pageSize, fault.Wrap(err, "erase a workspace's bursts")
}

// EraseUser removes a user's addresses from the abuse reports that give them as the contact. It does not authorise.
func (svc *Service) EraseUser(ctx context.Context, addresses []string) (done bool, err error) {
	if len(addresses) > 0 {
		_, err = svc.reports.UpdateMany(ctx, bson.M{"contact": bson.M{"$in": addresses}}, bson.M{"$unset": bson.M{"contact": ""}})
	}
	return err == nil, fault.Wrap(err, "erase a user's address in abuse reports")
}
