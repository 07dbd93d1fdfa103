package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

func (r mutationResolver) MoveLinks(ctx context.Context, _ []string, to string) (*generated.UpdateLinksPayload, error) {
	caller := auth.From(ctx)
	if err := r.opts.Workspaces.CheckMove(ctx, caller, caller.Workspace, auth.WorkspaceID(to)); err != nil {
		return nil, err
	}
	return nil, fault.New(fault.Unavailable, "Links cannot be moved yet.")
}
