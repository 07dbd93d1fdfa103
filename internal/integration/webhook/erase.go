package webhook

import (
	"context"
	"regexp"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/integration/mention"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

// EraseWorkspace deletes a workspace's endpoints and a page of its deliveries, including those of endpoints
// that were deleted earlier. It reports whether nothing is left, and does not authorise.
func (s *Store) EraseWorkspace(ctx context.Context, workspace auth.WorkspaceID) (done bool, err error) {
	own := bson.M{"workspace": workspace}
	if _, err := s.endpoints.DeleteMany(ctx, own); err != nil {
		return false, fault.Wrap(err, "erase a workspace's webhooks")
	}
	return mongodb.DeletePage(ctx, s.deliveries, own, mongodb.ErasePage)
}

// EraseUser replaces a user's name in the endpoints that they made, and their addresses in the payloads
// of some workspaces. A payload names no actor, but has what people wrote into a link. It does not authorise.
func (s *Store) EraseUser(ctx context.Context, callerID string, addresses mention.Addresses, in []auth.WorkspaceID) (done bool, err error) {
	_, err = s.endpoints.UpdateMany(ctx, bson.M{"maker.id": callerID}, bson.M{"$set": bson.M{"maker.name": auth.ErasedName}})
	if err != nil || len(addresses) == 0 || len(in) == 0 {
		return err == nil, fault.Wrap(err, "erase a user's name in webhooks")
	}
	anyAddress := bson.Regex{Pattern: strings.Join(sliceutil.Map(addresses, regexp.QuoteMeta), "|"), Options: "i"}
	err = mongodb.Each(ctx, s.deliveries, bson.M{"workspace": bson.M{"$in": in}, "payload": anyAddress}, func(d *Delivery) error {
		_, err := s.deliveries.UpdateByID(ctx, d.ID, bson.M{"$set": bson.M{"payload": addresses.Replace(d.Payload, auth.ErasedName)}})
		return fault.Wrap(err, "erase a user's address in a delivery")
	}, options.Find().SetProjection(mongodb.Keys("payload")))
	return err == nil, err
}
