package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/auth/workspace"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) Memberships(ctx context.Context, first int, after *string) (*generated.MembershipConnection, error) {
	return list[generated.MembershipConnection](ctx, first, after, r.opts.Workspaces.Workspaces, membershipNode)
}

func (r queryResolver) Members(ctx context.Context, first int, after *string) (*generated.MemberConnection, error) {
	return list[generated.MemberConnection](ctx, first, after, r.opts.Workspaces.Members, memberNode)
}

func (r mutationResolver) CreateWorkspace(ctx context.Context, name string) (*generated.WorkspacePayload, error) {
	made, err := r.opts.Workspaces.CreateWorkspace(ctx, auth.From(ctx), name)
	return workspacePayload(ctx, made, err)
}

func (r mutationResolver) RenameWorkspace(ctx context.Context, name string) (*generated.WorkspacePayload, error) {
	renamed, err := r.opts.Workspaces.RenameWorkspace(ctx, auth.From(ctx), name)
	return workspacePayload(ctx, renamed, err)
}

func (r mutationResolver) LeaveWorkspace(ctx context.Context) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Workspaces.Leave(ctx, auth.From(ctx)))
}

func (r mutationResolver) SetMemberRole(ctx context.Context, userID string, role generated.Role) (*generated.MemberPayload, error) {
	member, err := r.opts.Workspaces.SetRole(ctx, auth.From(ctx), auth.UserID(userID), fromEnum[workspace.Role](role))
	node, problems, err := outcome(ctx, member, err, memberNode)
	return &generated.MemberPayload{Member: node, UserErrors: problems}, err
}

func (r mutationResolver) RemoveMember(ctx context.Context, userID string) (*generated.DeletePayload, error) {
	return deleted(ctx, userID, r.opts.Workspaces.RemoveMember(ctx, auth.From(ctx), auth.UserID(userID)))
}

// currentWorkspace returns nil for a user who belongs to none.
func (r *resolver) currentWorkspace(ctx context.Context) (*generated.Workspace, error) {
	workspace, err := r.opts.Workspaces.Current(ctx, auth.From(ctx))
	if fault.CodeOf(err) == fault.NotFound {
		return nil, nil
	}
	return new(workspaceNode(workspace)), err
}

func workspacePayload(ctx context.Context, changed workspace.Workspace, err error) (*generated.WorkspacePayload, error) {
	node, problems, err := outcome(ctx, changed, idAs(ctx, err, "workspaceId"), workspaceNode)
	return &generated.WorkspacePayload{Workspace: node, UserErrors: problems}, err
}

func workspaceNode(w workspace.Workspace) generated.Workspace {
	deletedAt, erasesAt := deletionTimes(w.Deletion)
	return generated.Workspace{
		ID:                   string(w.ID),
		Name:                 w.Name,
		Plan:                 ptr.OrNil(toEnum[generated.Plan](w.Plan)),
		LinksPerHour:         w.LinksPerHour,
		Suspended:            w.Suspended,
		CreatedAt:            w.CreatedAt,
		RequiresSecondFactor: w.RequiresSecondFactor,
		DeletedAt:            deletedAt,
		ErasesAt:             erasesAt,
	}
}

func membershipNode(m workspace.Membership) generated.Membership {
	return generated.Membership{Workspace: new(workspaceNode(m.Workspace)), Role: toEnum[generated.Role](m.Role)}
}

// memberNode leaves out the user's plan and suspension, which a workspace must not see.
func memberNode(m workspace.Member) generated.Member {
	return generated.Member{
		UserID:       string(m.User.ID),
		Email:        m.User.Email,
		Name:         m.User.Name,
		Role:         toEnum[generated.Role](m.Role),
		JoinedAt:     m.JoinedAt,
		SecondFactor: m.User.SecondFactor,
		Deleted:      m.User.Deletion != nil,
	}
}
