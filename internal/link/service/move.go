package service

import (
	"context"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// Move takes live links from the caller's workspace to another, as they are: with their codes, restrictions,
// blocks and history. Their clicks follow in the background. Its results are like those of [Service.UpdateMany].
func (s *Service) Move(ctx context.Context, caller auth.Caller, ids []link.ID, to auth.WorkspaceID) ([]link.Result, error) {
	if err := checkBulk(caller, EraseScope(caller), ids); err != nil {
		return nil, err
	}
	if err := s.CheckMove(ctx, caller, to); err != nil {
		return nil, err
	}
	refusals, err := s.refusalsOfHosts(ctx, ids, to)
	if err != nil {
		return nil, err
	}
	how := chargedEdit(caller, func(d *store.Document, now time.Time) error {
		d.Move(to, now)
		return refusals[d.ID.Host()]
	})
	how.Scope = EraseScope(caller)
	results, err := s.rewriteEach(ctx, ids, how)
	var moved []link.ID
	for i, result := range results {
		if result.Err == nil {
			moved = append(moved, ids[i])
		}
	}
	if s.store.OnMove != nil && len(moved) > 0 {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), mongodb.Timeout)
		defer cancel()
		s.store.OnMove(ctx, moved)
	}
	return results, err
}

// CheckMove refuses a caller who may move no link from their current workspace to that one.
func (s *Service) CheckMove(ctx context.Context, caller auth.Caller, to auth.WorkspaceID) error {
	return s.store.Workspaces.CheckMove(ctx, caller, caller.Workspace, to)
}

// refusalsOfHosts returns a refusal for each of the links' branded domains that the workspace has not verified.
// A domain serves only its own workspace's links.
func (s *Service) refusalsOfHosts(ctx context.Context, ids []link.ID, to auth.WorkspaceID) (map[string]error, error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	refusals := map[string]error{"": nil}
	for _, id := range ids {
		host := id.Host()
		if _, checked := refusals[host]; checked {
			continue
		}
		err := s.store.CheckDomain(ctx, to, host)
		if link.IsFailure(err) {
			return nil, err
		}
		if refusals[host] = nil; err != nil {
			refusals[host] = link.Invalid("", "The link is on %s, which the other workspace has not verified. "+
				"Add the domain there, remove it here, verify it there, and then move its links.", host)
		}
	}
	return refusals, nil
}
