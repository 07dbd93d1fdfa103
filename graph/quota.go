package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/access"
)

func (r queryResolver) Quota(ctx context.Context) (*generated.Quota, error) {
	caller := access.From(ctx)
	if stranger, err := r.accounts.Anonymous(caller.Address); caller.ID == "" && err == nil {
		caller = stranger
	}
	status, err := r.links.Quota(ctx, caller)
	if err != nil || status.Limit == 0 {
		return &generated.Quota{}, err
	}
	quota := &generated.Quota{LinksPerHour: &status.Limit, Remaining: &status.Remaining}
	if status.ResetIn > 0 {
		quota.ResetsAt = new(r.now().Add(status.ResetIn))
	}
	return quota, nil
}
