package account

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/access"
	"hopline/internal/database"
)

// Describe returns those of the workspaces that exist. It does not authorise.
func (a *Accounts) Describe(ctx context.Context, ids ...access.WorkspaceID) (map[access.WorkspaceID]Workspace, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := database.FindAll[Workspace](ctx, a.workspaces, bson.M{"_id": bson.M{"$in": ids}})
	byID := make(map[access.WorkspaceID]Workspace, len(found))
	for _, workspace := range found {
		byID[workspace.ID] = workspace
	}
	return byID, err
}
