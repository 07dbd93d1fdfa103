package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// maxNamedWorkspaces is how many workspaces a refusal lists.
const maxNamedWorkspaces = 5

var errUserNotDeleted = fault.New(fault.Invalid, "That user is not deleted.").On("id")

// DeleteUserInput describes the deletion of a user.
type DeleteUserInput struct {
	ID auth.UserID
	// EraseNow leaves out the wait. For that, a calling user must pass [user.Users.Confirm] with Password.
	EraseNow bool
	Password string
}

// DeleteUser stops a user with their sessions and keys, and has them erased when the trash's period is
// over. It refuses the last admin, and a workspace's last owner. It needs that user, or [auth.Admin].
func (s *Service) DeleteUser(ctx context.Context, caller auth.Caller, input DeleteUserInput) error {
	if err := requireUserOrAdmin(caller); err != nil {
		return err
	}
	self := caller.User != "" && input.ID == caller.User
	if !self && !caller.Has(auth.Admin) {
		return fault.New(fault.Forbidden, "Only an installation admin can delete another user.")
	}
	if input.EraseNow {
		if err := s.confirmErasure(ctx, caller, input.Password); err != nil {
			return err
		}
	}
	var repeat bool
	deleted, err := s.changeUserDeletion(ctx, caller, input.ID, func(ctx context.Context, person user.User) (*auth.Deletion, error) {
		deletion := person.Deletion
		if repeat = deletion != nil; !repeat {
			deletion = s.newDeletion()
		}
		deletion.ByAdmin = deletion.ByAdmin || !self
		if input.EraseNow {
			deletion = s.erasingNow(*deletion)
		}
		if repeat {
			return deletion, nil
		}
		return deletion, s.checkNotLastOwner(ctx, person.ID, self)
	})
	switch {
	case err != nil:
	case input.EraseNow:
		s.recordUserErasure(ctx, caller, input.ID)
	case !repeat:
		s.userChanged(ctx, caller, "user.deleted", deleted, map[string]string{})
	}
	return err
}

// RecoverUser undoes [Service.DeleteUser], but for their sessions. It needs [auth.Admin].
func (s *Service) RecoverUser(ctx context.Context, caller auth.Caller, id auth.UserID) (user.User, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return user.User{}, err
	}
	recovered, err := s.changeUserDeletion(ctx, caller, id, func(_ context.Context, person user.User) (*auth.Deletion, error) {
		switch {
		case person.Deletion == nil:
			return nil, errUserNotDeleted
		case person.Deletion.Final(s.now()):
			return nil, errFinal
		default:
			return nil, nil
		}
	})
	if err != nil {
		return user.User{}, err
	}
	s.userChanged(ctx, caller, "user.recovered", recovered, map[string]string{})
	return recovered, nil
}

// EraseUser is [Service.DeleteUser] with EraseNow, for a user who is deleted already. It needs [auth.Admin].
func (s *Service) EraseUser(ctx context.Context, caller auth.Caller, id auth.UserID, password string) error {
	if err := caller.Require(auth.Admin); err != nil {
		return err
	}
	person, err := s.options.Users.Get(ctx, id)
	if err != nil {
		return err
	}
	if person.Deletion == nil {
		return errUserNotDeleted
	}
	return s.DeleteUser(ctx, caller, DeleteUserInput{ID: id, EraseNow: true, Password: password})
}

// recordUserErasure writes an entry that does not name the user, since their erasure may already be over.
func (s *Service) recordUserErasure(ctx context.Context, caller auth.Caller, id auth.UserID) {
	if caller.User == id {
		caller.Name = auth.ErasedName
	}
	s.options.Audit.Record(ctx, caller, audit.Event{Action: "user.erasure_requested", Target: string(id)})
}

// changeUserDeletion gives a user the deletion that next returns, or none.
func (s *Service) changeUserDeletion(ctx context.Context, caller auth.Caller, id auth.UserID, next func(context.Context, user.User) (*auth.Deletion, error)) (changed user.User, err error) {
	err = s.transact(ctx, func(ctx context.Context) error {
		person, err := s.options.Users.Get(ctx, id)
		if err != nil {
			return err
		}
		deletion, err := next(ctx, person)
		if err != nil {
			return err
		}
		if changed, err = s.options.Users.SetDeletion(ctx, caller, person, deletion); err != nil {
			return err
		}
		return s.markMembers(ctx, bson.M{"user": id}, "userDeleted", deletion != nil)
	})
	return changed, err
}

// checkNotLastOwner locks each workspace that a user owns, and refuses if any would be left with no owner.
func (s *Service) checkNotLastOwner(ctx context.Context, id auth.UserID, self bool) error {
	owned, err := mongodb.FindAll[storedMember](ctx, s.members, bson.M{"user": id, "role": Owner, "workspaceDeleted": nil})
	if err != nil {
		return err
	}
	var names []string
	for _, member := range owned {
		workspace, err := s.lock(ctx, member.Workspace)
		if err == nil {
			err = s.checkOtherOwner(ctx, member.Workspace, id)
		}
		if errors.Is(err, errLastOwner) {
			names = append(names, "“"+workspace.Name+"”")
		} else if err != nil {
			return err
		}
	}
	if len(names) > maxNamedWorkspaces {
		names = append(names[:maxNamedWorkspaces], fmt.Sprint("and ", len(names)-maxNamedWorkspaces, " more"))
	}
	switch list := strings.Join(names, ", "); {
	case list == "":
		return nil
	case self:
		return fault.New(fault.Invalid, "You are the last owner of %s. First make another member an owner there, or delete the workspace.", list).On("id")
	default:
		return fault.New(fault.Invalid, "This user is the last owner of %s. First suspend them and take the workspace over, or delete it.", list).On("id")
	}
}
