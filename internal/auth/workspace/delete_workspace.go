package workspace

import (
	"cmp"
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

var errFinal = fault.New(fault.Invalid, "It is being erased, so it can no longer be recovered.").On("id")

// TrashRetention returns how long a deleted user or workspace can be recovered.
func (s *Service) TrashRetention() time.Duration { return s.options.TrashRetention }

func (s *Service) newDeletion() *auth.Deletion {
	now := s.now()
	return &auth.Deletion{At: now, ErasesAt: now.Add(s.options.TrashRetention)}
}

// erasingNow returns the deletion with its wait ended.
func (s *Service) erasingNow(deletion auth.Deletion) *auth.Deletion {
	deletion.ErasesAt, deletion.Erasing = s.now(), true
	return &deletion
}

// DeleteWorkspace stops a workspace with its links and keys, and has it erased when the trash's period is
// over. A repeat keeps that time. It needs a user who owns it, or [auth.Admin].
func (s *Service) DeleteWorkspace(ctx context.Context, caller auth.Caller, id auth.WorkspaceID) error {
	var repeat bool
	deleted, err := s.changeDeletion(ctx, caller, id, func(ctx context.Context, workspace Workspace) (*auth.Deletion, error) {
		if id == s.defaultWorkspace || id == s.anonymous {
			return nil, fault.New(fault.Invalid, "The default workspace and that of anonymous links cannot be deleted.").On("id")
		}
		member, err := s.member(ctx, id, caller.User, nil)
		deletion, byAdmin := cmp.Or(workspace.Deletion, s.newDeletion()), member.Role != Owner
		repeat = workspace.Deletion != nil && (deletion.ByAdmin || deletion.Erasing || !byAdmin)
		deletion.ByAdmin = deletion.ByAdmin || byAdmin
		return deletion, err
	})
	if err != nil || repeat {
		return err
	}
	s.recordAdminAction(ctx, caller, "workspace.deleted", deleted, map[string]string{})
	if s.options.OnDelete != nil {
		s.options.OnDelete(ctx, id)
	}
	return nil
}

// RecoverWorkspace undoes [Service.DeleteWorkspace]. What an admin deleted, only an admin can recover.
func (s *Service) RecoverWorkspace(ctx context.Context, caller auth.Caller, id auth.WorkspaceID) (Workspace, error) {
	recovered, err := s.changeDeletion(ctx, caller, id, func(_ context.Context, workspace Workspace) (*auth.Deletion, error) {
		if err := checkDeleted(caller, workspace); err != nil {
			return nil, err
		}
		if workspace.Deletion.Final(s.now()) {
			return nil, errFinal
		}
		return nil, nil
	})
	if err != nil {
		return Workspace{}, err
	}
	s.recordAdminAction(ctx, caller, "workspace.recovered", recovered, map[string]string{})
	return recovered, nil
}

// EraseWorkspace ends the wait of a deleted workspace. Whoever may recover it may, and a user must
// pass [user.Users.Confirm] with the password.
func (s *Service) EraseWorkspace(ctx context.Context, caller auth.Caller, id auth.WorkspaceID, password string) error {
	if err := s.confirmErasure(ctx, caller, password); err != nil {
		return err
	}
	_, err := s.changeDeletion(ctx, caller, id, func(_ context.Context, workspace Workspace) (*auth.Deletion, error) {
		if err := checkDeleted(caller, workspace); err != nil {
			return nil, err
		}
		return s.erasingNow(*workspace.Deletion), nil
	})
	if err == nil {
		// The erasure may already be over, so this entry names nothing that it would have to remove.
		s.options.Audit.Record(ctx, caller, audit.Event{Action: "workspace.erasure_requested", Target: string(id)})
	}
	return err
}

// confirmErasure keeps a stolen session from doing what cannot be undone.
func (s *Service) confirmErasure(ctx context.Context, caller auth.Caller, password string) error {
	if caller.User == "" {
		return nil
	}
	return s.options.Users.Confirm(ctx, caller, password)
}

// checkDeleted refuses a workspace that is not deleted, or whose deletion is not the caller's to change.
func checkDeleted(caller auth.Caller, workspace Workspace) error {
	switch {
	case workspace.Deletion == nil:
		return fault.New(fault.Invalid, "That workspace is not deleted.").On("id")
	case workspace.Deletion.ByAdmin && !caller.Has(auth.Admin):
		return fault.New(fault.Forbidden, "An admin deleted that workspace, so only an admin can recover or erase it.")
	default:
		return nil
	}
}

// changeDeletion gives a workspace the deletion that next returns, or none. The owner of a suspended
// workspace is refused, since they could destroy what the admin is looking into.
func (s *Service) changeDeletion(ctx context.Context, caller auth.Caller, id auth.WorkspaceID, next func(context.Context, Workspace) (*auth.Deletion, error)) (changed Workspace, err error) {
	if err := requireUserOrAdmin(caller); err != nil {
		return Workspace{}, err
	}
	err = s.changeStopped(ctx, func(ctx context.Context) error {
		workspace, err := s.owned(ctx, caller, id, fault.New(fault.NotFound, "You own no such workspace.").On("id"))
		if err != nil {
			return err
		}
		if workspace.Suspended && !caller.Has(auth.Admin) {
			return auth.ErrSuspended
		}
		deletion, err := next(ctx, workspace)
		if err != nil {
			return err
		}
		if changed, err = s.updateWorkspace(ctx, id, bson.M{"$set": bson.M{"deletion": deletion}}); err != nil {
			return err
		}
		return s.markMembers(ctx, bson.M{"workspace": id}, "workspaceDeleted", deletion != nil)
	})
	return changed, err
}

// markMembers sets or removes one of the marks of deletion in [storedMember].
func (s *Service) markMembers(ctx context.Context, filter bson.M, mark string, deleted bool) error {
	operator := "$unset"
	if deleted {
		operator = "$set"
	}
	_, err := s.members.UpdateMany(ctx, filter, bson.M{operator: bson.M{mark: true}})
	return fault.Wrap(err, "use %s", s.members.Name())
}

func requireUserOrAdmin(caller auth.Caller) error {
	if caller.Has(auth.Admin) {
		return nil
	}
	return caller.RequireUser()
}

// DeletedWorkspaces lists the deleted workspaces that the calling user owns.
func (s *Service) DeletedWorkspaces(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Workspace], error) {
	page, err := s.memberships(ctx, caller, bson.M{"role": Owner, "workspaceDeleted": true}, request)
	return paging.Map(page, func(m Membership) Workspace { return m.Workspace }), err
}
