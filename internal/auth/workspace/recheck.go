package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Recheck is an [auth.Recheck]. It reads MongoDB each time, so a worker sees a change at once.
func (s *Service) Recheck(ctx context.Context, id auth.WorkspaceID, callerID string, started time.Time, scopes ...auth.Scope) error {
	ctx, cancel := context.WithTimeout(ctx, dbTimeout)
	defer cancel()
	workspace, err := s.workspace(ctx, id)
	if errors.Is(err, errNoWorkspace) || workspace.Deletion != nil {
		return auth.ErrLapsed
	}
	if err != nil {
		return err
	}
	// Admins can still manage the anonymous links while that workspace is suspended.
	if workspace.Suspended && id != s.anonymous {
		return auth.ErrSuspended
	}
	var held []auth.Scope
	if key, ok := strings.CutPrefix(callerID, keyCaller); ok {
		held, err = s.scopesOfKey(ctx, workspace, key)
	} else if person, ok := strings.CutPrefix(callerID, userCaller); ok {
		held, err = s.scopesOfUser(ctx, workspace, auth.UserID(person), started)
	} else if callerID == adminCallerID {
		held, err = s.scopesOfAdminKey(ctx, id, started)
	}
	if fault.CodeOf(err) == fault.Internal {
		return err
	}
	if err != nil || slices.ContainsFunc(scopes, func(scope auth.Scope) bool { return !slices.Contains(held, scope) }) {
		return auth.ErrLapsed
	}
	return nil
}

func (s *Service) scopesOfKey(ctx context.Context, workspace Workspace, id string) ([]auth.Scope, error) {
	key, err := mongodb.FindOne[Key](ctx, s.keys, bson.M{"_id": id, "workspace": workspace.ID, "revokedAt": nil}, errRevokedKey)
	if err != nil || s.isPast(key.ExpiresAt) {
		return nil, err
	}
	_, scopes, err := s.makerOf(ctx, workspace, key)
	return scopes, err
}

// scopesOfUser returns no scopes for a member who joined after the work started. They were removed
// in between, which ends their work permanently.
func (s *Service) scopesOfUser(ctx context.Context, workspace Workspace, id auth.UserID, started time.Time) ([]auth.Scope, error) {
	person, err := s.options.Users.Get(ctx, id)
	if err != nil || !person.Active() {
		return nil, err
	}
	var scopes []auth.Scope
	if person.Admin {
		if scopes = []auth.Scope{auth.Admin}; workspace.ID == s.anonymous {
			return append(scopes, anonymousAdminScopes()...), nil
		}
	}
	member, err := s.member(ctx, workspace.ID, id, errNoMember)
	if err != nil || member.CreatedAt.After(started) || workspace.locksOut(person) {
		return nil, err
	}
	return append(scopes, member.Role.scopes()...), nil
}

// scopesOfAdminKey gives none if the key has been replaced since the work started.
func (s *Service) scopesOfAdminKey(ctx context.Context, workspace auth.WorkspaceID, started time.Time) ([]auth.Scope, error) {
	replaced, err := mongodb.FindOne[bson.Raw](ctx, s.installation, bson.M{"_id": replacementID, "at": bson.M{"$gt": started}}, nil)
	if err != nil || replaced != nil {
		return nil, err
	}
	caller, err := s.asAdminKey(workspace)
	return caller.Scopes, err
}
