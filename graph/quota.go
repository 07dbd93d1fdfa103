package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/auth"
)

func (r queryResolver) Quota(ctx context.Context) (*generated.Quota, error) {
	caller := auth.From(ctx)
	if anonymous, err := r.opts.Workspaces.Anonymous(caller.Address); caller.Unknown() && err == nil {
		caller = anonymous
	}
	status, err := r.opts.Links.Quota(ctx, caller)
	if err != nil || status.Limit == 0 {
		return &generated.Quota{}, err
	}
	quota := &generated.Quota{LinksPerHour: &status.Limit, Remaining: &status.Remaining}
	if status.ResetIn > 0 {
		quota.ResetsAt = new(r.opts.Now().Add(status.ResetIn))
	}
	return quota, nil
}
