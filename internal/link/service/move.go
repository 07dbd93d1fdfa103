package service

import (
	"cmp"
	"context"
	"time"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// maxUnfinishedMoves bounds the work that one link can have waiting.
const maxUnfinishedMoves = 10

// Move takes live links from the caller's workspace to another, as they are: with their codes, restrictions,
// blocks and history. An admin reaches the links of every workspace. Their clicks follow in the background.
// Its results are like those of [Service.UpdateMany].
func (s *Service) Move(ctx context.Context, caller auth.Caller, ids []link.ID, to auth.WorkspaceID) ([]link.Result, error) {
	scope := auth.Manage
	if caller.Has(auth.Admin) {
		scope = auth.Admin
	}
	if err := checkBulk(caller, scope, ids); err != nil {
		return nil, err
	}
	sources, err := s.checkSources(ctx, caller, ids, to)
	if err != nil {
		return nil, err
	}
	hosts, err := s.refusalsOfHosts(ctx, ids, to)
	if err != nil {
		return nil, err
	}
	how := chargedEdit(caller, func(d *store.Document, now time.Time) error {
		refusal, checked := sources[d.Workspace]
		if !checked {
			return link.NotFound("id") // Someone else has just moved it.
		}
		if len(d.MovedFrom) >= maxUnfinishedMoves {
			return link.OverLimit("", "The link's clicks have still to follow it through %d moves. Try again in a minute.", maxUnfinishedMoves)
		}
		d.Move(to, now)
		return cmp.Or(refusal, hosts[d.ID.Host()])
	})
	how.Scope, how.AnyWorkspace = scope, scope == auth.Admin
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

// checkSources returns each workspace that the links may come from, with the refusal of its links or nil.
// If there is only one, its refusal is that of the whole call.
func (s *Service) checkSources(ctx context.Context, caller auth.Caller, ids []link.ID, to auth.WorkspaceID) (_ map[auth.WorkspaceID]error, err error) {
	sources := []auth.WorkspaceID{caller.Workspace}
	if caller.Has(auth.Admin) {
		if sources, err = s.store.WorkspacesOf(ctx, ids); err != nil {
			return nil, err
		}
	}
	refusals := map[auth.WorkspaceID]error{}
	for _, from := range sources {
		err := s.store.Workspaces.CheckMove(ctx, caller, from, to)
		if err != nil && (len(sources) == 1 || link.IsFailure(err)) {
			return nil, err
		}
		refusals[from] = err
	}
	return refusals, nil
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
