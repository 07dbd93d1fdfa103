package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) AllUsers(ctx context.Context, first int, after, email *string) (*generated.UserConnection, error) {
	page, err := r.opts.Users.List(ctx, auth.From(ctx), ptr.OrZero(email), pageRequest(first, after))
	return connect[generated.UserConnection](page, after, userNode), err
}

func (r queryResolver) AllWorkspaces(ctx context.Context, first int, after *string) (*generated.WorkspaceConnection, error) {
	return list[generated.WorkspaceConnection](ctx, first, after, r.opts.Workspaces.AllWorkspaces, workspaceNode)
}

func (r queryResolver) AnonymousWorkspace(ctx context.Context) (*generated.Workspace, error) {
	found, err := r.opts.Workspaces.AnonymousWorkspace(ctx, auth.From(ctx))
	return new(workspaceNode(found)), err
}

func (r mutationResolver) SetUserAdmin(ctx context.Context, id string, admin bool) (*generated.UserPayload, error) {
	changed, err := r.opts.Workspaces.SetAdmin(ctx, auth.From(ctx), auth.UserID(id), admin)
	return userPayload(ctx, changed, err)
}

func (r mutationResolver) TakeOverWorkspace(ctx context.Context, id string, userID *string) (*generated.WorkspacePayload, error) {
	taken, err := r.opts.Workspaces.TakeOver(ctx, auth.From(ctx), auth.WorkspaceID(id), auth.UserID(ptr.OrZero(userID)))
	return workspacePayload(ctx, taken, err)
}

func (r mutationResolver) SetUserSuspended(ctx context.Context, id string, suspended bool) (*generated.UserPayload, error) {
	changed, err := r.opts.Workspaces.SuspendUser(ctx, auth.From(ctx), auth.UserID(id), suspended)
	return userPayload(ctx, changed, err)
}

func (r mutationResolver) SetUserPlan(ctx context.Context, id string, plan generated.Plan) (*generated.UserPayload, error) {
	changed, err := r.opts.Workspaces.SetUserPlan(ctx, auth.From(ctx), auth.UserID(id), fromEnum[user.Plan](plan))
	return userPayload(ctx, changed, err)
}

func (r mutationResolver) SetWorkspaceSuspended(ctx context.Context, id string, suspended bool) (*generated.WorkspacePayload, error) {
	changed, err := r.opts.Moderation.SuspendWorkspace(ctx, auth.From(ctx), auth.WorkspaceID(id), suspended)
	return workspacePayload(ctx, changed, err)
}

func (r mutationResolver) SetWorkspacePlan(ctx context.Context, id string, plan *generated.Plan, linksPerHour *int) (*generated.WorkspacePayload, error) {
	changed, err := r.opts.Workspaces.SetWorkspacePlan(ctx, auth.From(ctx), auth.WorkspaceID(id), fromEnum[user.Plan](ptr.OrZero(plan)), linksPerHour)
	return workspacePayload(ctx, changed, err)
}
