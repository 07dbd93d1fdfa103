package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/auth/workspace"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) Invitations(ctx context.Context, first int, after *string) (*generated.InvitationConnection, error) {
	return list[generated.InvitationConnection](ctx, first, after, r.opts.Workspaces.Invitations, invitationNode)
}

func (r queryResolver) Invitation(ctx context.Context, token string) (*generated.InvitationPreview, error) {
	invitation, workspace, err := r.opts.Workspaces.PreviewInvitation(ctx, token)
	if fault.CodeOf(err).Correctable() {
		return nil, nil
	}
	return &generated.InvitationPreview{
		WorkspaceName: workspace.Name, Role: toEnum[generated.Role](invitation.Role), ExpiresAt: invitation.ExpiresAt, Email: ptr.OrNil(invitation.Email),
	}, err
}

func (r mutationResolver) CreateInvitation(ctx context.Context, role generated.Role, email *string) (*generated.CreateInvitationPayload, error) {
	invitation, url, err := r.opts.Workspaces.Invite(ctx, auth.From(ctx), fromEnum[workspace.Role](role), ptr.OrZero(email))
	node, problems, err := outcome(ctx, invitation, err, invitationNode)
	return &generated.CreateInvitationPayload{Invitation: node, URL: ptr.OrNil(url), UserErrors: problems}, err
}

func (r mutationResolver) RevokeInvitation(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.opts.Workspaces.RevokeInvitation(ctx, auth.From(ctx), id))
}

func (r mutationResolver) AcceptInvitation(ctx context.Context, token string) (*generated.MembershipPayload, error) {
	membership, err := r.opts.Workspaces.AcceptInvitation(ctx, auth.From(ctx), token)
	node, problems, err := outcome(ctx, membership, asArgument(err, "invitation", "token"), membershipNode)
	return &generated.MembershipPayload{Membership: node, UserErrors: problems}, err
}

func invitationNode(i workspace.Invitation) generated.Invitation {
	return generated.Invitation{ID: i.ID, Role: toEnum[generated.Role](i.Role), Email: ptr.OrNil(i.Email), CreatedAt: i.CreatedAt, ExpiresAt: i.ExpiresAt}
}
