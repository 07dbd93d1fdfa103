package service

import (
	"context"

	"hopline/internal/auth"
	"hopline/internal/platform/ratelimit"
)

// Quota returns how many more links the caller may create. Its Limit is zero if there is none.
func (s *Service) Quota(ctx context.Context, caller auth.Caller) (ratelimit.Status, error) {
	if err := caller.Require(auth.CreateLinks); err != nil || s.store.Limiter == nil {
		return ratelimit.Status{}, err
	}
	return s.store.Limiter.Peek(ctx, s.store.LinkQuota(caller).Counters()...), nil
}

// ChargeEdit counts a change to something other than a link as one of the caller's edits.
// It refuses if they have none left, or if the disk has no room.
func (s *Service) ChargeEdit(ctx context.Context, caller auth.Caller) error {
	if err := s.store.DiskRoom(false); err != nil {
		return err
	}
	return s.store.EditQuota(caller).Reserve(ctx, 1)
}
