package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/ptr"
)

func (r queryResolver) Viewer(ctx context.Context) (*generated.Viewer, error) {
	workspace, err := r.currentWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	caller := auth.From(ctx)
	return &generated.Viewer{
		Workspace:          workspace,
		Scopes:             scopeNames(caller.Scopes),
		Admin:              caller.Has(auth.Admin),
		NeedsSecondFactor:  caller.NeedsSecondFactor,
		CanCreateWorkspace: r.opts.Workspaces.CanCreateWorkspace(caller),
	}, nil
}

func (r viewerResolver) User(ctx context.Context, _ *generated.Viewer) (*generated.User, error) {
	id := auth.From(ctx).User
	if id == "" {
		return nil, nil
	}
	self, err := r.opts.Users.Get(ctx, id)
	return new(userNode(self)), err
}

func (r mutationResolver) RenameUser(ctx context.Context, name string) (*generated.UserPayload, error) {
	renamed, err := r.opts.Users.Rename(ctx, auth.From(ctx), name)
	return userPayload(ctx, renamed, err)
}

func (r mutationResolver) ChangeEmail(ctx context.Context, email string, password *string) (*generated.ChangeEmailPayload, error) {
	changed, err := r.opts.Users.ChangeEmail(ctx, auth.From(ctx), email, ptr.OrZero(password))
	node, problems, err := outcome(ctx, changed, err, userNode)
	return &generated.ChangeEmailPayload{User: node, Mailed: node != nil && r.opts.Users.SendsMail(), UserErrors: problems}, err
}

func (r mutationResolver) ConfirmEmail(ctx context.Context, token string) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Users.ConfirmEmail(ctx, auth.From(ctx), token))
}

func (r mutationResolver) ChangePassword(ctx context.Context, current, next string) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Users.ChangePassword(ctx, auth.From(ctx), current, next))
}

func (r mutationResolver) RequestPasswordReset(ctx context.Context, email string) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Users.RequestReset(ctx, auth.From(ctx), email))
}

func (r mutationResolver) ResetPassword(ctx context.Context, token, next string) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Users.ResetPassword(ctx, auth.From(ctx), token, next))
}

func userPayload(ctx context.Context, changed user.User, err error) (*generated.UserPayload, error) {
	node, problems, err := outcome(ctx, changed, idAs(ctx, err, "userId"), userNode)
	return &generated.UserPayload{User: node, UserErrors: problems}, err
}

func userNode(u user.User) generated.User {
	deletedAt, erasesAt := deletionTimes(u.Deletion)
	return generated.User{
		ID:                string(u.ID),
		Email:             u.Email,
		Name:              u.Name,
		Plan:              toEnum[generated.Plan](u.Plan),
		Admin:             u.Admin,
		Suspended:         u.Suspended,
		CreatedAt:         u.CreatedAt,
		HasPassword:       !u.Passwordless,
		SingleSignOn:      u.SignOn != nil,
		SecondFactor:      u.SecondFactor,
		RecoveryCodesLeft: u.RecoveryCodesLeft,
		DeletedAt:         deletedAt,
		ErasesAt:          erasesAt,
	}
}
