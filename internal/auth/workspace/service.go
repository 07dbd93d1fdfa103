// Package workspace manages workspaces, their members and their API keys, and authenticates callers.
//
// A workspace never loses its last owner, and nobody can grant a scope that they lack. Keys and
// invitations are stored only as hashes. A change of rights applies at once on the server that made
// it, and on the others within [grantTTL]. Every change goes to the audit log.
//
// While MongoDB is down the admin key goes on working, and suspended or deleted workspaces stay so.
// Other callers get the database's error, since their rights cannot be known.
package workspace

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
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
	// Anonymous lets people shorten links without a credential.
	Anonymous bool
	// Admission lets people in by single sign-on with no invitation.
	Admission Admission
	// TrashRetention is how long a deleted user or workspace can be recovered.
	TrashRetention time.Duration
	// OnDelete is called after a workspace is deleted. It may be nil.
	OnDelete func(context.Context, auth.WorkspaceID)
	Quotas   Quotas
	Logger   *slog.Logger
	Now      func() time.Time
}

// Service authenticates callers and manages workspaces. It is safe for concurrent use.
type Service struct {
	options Options

	installation, workspaces, members, invitations, keys, adminInvited *mongo.Collection

	// defaultWorkspace is the admin's workspace, and anonymous holds the links created without a credential.
	defaultWorkspace, anonymous auth.WorkspaceID

	adminKey atomic.Pointer[secretHash]
	grants   *grantCache
	stopped  stopped
}

// Open reads the installation's own two workspaces, making them if no process has yet. A process
// then runs [Service.Watch].
func Open(ctx context.Context, o Options) (*Service, error) {
	s := &Service{
		options:      o,
		installation: o.DB.Collection(installation),
		workspaces:   o.DB.Collection(workspaces),
		members:      o.DB.Collection(members),
		invitations:  o.DB.Collection(invitations),
		keys:         o.DB.Collection(keys),
		adminInvited: o.DB.Collection(adminInvited),
		grants:       newGrantCache(),
	}
	var err error
	if s.defaultWorkspace, err = s.builtIn(ctx, "defaultWorkspace", 0, bson.M{"name": "Default", "plan": user.Unlimited}); err != nil {
		return nil, err
	}
	if s.anonymous, err = s.builtIn(ctx, "anonymousWorkspace", 0, bson.M{"name": "Anonymous links"}); err != nil {
		return nil, err
	}
	if o.Admission.Workspace == DefaultWorkspace {
		s.options.Admission.Workspace = s.defaultWorkspace
	}
	if o.AdminKey != "" {
		s.adminKey.Store(new(hashOf(o.AdminKey)))
	}
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// builtIn returns the id of a workspace that Hopline makes by itself. The id is random so that two
// installations' data can be merged. It is chosen first, in a document of a fixed name, so that
// processes which start together agree on it.
func (s *Service) builtIn(ctx context.Context, name string, age time.Duration, fields bson.M) (auth.WorkspaceID, error) {
	chosen, err := getOrInsert[struct {
		Workspace auth.WorkspaceID `bson:"workspace"`
	}](ctx, s.installation, name, bson.M{"workspace": newWorkspaceID()})
	if err == nil {
		fields["createdAt"] = s.now().Add(-age)
		_, err = getOrInsert[Workspace](ctx, s.workspaces, chosen.Workspace, fields)
	}
	return chosen.Workspace, fault.Wrap(err, "make the %s", name)
}

func newWorkspaceID() auth.WorkspaceID { return auth.WorkspaceID(rand.Text()[:12]) }

func (s *Service) now() time.Time { return mongodb.Storable(s.options.Now()) }

// getOrInsert inserts the document unless there is one with that id, and returns the stored one.
func getOrInsert[T any](ctx context.Context, in *mongo.Collection, id any, fields bson.M) (T, error) {
	return mongodb.Upsert[T](ctx, in, id, bson.M{"$setOnInsert": fields})
}
