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
}

func memberID(workspace auth.WorkspaceID, id auth.UserID) string {
	return string(workspace) + " " + string(id)
}

// Members lists the members of the caller's workspace, the last to join first. It needs [auth.Manage].
func (a *Accounts) Members(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Member], error) {
	page, err := listManaged[storedMember](ctx, caller, a.members, bson.M{}, request)
	if err != nil {
		return paging.Page[Member]{}, err
	}
	people, err := a.options.Users.GetMany(ctx, paging.Map(page, func(m storedMember) auth.UserID { return m.User }).Items)
	return paging.Map(page, func(m storedMember) Member { return Member{people[m.User], m.Role, m.CreatedAt} }), err
}

// SetRole changes a member's role. It needs [auth.Manage], and every scope of the role.
// The member's keys lose what the member loses.
func (a *Accounts) SetRole(ctx context.Context, caller auth.Caller, id auth.UserID, role Role) (Member, error) {
	if err := role.checkGrantedBy(caller); err != nil {
		return Member{}, err
	}
	var was Member
	err := a.manage(ctx, caller, func(ctx context.Context, _ authority) (err error) {
		if was, err = a.describeMember(ctx, caller.Workspace, id); err != nil {
			return err
		}
		if role != Owner {
			if err := a.stepDown(ctx, caller.Workspace, was); err != nil {
				return err
			}
		}
		_, err = a.members.UpdateByID(ctx, memberID(caller.Workspace, id), bson.M{"$set": bson.M{"role": role}})
		return failure(a.members, err)
	})
	if err != nil {
		return Member{}, err
	}
	if was.Role != role {
		a.record(ctx, caller, "member.role_changed", string(id),
			map[string]string{"email": was.User.Email, "from": string(was.Role), "to": string(role)})
	}
	return Member{was.User, role, was.JoinedAt}, nil
}

// RemoveMember takes a user out of the caller's workspace, and revokes the keys and invitations
// that they made. Their links stay. It needs [auth.Manage].
func (a *Accounts) RemoveMember(ctx context.Context, caller auth.Caller, id auth.UserID) error {
	var removed Member
	err := a.manage(ctx, caller, func(ctx context.Context, _ authority) (err error) {
		removed, err = a.dropMember(ctx, caller.Workspace, id)
		return err
	})
	if err == nil {
		a.record(ctx, caller, "member.removed", string(id), map[string]string{"email": removed.User.Email})
	}
	return err
}

// Leave is [Accounts.RemoveMember] for the user who calls, whatever their role.
func (a *Accounts) Leave(ctx context.Context, caller auth.Caller) error {
	if err := caller.RequireUser(); err != nil {
		return err
	}
	err := a.inWorkspace(ctx, caller.Workspace, func(ctx context.Context, _ Workspace) error {
		_, err := a.dropMember(ctx, caller.Workspace, caller.User)
		return err
	})
	if err == nil {
		a.record(ctx, caller, "member.left", string(caller.User), nil)
	}
	return err
}

// AdoptAdmin makes the first admin the owner of the default workspace. It does nothing once that
// workspace has an owner, so every start may call it.
func (a *Accounts) AdoptAdmin(ctx context.Context, id auth.UserID) error {
	return a.inWorkspace(ctx, a.home, func(ctx context.Context, _ Workspace) error {
		if err := a.checkOtherOwner(ctx, a.home, ""); !errors.Is(err, errLastOwner) {
			return err
		}
		return a.addMember(ctx, a.home, id, Owner)
	})
}

func (a *Accounts) member(ctx context.Context, workspace auth.WorkspaceID, id auth.UserID, missing error) (storedMember, error) {
	return mongodb.FindOne[storedMember](ctx, a.members, bson.M{"_id": memberID(workspace, id)}, missing)
}

func (a *Accounts) describeMember(ctx context.Context, workspace auth.WorkspaceID, id auth.UserID) (Member, error) {
	member, err := a.member(ctx, workspace, id, errNoMember)
	if err != nil {
		return Member{}, err
	}
	person, err := a.options.Users.Get(ctx, id)
	return Member{person, member.Role, member.CreatedAt}, err
}

func (a *Accounts) addMember(ctx context.Context, workspace auth.WorkspaceID, id auth.UserID, role Role) error {
	_, err := a.members.InsertOne(ctx, storedMember{memberID(workspace, id), workspace, id, role, a.now()})
	if mongo.IsDuplicateKeyError(err) {
		return fault.New(fault.Invalid, "You already belong to this workspace.")
	}
	return failure(a.members, err)
}

func (a *Accounts) dropMember(ctx context.Context, workspace auth.WorkspaceID, id auth.UserID) (Member, error) {
	member, err := a.describeMember(ctx, workspace, id)
	if err != nil {
		return Member{}, err
	}
	if err := a.stepDown(ctx, workspace, member); err != nil {
		return Member{}, err
	}
	// They have seen these keys, so the keys must not come back to life if they join again.
	_, err = a.keys.UpdateMany(ctx, bson.M{"workspace": workspace, "maker": id, "revokedAt": nil}, bson.M{"$set": bson.M{"revokedAt": a.now()}})
	if err != nil {
		return Member{}, failure(a.keys, err)
	}
	_, err = a.members.DeleteOne(ctx, bson.M{"_id": memberID(workspace, id)})
	return member, failure(a.members, err)
}

// stepDown lets an owner stop being one. Their invitations go, or they could accept one themselves.
func (a *Accounts) stepDown(ctx context.Context, workspace auth.WorkspaceID, member Member) error {
	if member.Role != Owner {
		return nil
	}
	if err := a.checkOtherOwner(ctx, workspace, member.User.ID); err != nil {
		return err
	}
	_, err := a.invitations.DeleteMany(ctx, bson.M{"workspace": workspace, "maker": member.User.ID})
	return failure(a.invitations, err)
}

func (a *Accounts) checkOtherOwner(ctx context.Context, workspace auth.WorkspaceID, than auth.UserID) error {
	_, err := mongodb.FindOne[storedMember](ctx, a.members, bson.M{"workspace": workspace, "role": Owner, "user": bson.M{"$ne": than}}, errLastOwner)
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
