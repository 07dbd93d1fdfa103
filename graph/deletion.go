package graph

import (
	"context"
	"time"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/auth/workspace"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) DeletedWorkspaces(ctx context.Context, first int, after *string) (*generated.WorkspaceConnection, error) {
	return list[generated.WorkspaceConnection](ctx, first, after, r.opts.Workspaces.DeletedWorkspaces, workspaceNode)
}

func (r mutationResolver) DeleteWorkspace(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.opts.Workspaces.DeleteWorkspace(ctx, auth.From(ctx), auth.WorkspaceID(id)))
}

func (r mutationResolver) RecoverWorkspace(ctx context.Context, id string) (*generated.WorkspacePayload, error) {
	recovered, err := r.opts.Workspaces.RecoverWorkspace(ctx, auth.From(ctx), auth.WorkspaceID(id))
	return workspacePayload(ctx, recovered, err)
}

func (r mutationResolver) EraseWorkspace(ctx context.Context, id string, password *string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.opts.Workspaces.EraseWorkspace(ctx, auth.From(ctx), auth.WorkspaceID(id), ptr.OrZero(password)))
}

func (r mutationResolver) DeleteUser(ctx context.Context, id string, eraseNow bool, password *string) (*generated.DeletePayload, error) {
	input := workspace.DeleteUserInput{ID: auth.UserID(id), EraseNow: eraseNow, Password: ptr.OrZero(password)}
	return deleted(ctx, id, r.opts.Workspaces.DeleteUser(ctx, auth.From(ctx), input))
}

func (r mutationResolver) RecoverUser(ctx context.Context, id string) (*generated.UserPayload, error) {
	recovered, err := r.opts.Workspaces.RecoverUser(ctx, auth.From(ctx), auth.UserID(id))
	return userPayload(ctx, recovered, err)
}

func (r mutationResolver) EraseUser(ctx context.Context, id string, password *string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.opts.Workspaces.EraseUser(ctx, auth.From(ctx), auth.UserID(id), ptr.OrZero(password)))
}

func deletionTimes(d *auth.Deletion) (deletedAt, erasesAt *time.Time) {
	if d == nil {
		return nil, nil
	}
	return &d.At, &d.ErasesAt
}
