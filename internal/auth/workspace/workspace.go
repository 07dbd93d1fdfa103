package workspace

import (
	"context"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

const (
	maxNameLength = 100
	// maxMemberships is how many workspaces a user may be in and still create another.
	maxMemberships = 100
)

var errNoWorkspace = fault.New(fault.NotFound, "There is no such workspace.").On("id")

// Workspace is the owner of links and clicks.
type Workspace struct {
	ID   auth.WorkspaceID `bson:"_id"`
	Name string           `bson:"name"`
	// Plan is empty unless an admin has set one. Each member's own plan then applies.
	Plan user.Plan `bson:"plan,omitempty"`
	// LinksPerHour, unless it is nil, overrides every plan.
	LinksPerHour *int      `bson:"linksPerHour,omitempty"`
	Suspended    bool      `bson:"suspended"`
	CreatedAt    time.Time `bson:"createdAt"`
	// RequiresSecondFactor leaves a member who has none without any scope.
	RequiresSecondFactor bool `bson:"requiresSecondFactor,omitempty"`
	// Deletion is nil unless the workspace is deleted.
	Deletion *auth.Deletion `bson:"deletion,omitempty"`
}

// checkOpen refuses a workspace that is deleted or suspended.
func (w Workspace) checkOpen() error {
	switch {
	case w.Deletion != nil:
		return errDeleted
	case w.Suspended:
		return auth.ErrSuspended
	default:
		return nil
	}
}

// locksOut reports whether the person lacks a second factor that the workspace requires.
func (w Workspace) locksOut(person user.User) bool {
	return w.RequiresSecondFactor && !person.SecondFactor
}

// Membership is a workspace as one of its members sees it.
type Membership struct {
	Workspace Workspace
	Role      Role
}

// Current returns the workspace in which the caller acts, or a NOT_FOUND fault if there is none.
func (s *Service) Current(ctx context.Context, caller auth.Caller) (Workspace, error) {
	if caller.Unknown() {
		return Workspace{}, caller.RequireUser()
	}
	return s.workspace(ctx, caller.Workspace)
}

// Workspaces lists the workspaces of the calling user that are not deleted, most recently joined first.
func (s *Service) Workspaces(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Membership], error) {
	return s.memberships(ctx, caller, bson.M{"workspaceDeleted": nil}, request)
}

func (s *Service) memberships(ctx context.Context, caller auth.Caller, filter bson.M, request paging.Request) (paging.Page[Membership], error) {
	if err := caller.RequireUser(); err != nil {
		return paging.Page[Membership]{}, err
	}
	filter["user"] = caller.User
	page, err := paging.Find[storedMember](ctx, s.members, filter, request)
	if err != nil {
		return paging.Page[Membership]{}, err
	}
	ids := paging.Map(page, func(m storedMember) auth.WorkspaceID { return m.Workspace }).Items
	byID, err := s.Describe(ctx, ids...)
	return paging.Map(page, func(m storedMember) Membership { return Membership{byID[m.Workspace], m.Role} }), err
}

// CanCreateWorkspace reports whether the caller is a user who may create workspaces. An owner can
// take codes on the default domain and invite anybody, so where sign-up is closed only admins may.
func (s *Service) CanCreateWorkspace(caller auth.Caller) bool {
	return caller.User != "" && (s.options.OpenSignUp || s.options.OpenWorkspaces || caller.Has(auth.Admin))
}

