package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// patience bounds the wait for a MongoDB that is down or frozen.
const patience = 4 * time.Second

var errNoLongerOwner = fault.New(fault.Forbidden, "You no longer manage this workspace.")

// authority is the standing of a caller who manages a workspace.
type authority struct {
	// maker is the user, or the one who made the calling key. It is empty for the admin key and its keys.
	maker auth.UserID
	// key is nil unless a key of the workspace calls.
	key *Key
}

// manage makes a change that needs [auth.Manage]. It reads the caller's standing afresh, so that
// an owner who was just removed cannot use a server's last second of trust to get back in.
func (a *Accounts) manage(ctx context.Context, caller auth.Caller, change func(context.Context, authority) error) error {
	if err := caller.Require(auth.Manage); err != nil {
		return err
	}
	return a.inWorkspace(ctx, caller.Workspace, func(ctx context.Context, workspace Workspace) error {
		if workspace.Suspended {
			return auth.ErrSuspended
		}
		by := authority{maker: caller.User}
		if id, ok := strings.CutPrefix(caller.ID, keyCaller); ok {
			key, err := mongodb.FindOne[Key](ctx, a.keys, bson.M{"_id": id, "revokedAt": nil}, errRevokedKey)
			if err != nil {
				return err
			}
			by = authority{maker: key.Maker, key: &key}
		}
		if by.maker != "" {
			owner := bson.M{"_id": memberID(workspace.ID, by.maker), "role": Owner}
			if _, err := mongodb.FindOne[storedMember](ctx, a.members, owner, errNoLongerOwner); err != nil {
				return err
			}
		}
		return change(ctx, by)
	})
}

// inWorkspace makes a change in a transaction that first writes to the workspace. Changes to one
// workspace thus take turns, and two owners cannot each leave believing that the other stays.
func (a *Accounts) inWorkspace(ctx context.Context, id auth.WorkspaceID, change func(context.Context, Workspace) error) error {
	return a.transact(ctx, func(ctx context.Context) error {
		workspace, err := a.updateWorkspace(ctx, id, bson.M{"$inc": bson.M{"revision": 1}})
		if err != nil {
			return err
		}
		return change(ctx, workspace)
	})
}

// transact makes all of a change or none of it. It runs the change again after a conflict.
func (a *Accounts) transact(ctx context.Context, change func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := mongodb.Transact(ctx, a.options.DB, change)
	a.settle(err)
	return err
}

// settle forgets the rights that a transaction may have changed. An error that is no refusal may hide a commit.
func (a *Accounts) settle(err error) {
	if _, refused := errors.AsType[*fault.Error](err); !refused {
		a.grants.forget()
	}
}

// record adds a change to the audit log of the caller's workspace.
func (a *Accounts) record(ctx context.Context, caller auth.Caller, action audit.Action, target string, details map[string]string) {
	a.options.Audit.Record(ctx, caller, audit.Event{Workspace: caller.Workspace, Action: action, Target: target, Details: details})
}

// failure adds the collection's name to an error of the driver, if there is one.
func failure(in *mongo.Collection, err error) error {
	if err != nil {
		return fmt.Errorf("use %s: %w", in.Name(), err)
	}
	return nil
}
