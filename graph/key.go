package graph

import (
	"context"
	"slices"

	"hopline/graph/generated"
	"hopline/internal/auth"
	"hopline/internal/auth/workspace"
	"hopline/internal/platform/ptr"
)

var scopes = map[generated.Scope]auth.Scope{
	generated.ScopeCreateLinks:       auth.CreateLinks,
	generated.ScopeReadLinks:         auth.ReadLinks,
	generated.ScopeChangeLinks:       auth.ChangeLinks,
	generated.ScopeReadStats:         auth.ReadStats,
	generated.ScopeManage:            auth.Manage,
	generated.ScopeRecordConversions: auth.RecordConversions,
}

func (r queryResolver) APIKeys(ctx context.Context, first int, after, makerID *string) (*generated.APIKeyConnection, error) {
	page, err := r.opts.Workspaces.Keys(ctx, auth.From(ctx), auth.UserID(ptr.OrZero(makerID)), pageRequest(first, after))
	return connect[generated.APIKeyConnection](page, after, keyNode), err
}

func (r mutationResolver) CreateAPIKey(ctx context.Context, given generated.CreateAPIKeyInput) (*generated.CreateAPIKeyPayload, error) {
	input := workspace.KeyInput{Name: given.Name, ExpiresAt: given.ExpiresAt}
	for _, name := range given.Scopes {
		input.Scopes = append(input.Scopes, scopes[name])
	}
	key, secret, err := r.opts.Workspaces.CreateKey(ctx, auth.From(ctx), input)
	node, problems, err := outcome(ctx, key, err, keyNode, "input")
	return &generated.CreateAPIKeyPayload{APIKey: node, Secret: ptr.OrNil(secret), UserErrors: problems}, err
}

func (r mutationResolver) RevokeAPIKey(ctx context.Context, id string) (*generated.DeletePayload, error) {
	_, err := r.opts.Workspaces.RevokeKey(ctx, auth.From(ctx), id)
	return deleted(ctx, id, err)
}

func keyNode(k workspace.Key) generated.APIKey {
	return generated.APIKey{
		ID:         k.ID,
		Name:       k.Name,
		Hint:       k.Hint,
		Scopes:     scopeNames(k.Scopes),
		CreatedAt:  k.CreatedAt,
		ExpiresAt:  k.ExpiresAt,
		LastUsedAt: k.LastUsedAt,
		RevokedAt:  k.RevokedAt,
		MakerID:    ptr.OrNil(string(k.Maker)),
	}
}

// scopeNames leaves out [auth.Admin], which has no name here so that nobody can ask to grant it.
func scopeNames(held []auth.Scope) []generated.Scope {
	return slices.DeleteFunc(slices.Clone(generated.AllScope), func(name generated.Scope) bool {
		return !slices.Contains(held, scopes[name])
	})
}