// CreateWorkspace makes a workspace whose owner is the user who calls, if [Service.CanCreateWorkspace].
func (s *Service) CreateWorkspace(ctx context.Context, caller auth.Caller, name string) (Workspace, error) {
	if err := caller.RequireUser(); err != nil {
		return Workspace{}, err
	}
	if !s.CanCreateWorkspace(caller) {
		return Workspace{}, fault.New(fault.Forbidden, "Only the installation's admin can create a workspace here. Ask them for one.")
	}
	name, err := cleanName(name)
	if err != nil {
		return Workspace{}, err
	}
	workspace := Workspace{ID: newWorkspaceID(), Name: name, CreatedAt: s.now()}
	adding, cancel := context.WithTimeout(ctx, dbTimeout)
	defer cancel()
	err = mongodb.Limit{
		In: s.members, Owner: string(caller.User), Filter: bson.M{"user": caller.User}, Most: maxMemberships,
		Full: fault.New(fault.LimitExceeded, "You are in %d workspaces. Leave or erase one before you create another.", maxMemberships),
	}.Add(adding, func(ctx context.Context) error {
		if _, err := s.workspaces.InsertOne(ctx, workspace); err != nil {
			return fault.Wrap(err, "use %s", s.workspaces.Name())
		}
		return s.addMember(ctx, workspace.ID, caller.User, Owner)
	})
	s.invalidateGrants(err)
	if err != nil {
		return Workspace{}, err
	}
	caller.Workspace = workspace.ID
	s.record(ctx, caller, "workspace.created", string(workspace.ID), map[string]string{"name": name})
	return workspace, nil
}

// RenameWorkspace names the caller's workspace. It needs [auth.Manage].
func (s *Service) RenameWorkspace(ctx context.Context, caller auth.Caller, name string) (Workspace, error) {
	var renamed Workspace
	err := s.manage(ctx, caller, func(ctx context.Context, _ manager) error {
		name, err := cleanName(name)
		if err == nil {
			renamed, err = s.updateWorkspace(ctx, caller.Workspace, bson.M{"$set": bson.M{"name": name}})
		}
		return err
	})
	if err != nil {
		return Workspace{}, err
	}
	s.record(ctx, caller, "workspace.renamed", string(renamed.ID), map[string]string{"name": renamed.Name})
	return renamed, nil
}

// RequireSecondFactor sets whether the members of the caller's workspace need a second factor. It needs
// a user with [auth.Manage], who cannot turn it on without having one.
func (s *Service) RequireSecondFactor(ctx context.Context, caller auth.Caller, required bool) (Workspace, error) {
	if err := caller.RequireUser(); err != nil {
		return Workspace{}, err
	}
	var changed Workspace
	err := s.manage(ctx, caller, func(ctx context.Context, _ manager) error {
		self, err := s.options.Users.Get(ctx, caller.User)
		if err == nil && required && !self.SecondFactor {
			err = fault.New(fault.Invalid, "Set up a second factor for your own account first, or this would lock you out.").On("required")
		}
		if err == nil {
			changed, err = s.updateWorkspace(ctx, caller.Workspace, bson.M{"$set": bson.M{"requiresSecondFactor": required}})
		}
		return err
	})
	if err != nil {
		return Workspace{}, err
	}
	s.record(ctx, caller, "workspace.second_factor_changed", string(changed.ID), map[string]string{"required": strconv.FormatBool(required)})
	return changed, nil
}

func (s *Service) workspace(ctx context.Context, id auth.WorkspaceID) (Workspace, error) {
	return mongodb.FindOne[Workspace](ctx, s.workspaces, bson.M{"_id": id}, errNoWorkspace)
}

func (s *Service) updateWorkspace(ctx context.Context, id auth.WorkspaceID, update bson.M) (Workspace, error) {
	return mongodb.UpdateOne[Workspace](ctx, s.workspaces, bson.M{"_id": id}, update, errNoWorkspace)
}

// cleanName checks the name of a workspace or key, and returns it without the space around it.
func cleanName(name string) (string, error) {
	if name = strings.TrimSpace(name); name == "" {
		return "", fault.New(fault.Invalid, "A name is needed.").On("name")
	}
	return name, fault.CheckLine("name", "name", name, maxNameLength)
}

// Describe returns those of the workspaces that exist. It does not authorise.
func (s *Service) Describe(ctx context.Context, ids ...auth.WorkspaceID) (map[auth.WorkspaceID]Workspace, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := mongodb.FindAll[Workspace](ctx, s.workspaces, bson.M{"_id": bson.M{"$in": ids}})
	byID := make(map[auth.WorkspaceID]Workspace, len(found))
	for _, workspace := range found {
		byID[workspace.ID] = workspace
	}
	return byID, err
}
