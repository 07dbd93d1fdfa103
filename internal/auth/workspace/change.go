package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// dbTimeout bounds the wait for a MongoDB that is down or frozen.
const dbTimeout = 4 * time.Second

var (
	errNoLongerOwner = fault.New(fault.Forbidden, "You no longer manage this workspace.")
	errDeleted       = fault.New(fault.Forbidden, "This workspace is deleted.")
)

// manager identifies the caller who is managing a workspace.
type manager struct {
	// maker is the calling user, or the user who created the calling key. It is empty for the admin key
	// and the keys that it created.
	maker auth.UserID
	// key is the calling API key. It is nil for a user and for the admin key.
	key *Key
}

// manage makes a change that needs [auth.Manage]. It reads the caller's rights again inside the
// transaction, so that an owner who was just removed cannot use cached rights to get back in.
func (s *Service) manage(ctx context.Context, caller auth.Caller, change func(context.Context, manager) error) error {
	if err := caller.Require(auth.Manage); err != nil {
		return err
	}
	return s.changeAs(ctx, caller, []Role{Owner}, change)
}

// changeAs makes a change if the caller, or the maker of the calling key, has one of the roles now.
func (s *Service) changeAs(ctx context.Context, caller auth.Caller, roles []Role, change func(context.Context, manager) error) error {
	return s.inWorkspace(ctx, caller.Workspace, func(ctx context.Context, workspace Workspace) error {
		if workspace.Suspended {
			return auth.ErrSuspended
		}
		by := manager{maker: caller.User}
		if id, ok := strings.CutPrefix(caller.ID, keyCaller); ok {
			key, err := mongodb.FindOne[Key](ctx, s.keys, bson.M{"_id": id, "revokedAt": nil}, errRevokedKey)
			if err != nil {
				return err
			}
			by = manager{maker: key.Maker, key: &key}
		}
		if by.maker != "" {
			member, err := s.member(ctx, workspace.ID, by.maker, errNoLongerOwner)
			if err != nil {
				return err
			}
			if !slices.Contains(roles, member.Role) {
				return errNoLongerOwner
			}
		}
		return change(ctx, by)
	})
}

// inWorkspace makes a change in a transaction that locks a workspace which is not deleted.
func (s *Service) inWorkspace(ctx context.Context, id auth.WorkspaceID, change func(context.Context, Workspace) error) error {
	return s.transact(ctx, func(ctx context.Context) error {
		workspace, err := s.lock(ctx, id)
		if err != nil {
			return err
		}
		if workspace.Deletion != nil {
			return errDeleted
		}
		return change(ctx, workspace)
	})
}

// lock writes to a workspace, so that the transactions that change it take turns. Two owners thus cannot
// each leave believing that the other stays.
func (s *Service) lock(ctx context.Context, id auth.WorkspaceID) (Workspace, error) {
	return s.updateWorkspace(ctx, id, bson.M{"$inc": bson.M{"revision": 1}})
}

// transact makes all of a change or none of it. It runs the change again after a conflict.
func (s *Service) transact(ctx context.Context, change func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, dbTimeout)
	defer cancel()
	err := mongodb.Transact(ctx, s.options.DB, change)
	s.invalidateGrants(err)
	return err
}

// invalidateGrants empties the cache of rights after a transaction, unless a fault aborted it.
// After any other error the transaction may have committed.
func (s *Service) invalidateGrants(err error) {
	if _, refused := errors.AsType[*fault.Error](err); !refused {
		s.grants.invalidate()
	}
}

// record adds a change to the audit log of the caller's workspace.
func (s *Service) record(ctx context.Context, caller auth.Caller, action audit.Action, target string, details map[string]string) {
	s.options.Audit.Record(ctx, caller, audit.Event{Workspace: caller.Workspace, Action: action, Target: target, Details: details})
}
