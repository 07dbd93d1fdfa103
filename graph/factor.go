package graph

import (
	"context"
	"encoding/base64"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/ptr"
)

func (r mutationResolver) SetUpSecondFactor(ctx context.Context, password *string) (*generated.SecondFactorSetupPayload, error) {
	setup, err := r.opts.Users.SetUpFactor(ctx, auth.From(ctx), ptr.OrZero(password))
	node, problems, err := outcome(ctx, setup, err, func(s user.FactorSetup) generated.SecondFactorSetup {
		return generated.SecondFactorSetup{Secret: s.Secret, URL: s.URL, QRCode: "data:image/png;base64," + base64.StdEncoding.EncodeToString(s.QRCode)}
	})
	return &generated.SecondFactorSetupPayload{Setup: node, UserErrors: problems}, err
}

func (r mutationResolver) ConfirmSecondFactor(ctx context.Context, code string) (*generated.RecoveryCodesPayload, error) {
	codes, err := r.opts.Users.ConfirmFactor(ctx, auth.From(ctx), code)
	return recoveryCodesPayload(ctx, codes, err)
}

func (r mutationResolver) ReplaceRecoveryCodes(ctx context.Context, code string) (*generated.RecoveryCodesPayload, error) {
	codes, err := r.opts.Users.ReplaceRecoveryCodes(ctx, auth.From(ctx), code)
	return recoveryCodesPayload(ctx, codes, err)
}

func (r mutationResolver) RemoveSecondFactor(ctx context.Context, code string) (*generated.UserPayload, error) {
	changed, err := r.opts.Users.RemoveFactor(ctx, auth.From(ctx), code)
	return userPayload(ctx, changed, err)
}

func (r mutationResolver) SetSecondFactorRequired(ctx context.Context, required bool) (*generated.WorkspacePayload, error) {
	changed, err := r.opts.Workspaces.RequireSecondFactor(ctx, auth.From(ctx), required)
	return workspacePayload(ctx, changed, err)
}

func recoveryCodesPayload(ctx context.Context, codes []string, err error) (*generated.RecoveryCodesPayload, error) {
	problems, err := userErrors(ctx, err)
	return &generated.RecoveryCodesPayload{RecoveryCodes: codes, UserErrors: problems}, err
}
