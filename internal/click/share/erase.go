package share

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// EraseWorkspace deletes a page of a workspace's reports, and reports whether those were all. It does not authorise.
func (s *Service) EraseWorkspace(ctx context.Context, workspace auth.WorkspaceID) (done bool, err error) {
	return mongodb.DeletePage(ctx, s.reports, bson.M{"workspace": workspace}, mongodb.ErasePage)
}

// EraseUser replaces a user's name in the reports that they shared. It does not authorise.
// The reports no longer open, and stay listed so that their workspaces see what to share again.
func (s *Service) EraseUser(ctx context.Context, callerID string) (done bool, err error) {
	_, err = s.reports.UpdateMany(ctx, bson.M{"maker": callerID}, bson.M{"$set": bson.M{"makerName": auth.ErasedName}})
	return err == nil, fault.Wrap(err, "erase a user's name in shared reports")
}
