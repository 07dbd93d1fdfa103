package workspace

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

var (
	errNoMember  = fault.New(fault.NotFound, "This workspace has no such member.").On("userId")
	errLastOwner = fault.New(fault.Invalid, "A workspace needs an owner. Make another member an owner first.")
)

// Member is a user in a workspace.
type Member struct {
	User     user.User
	Role     Role
	JoinedAt time.Time
}

type storedMember struct {
	ID        string           `bson:"_id"`
	Workspace auth.WorkspaceID `bson:"workspace"`
	User      auth.UserID      `bson:"user"`
	Role      Role             `bson:"role"`
	CreatedAt time.Time        `bson:"createdAt"`
	// These two follow the deletion of the user and of the workspace, in its transaction. The membership
	// waits for a recovery, and counts for nothing until then.
	UserDeleted      bool `bson:"userDeleted,omitempty"`
	WorkspaceDeleted bool `bson:"workspaceDeleted,omitempty"`
}

func memberID(workspace auth.WorkspaceID, id auth.UserID) string {
	return string(workspace) + " " + string(id)
}

// Members lists the members of the caller's workspace, the last to join first. It needs [auth.Manage].
func (s *Service) Members(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Member], error) {
	page, err := listManaged[storedMember](ctx, caller, s.members, bson.M{}, request)
	if err != nil {
		return paging.Page[Member]{}, err
	}
	people, err := s.options.Users.GetMany(ctx, paging.Map(page, func(m storedMember) auth.UserID { return m.User }).Items)
	return paging.Map(page, func(m storedMember) Member { return Member{people[m.User], m.Role, m.CreatedAt} }), err
}

// SetRole changes a member's role. It needs [auth.Manage], and every scope of the role.
// The member's keys lose what the member loses.
func (s *Service) SetRole(ctx context.Context, caller auth.Caller, id auth.UserID, role Role) (Member, error) {
	if err := role.checkGrantedBy(caller); err != nil {
		return Member{}, err
	}
	var was Member
	err := s.manage(ctx, caller, func(ctx context.Context, _ manager) (err error) {
		if was, err = s.describeMember(ctx, caller.Workspace, id); err != nil {
			return err
		}
		if role != Owner {
			if err := s.stepDown(ctx, caller.Workspace, was); err != nil {
				return err
			}
		}
		_, err = s.members.UpdateByID(ctx, memberID(caller.Workspace, id), bson.M{"$set": bson.M{"role": role}})
		return fault.Wrap(err, "use %s", s.members.Name())
	})
	if err != nil {
		return Member{}, err
	}
	if was.Role != role {
		s.record(ctx, caller, "member.role_changed", string(id),
			map[string]string{"email": was.User.Email, "from": string(was.Role), "to": string(role)})
	}
	return Member{was.User, role, was.JoinedAt}, nil
}

// RemoveMember takes a user out of the caller's workspace, and revokes the keys and invitations
// that they made. Their links stay. It needs [auth.Manage].
func (s *Service) RemoveMember(ctx context.Context, caller auth.Caller, id auth.UserID) error {
	var removed Member
	err := s.manage(ctx, caller, func(ctx context.Context, _ manager) (err error) {
		removed, err = s.dropMember(ctx, caller.Workspace, id)
		return err
	})
	if err == nil {
		s.record(ctx, caller, "member.removed", string(id), map[string]string{"email": removed.User.Email})
	}
	return err
}

// Leave is [Service.RemoveMember] for the user who calls, whatever their role.
func (s *Service) Leave(ctx context.Context, caller auth.Caller) error {
	if err := caller.RequireUser(); err != nil {
		return err
	}
	err := s.inWorkspace(ctx, caller.Workspace, func(ctx context.Context, _ Workspace) error {
		_, err := s.dropMember(ctx, caller.Workspace, caller.User)
		return err
	})
	if err == nil {
		s.record(ctx, caller, "member.left", string(caller.User), nil)
	}
	return err
}

