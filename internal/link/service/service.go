// Package service creates, edits, deletes and reads links for a caller, and authorises every call.
// It is all that the APIs are given of links.
//
// Refusals are [fault.Error] values that name the API's field, joined when there are several, and a refused
// call stores nothing. With MongoDB down, a call fails within 5 seconds, with an error that
// [mongodb.Unreachable] recognises. With Redis down, everything works, and each process counts quotas by itself.
package service

import (
	"context"

	"hopline/internal/auth"
	"hopline/internal/link/search"
	"hopline/internal/link/store"
	"hopline/internal/link/tag"
	"hopline/internal/link/utm"
	"hopline/internal/platform/ratelimit"
)

// Service acts on links for a caller. It also has the methods that list links, change tags and keep UTM templates.
// It is safe for concurrent use.
type Service struct {
	*search.Searcher
	*tag.Manager
	*utm.Templates
	store *store.Store
}

// New returns the service of a store.
func New(links *store.Store) *Service {
	return &Service{Searcher: search.New(links), Manager: tag.New(links), Templates: utm.New(links), store: links}
}

// Quota returns how many more links the caller may create. Its Limit is zero if there is none.
func (s *Service) Quota(ctx context.Context, caller auth.Caller) (ratelimit.Status, error) {
	if err := caller.Require(auth.CreateLinks); err != nil || s.store.Limiter == nil {
		return ratelimit.Status{}, err
	}
	return s.store.Limiter.Peek(ctx, s.store.LinkQuota(caller).Counters()...), nil
}

// ChargeEdit counts a change to something other than a link as one of the caller's edits.
// It refuses if they have none left, or if the disk has no room. An installation admin is never charged or refused.
func (s *Service) ChargeEdit(ctx context.Context, caller auth.Caller) error {
	if caller.Has(auth.Admin) {
		return nil
	}
	if err := s.store.DiskRoom(false); err != nil {
		return err
	}
	return s.store.EditQuota(caller).Reserve(ctx, 1)
}
