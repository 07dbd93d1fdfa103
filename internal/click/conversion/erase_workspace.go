package conversion

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/mongodb"
)

// EraseWorkspace deletes a page of a workspace's conversions, and reports whether those were all.
func (s *Store) EraseWorkspace(ctx context.Context, workspace auth.WorkspaceID) (done bool, err error) {
	return mongodb.DeletePage(ctx, s.conversions, bson.M{"workspace": workspace}, mongodb.ErasePage)
}
