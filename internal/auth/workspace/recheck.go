package workspace

import (
	"context"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Recheck is an [auth.Recheck]. It reads MongoDB each time, so a worker sees a change at once.
func (a *Accounts) Recheck(ctx context.Context, id auth.WorkspaceID, callerID string, started time.Time, scopes ...auth.Scope) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	workspace, err := a.workspace(ctx, id)
	if err != nil {
		return err
	}
	// Admins go on overseeing the anonymous links while those are suspended.
	if workspace.Suspended && id != a.anonymous {
		return auth.ErrSuspended
	}
	var held []auth.Scope
	if key, ok := strings.CutPrefix(callerID, keyCaller); ok {
		held, err = a.scopesOfKey(ctx, id, key)
	} else if person, ok := strings.CutPrefix(callerID, userCaller); ok {
		held, err = a.scopesOfUser(ctx, id, auth.UserID(person), started)
	} else if callerID == adminCallerID {
		held, err = a.scopesOfAdminKey(ctx, id, started)
	}
	if fault.CodeOf(err) == fault.Internal {
		return err
	}
	if err != nil || slices.ContainsFunc(scopes, func(s auth.Scope) bool { return !slices.Contains(held, s) }) {
		return auth.ErrLapsed
	}
	return nil
}

func (a *Accounts) scopesOfKey(ctx context.Context, workspace auth.WorkspaceID, id string) ([]auth.Scope, error) {
	key, err := mongodb.FindOne[Key](ctx, a.keys, bson.M{"_id": id, "workspace": workspace, "revokedAt": nil}, errRevokedKey)
	if err != nil || a.isPast(key.ExpiresAt) {
		return nil, err
	}
	_, role, err := a.makerOf(ctx, key)
	return role.limit(key.Scopes), err
}

// scopesOfUser gives none to a member who joined after the work started: their removal ended it for good.
func (a *Accounts) scopesOfUser(ctx context.Context, workspace auth.WorkspaceID, id auth.UserID, started time.Time) ([]auth.Scope, error) {
	person, err := a.options.Users.Get(ctx, id)
	if err != nil || person.Suspended {
		return nil, err
	}
	var scopes []auth.Scope
	if person.Admin {
		if scopes = []auth.Scope{auth.Admin}; workspace == a.anonymous {
			return append(scopes, overseeing()...), nil
		}
	}
	member, err := a.member(ctx, workspace, id, errNoMember)
	if err != nil || member.CreatedAt.After(started) {
		return nil, err
	}
	return append(scopes, member.Role.scopes()...), nil
}

// scopesOfAdminKey gives none if the key has been replaced since the work started.
func (a *Accounts) scopesOfAdminKey(ctx context.Context, workspace auth.WorkspaceID, started time.Time) ([]auth.Scope, error) {
	replaced, err := mongodb.FindOne[bson.Raw](ctx, a.installation, bson.M{"_id": replacementID, "at": bson.M{"$gt": started}}, nil)
	if err != nil || replaced != nil {
		return nil, err
	}
	caller, err := a.asAdminKey(workspace)
	return caller.Scopes, err
}
