package workspace

import (
	"cmp"
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// TakeOver makes a user, or else the caller, an owner of an abandoned workspace: one whose owners are all
// suspended or deleted. It needs [auth.Admin].
func (s *Service) TakeOver(ctx context.Context, caller auth.Caller, id auth.WorkspaceID, owner auth.UserID) (Workspace, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return Workspace{}, err
	}
	if id == s.anonymous {
		return Workspace{}, fault.New(fault.Invalid, "The workspace of anonymous links has no members. Admins can manage it as it is.").On("id")
	}
	person, err := s.options.Users.Get(ctx, cmp.Or(owner, caller.User))
	if fault.CodeOf(err) == fault.NotFound || (err == nil && !person.Active()) {
		err = fault.New(fault.Invalid, "Name a new owner who has an account, and is neither suspended nor deleted.").On("userId")
	}
	if err != nil {
		return Workspace{}, err
	}
	var taken Workspace
	err = s.inWorkspace(ctx, id, func(ctx context.Context, workspace Workspace) error {
		taken = workspace
		if err := s.checkAbandoned(ctx, id); err != nil {
			return err
		}
		promoted, err := s.members.UpdateByID(ctx, memberID(id, person.ID), bson.M{"$set": bson.M{"role": Owner}})
		if err != nil || promoted.MatchedCount > 0 {
			return fault.Wrap(err, "use %s", s.members.Name())
		}
		return s.addMember(ctx, id, person.ID, Owner)
	})
	if errors.Is(err, errDeleted) {
		err = fault.New(fault.Invalid, "That workspace is deleted. Recover it first.").On("id")
	}
	if err != nil {
		return Workspace{}, err
	}
	s.recordAdminAction(ctx, caller, "workspace.taken_over", taken, map[string]string{"owner": string(person.ID)})
	caller.Workspace = id
	s.record(ctx, caller, "member.role_changed", string(person.ID), map[string]string{"email": person.Email, "to": string(Owner)})
	return taken, nil
}

func (s *Service) checkAbandoned(ctx context.Context, id auth.WorkspaceID) error {
	return mongodb.Each(ctx, s.members, bson.M{"workspace": id, "role": Owner}, func(owner *storedMember) error {
		people, err := s.options.Users.GetMany(ctx, []auth.UserID{owner.User})
		if person, exists := people[owner.User]; exists && person.Active() {
			return fault.New(fault.Invalid, "%s owns that workspace, and can invite you. If they have left, suspend them first.", person.Email).On("id")
		}
		return err
	})
}

// CheckMove returns a fault unless the caller may move links from one workspace to another. An admin may
// for any two, and a signed-in user for two that they own. Neither workspace may be deleted or suspended.
func (s *Service) CheckMove(ctx context.Context, caller auth.Caller, from, to auth.WorkspaceID) error {
	if !caller.Has(auth.Admin) {
		if err := cmp.Or(caller.Require(auth.Manage), caller.RequireUser()); err != nil {
			return err
		}
	}
	source, err := s.owned(ctx, caller, from, errNoLongerOwner)
	if err != nil {
		return err
	}
	if err := source.checkOpen(); err != nil {
		return err
	}
	target, err := s.owned(ctx, caller, to, fault.New(fault.NotFound, "You own no such workspace. Links can move only to one that you own.").On("toWorkspaceId"))
	switch {
	case err != nil:
		return err
	case to == from:
		return fault.New(fault.Invalid, "The links are in that workspace already.").On("toWorkspaceId")
	case to == s.anonymous:
		return fault.New(fault.Invalid, "Links cannot move to the workspace of anonymous links.").On("toWorkspaceId")
	case target.checkOpen() != nil:
		return fault.New(fault.Invalid, "Links cannot move to a workspace that is suspended or deleted.").On("toWorkspaceId")
	default:
		return nil
	}
}

// owned returns a workspace, also a deleted one, if the caller is an admin or a user who owns it now.
// For someone who is no member of it, the error is missing.
func (s *Service) owned(ctx context.Context, caller auth.Caller, id auth.WorkspaceID, missing error) (Workspace, error) {
	workspace, err := mongodb.FindOne[Workspace](ctx, s.workspaces, bson.M{"_id": id}, missing)
	if err != nil || caller.Has(auth.Admin) {
		return workspace, err
	}
	member, err := s.member(ctx, id, caller.User, missing)
	if err != nil {
		return Workspace{}, err
	}
	if member.Role != Owner {
		return Workspace{}, fault.New(fault.Forbidden, "Only an owner of “%s” can do this.", workspace.Name)
	}
	self, err := s.options.Users.Get(ctx, caller.User)
	if err == nil && workspace.locksOut(self) {
		err = auth.ErrNeedsSecondFactor
	}
	return workspace, err
}