// AdoptAdmin makes the first admin the owner of the default workspace. It does nothing once that
// workspace has an owner, so every start may call it.
func (s *Service) AdoptAdmin(ctx context.Context, id auth.UserID) error {
	return s.inWorkspace(ctx, s.defaultWorkspace, func(ctx context.Context, _ Workspace) error {
		if err := s.checkOtherOwner(ctx, s.defaultWorkspace, ""); !errors.Is(err, errLastOwner) {
			return err
		}
		return s.addMember(ctx, s.defaultWorkspace, id, Owner)
	})
}

// member does not find a deleted user.
func (s *Service) member(ctx context.Context, workspace auth.WorkspaceID, id auth.UserID, missing error) (storedMember, error) {
	return mongodb.FindOne[storedMember](ctx, s.members, bson.M{"_id": memberID(workspace, id), "userDeleted": nil}, missing)
}

// describeMember also finds a deleted user, so that an owner can decide what they would come back to.
func (s *Service) describeMember(ctx context.Context, workspace auth.WorkspaceID, id auth.UserID) (Member, error) {
	member, err := mongodb.FindOne[storedMember](ctx, s.members, bson.M{"_id": memberID(workspace, id)}, errNoMember)
	if err != nil {
		return Member{}, err
	}
	person, err := s.options.Users.Get(ctx, id)
	return Member{person, member.Role, member.CreatedAt}, err
}

func (s *Service) addMember(ctx context.Context, workspace auth.WorkspaceID, id auth.UserID, role Role) error {
	_, err := s.members.InsertOne(ctx, storedMember{ID: memberID(workspace, id), Workspace: workspace, User: id, Role: role, CreatedAt: s.now()})
	if mongo.IsDuplicateKeyError(err) {
		return fault.New(fault.Invalid, "You already belong to this workspace.")
	}
	return fault.Wrap(err, "use %s", s.members.Name())
}

func (s *Service) dropMember(ctx context.Context, workspace auth.WorkspaceID, id auth.UserID) (Member, error) {
	member, err := s.describeMember(ctx, workspace, id)
	if err != nil {
		return Member{}, err
	}
	if err := s.stepDown(ctx, workspace, member); err != nil {
		return Member{}, err
	}
	// The member knows the secrets of these keys, so the keys must stay revoked if the member joins again.
	_, err = s.keys.UpdateMany(ctx, bson.M{"workspace": workspace, "maker": id, "revokedAt": nil}, bson.M{"$set": bson.M{"revokedAt": s.now()}})
	if err != nil {
		return Member{}, fault.Wrap(err, "use %s", s.keys.Name())
	}
	_, err = s.members.DeleteOne(ctx, bson.M{"_id": memberID(workspace, id)})
	return member, fault.Wrap(err, "use %s", s.members.Name())
}

// stepDown prepares for an owner to lose that role. It deletes their invitations, with which they
// could otherwise rejoin as an owner.
func (s *Service) stepDown(ctx context.Context, workspace auth.WorkspaceID, member Member) error {
	if member.Role != Owner {
		return nil
	}
	if err := s.checkOtherOwner(ctx, workspace, member.User.ID); err != nil {
		return err
	}
	_, err := s.invitations.DeleteMany(ctx, bson.M{"workspace": workspace, "maker": member.User.ID})
	return fault.Wrap(err, "use %s", s.invitations.Name())
}

func (s *Service) checkOtherOwner(ctx context.Context, workspace auth.WorkspaceID, than auth.UserID) error {
	other := bson.M{"workspace": workspace, "role": Owner, "user": bson.M{"$ne": than}, "userDeleted": nil}
	_, err := mongodb.FindOne[storedMember](ctx, s.members, other, errLastOwner)
	return err
}

// listManaged returns a page of what the caller's workspace has in a collection. It needs [auth.Manage].
func listManaged[T any](ctx context.Context, caller auth.Caller, in *mongo.Collection, filter bson.M, request paging.Request) (paging.Page[T], error) {
	if err := caller.Require(auth.Manage); err != nil {
		return paging.Page[T]{}, err
	}
	filter["workspace"] = caller.Workspace
	return paging.Find[T](ctx, in, filter, request)
}
