package graph

import (
	"context"

	"hopline/graph/engine"
	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/auth/sso"
	"hopline/internal/platform/ptr"
)

func (r mutationResolver) StartSignOn(ctx context.Context, invitation *string, connect bool, password, next *string) (*generated.StartSignOnPayload, error) {
	if err := r.cookies.allow(ctx); err != nil {
		return nil, err
	}
	var page string
	intent, err := r.opts.Workspaces.PrepareSignOn(ctx, auth.From(ctx), sso.Intent{Invitation: ptr.OrZero(invitation), Next: ptr.OrZero(next)}, connect, ptr.OrZero(password))
	if err == nil {
		page, err = r.opts.SignOn.Begin(ctx, engine.RequestOf(ctx).Response, intent)
	}
	problems, err := userErrors(ctx, err)
	return &generated.StartSignOnPayload{URL: ptr.OrNil(page), UserErrors: problems}, err
}

func (r mutationResolver) DisconnectSignOn(ctx context.Context, password *string) (*generated.UserPayload, error) {
	changed, err := r.opts.Users.Disconnect(ctx, auth.From(ctx), ptr.OrZero(password))
	return userPayload(ctx, changed, err)
}
