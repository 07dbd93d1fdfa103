// Package workspace knows the workspaces, who belongs to them, and the keys that act in them.
//
// A workspace never loses its last owner, and nobody grants more than they hold. Keys and
// invitations are stored only as hashes. A change of rights holds at once on the server that made
// it, and on the others within [trustFor]. Every change goes to the audit log.
//
// While MongoDB is down the admin key goes on working, and suspended workspaces stay suspended.
// Other callers get the database's error, since their rights cannot be known.
package workspace

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/platform/mongodb"
)

// Options holds what [Open] needs.
type Options struct {
	DB    *mongo.Database
	Users *user.Users
	Audit *audit.Log
	// AdminKey, unless it is empty, is the admin's key in place of any generated one.
	AdminKey string
	// BaseURL begins every invitation link.
	BaseURL string
	// OpenSignUp lets people sign up with no invitation.
	OpenSignUp bool
	// OpenWorkspaces lets any user create workspaces while sign-up is closed. Otherwise only admins may.
	OpenWorkspaces bool
	// Anonymous lets strangers shorten links.
	Anonymous bool
	Quotas    Quotas
	Logger    *slog.Logger
	Now       func() time.Time
}

// Accounts authenticates callers and manages workspaces. It is safe for concurrent use.
type Accounts struct {
	options Options

	installation, workspaces, members, invitations, keys, vouched *mongo.Collection

	// home is the admin's workspace, and anonymous the one that takes strangers' links.
	home, anonymous auth.WorkspaceID

	adminKey    atomic.Pointer[secretHash]
	grants      *grantCache
	suspensions suspensions
}

// Open reads the installation's own two workspaces, making them if no process has yet.
// A process then runs [Accounts.Watch].
func Open(ctx context.Context, o Options) (*Accounts, error) {
	a := &Accounts{
		options:      o,
		installation: o.DB.Collection(installation),
		workspaces:   o.DB.Collection(workspaces),
		members:      o.DB.Collection(members),
		invitations:  o.DB.Collection(invitations),
		keys:         o.DB.Collection(keys),
		vouched:      o.DB.Collection(vouched),
		grants:       newGrantCache(),
	}
	var err error
	if a.home, err = a.builtIn(ctx, "defaultWorkspace", 0, bson.M{"name": "Default", "plan": user.Unlimited}); err != nil {
		return nil, err
	}
	if a.anonymous, err = a.builtIn(ctx, "anonymousWorkspace", 0, bson.M{"name": "Anonymous links"}); err != nil {
		return nil, err
	}
	if o.AdminKey != "" {
		a.adminKey.Store(new(hashOf(o.AdminKey)))
	}
	if err := a.refresh(ctx); err != nil {
		return nil, err
	}
	return a, nil
}

// builtIn returns the id of a workspace that Hopline makes by itself. The id is random so that two
// installations' data can be merged. It is chosen first, in a document of a fixed name, so that
// processes which start together agree on it.
func (a *Accounts) builtIn(ctx context.Context, name string, age time.Duration, fields bson.M) (auth.WorkspaceID, error) {
	chosen, err := firstWritten[struct {
		Workspace auth.WorkspaceID `bson:"workspace"`
	}](ctx, a.installation, name, bson.M{"workspace": newWorkspaceID()})
	if err == nil {
		fields["createdAt"] = a.now().Add(-age)
		_, err = firstWritten[Workspace](ctx, a.workspaces, chosen.Workspace, fields)
	}
	if err != nil {
		return "", fmt.Errorf("make the %s: %w", name, err)
	}
	return chosen.Workspace, nil
}

func newWorkspaceID() auth.WorkspaceID { return auth.WorkspaceID(rand.Text()[:12]) }

func (a *Accounts) now() time.Time { return mongodb.Storable(a.options.Now()) }

// firstWritten inserts the document unless there is one with that id, and returns the one that won.
func firstWritten[T any](ctx context.Context, in *mongo.Collection, id any, fields bson.M) (T, error) {
	return mongodb.Upsert[T](ctx, in, id, bson.M{"$setOnInsert": fields})
}
