package graph

import (
	"context"
	"slices"

	"hopline/graph/generated"
	"hopline/internal/access"
	"hopline/internal/account"
	"hopline/internal/paging"
)

var scopes = map[generated.Scope]access.Scope{
	generated.ScopeCreateLinks: access.CreateLinks,
	generated.ScopeReadLinks:   access.ReadLinks,
	generated.ScopeChangeLinks: access.ChangeLinks,
	generated.ScopeReadStats:   access.ReadStats,
	generated.ScopeManage:      access.Manage,
}

func (r queryResolver) APIKeys(ctx context.Context, first int, after, makerID *string) (*generated.APIKeyConnection, error) {
	read := func(ctx context.Context, caller access.Caller, page paging.Request) (paging.Page[account.Key], error) {
		return r.accounts.Keys(ctx, caller, access.UserID(orZero(makerID)), page)
	}
	return list[generated.APIKeyConnection](ctx, first, after, read, keyNode)
}

func (r mutationResolver) CreateAPIKey(ctx context.Context, given generated.CreateAPIKeyInput) (*generated.CreateAPIKeyPayload, error) {
	input := account.KeyInput{Name: given.Name, ExpiresAt: given.ExpiresAt}
	for _, name := range given.Scopes {
		input.Scopes = append(input.Scopes, scopes[name])
	}
	key, secret, err := r.accounts.CreateKey(ctx, access.From(ctx), input)
	node, problems, err := outcome(ctx, key, err, keyNode, "input")
	return &generated.CreateAPIKeyPayload{APIKey: node, Secret: orNull(secret), UserErrors: problems}, err
}

func (r mutationResolver) RevokeAPIKey(ctx context.Context, id string) (*generated.DeletePayload, error) {
	_, err := r.accounts.RevokeKey(ctx, access.From(ctx), id)
	return deleted(ctx, id, err)
}

func keyNode(k account.Key) generated.APIKey {
	return generated.APIKey{
		ID:         k.ID,
		Name:       k.Name,
		Hint:       k.Hint,
		Scopes:     scopeNames(k.Scopes),
		CreatedAt:  k.CreatedAt,
		ExpiresAt:  k.ExpiresAt,
		LastUsedAt: k.LastUsedAt,
		RevokedAt:  k.RevokedAt,
	}
}

// scopeNames leaves out [access.Admin], which has no name here so that nobody can ask to grant it.
func scopeNames(held []access.Scope) []generated.Scope {
	return slices.DeleteFunc(slices.Clone(generated.AllScope), func(name generated.Scope) bool {
		return !slices.Contains(held, scopes[name])
	})
}
