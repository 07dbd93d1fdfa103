package bundle

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/mongodb"
)

// EraseWorkspace deletes a page of a workspace's bundles, and reports whether those were all. It does not authorise.
func (s *Store) EraseWorkspace(ctx context.Context, workspace auth.WorkspaceID) (done bool, err error) {
	return mongodb.DeletePage(ctx, s.bundles, bson.M{"workspace": workspace}, mongodb.ErasePage)
}
