package moderation

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/workspace"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// Restore undoes a takedown, and leaves every other block in place. It needs [auth.Admin].
func (svc *Service) Restore(ctx context.Context, caller auth.Caller, subject Subject) error {
	if err := caller.Require(auth.Admin); err != nil {
		return err
	}
	subject, err := subject.canonical()
	if err != nil {
		return err
	}
	t, err := mongodb.FindOne[Takedown](ctx, svc.takedowns, bson.M{"_id": subject.key()},
		fault.New(fault.NotFound, "That is not taken down. A list, a provider or a wider takedown may be what blocks it.").On("subject"))
	if err != nil {
		return err
	}
	return svc.undo(ctx, caller, t)
}

// SuspendWorkspace is [workspace.Service.SuspendWorkspace], but reinstating a workspace also undoes its
// takedown, which would go on blocking its links. The takedowns of single links and of hosts stay.
func (svc *Service) SuspendWorkspace(ctx context.Context, caller auth.Caller, id auth.WorkspaceID, suspended bool) (workspace.Workspace, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return workspace.Workspace{}, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), decisionTimeout)
	defer cancel()
	if !suspended {
		t, err := mongodb.FindOne[*Takedown](ctx, svc.takedowns, bson.M{"_id": Subject{Workspace: id}.key()}, nil)
		if t != nil {
			// Keep undo from lifting the suspension, so that the workspace stays suspended until its links are unblocked.
			t.AlreadyBlocked = true
			err = svc.undo(ctx, caller, *t)
		}
		if err != nil {
			return workspace.Workspace{}, err
		}
	}
	return svc.options.Workspaces.SuspendWorkspace(ctx, caller, id, suspended)
}

// undo lifts a takedown's blocks and deletes it.
func (svc *Service) undo(ctx context.Context, caller auth.Caller, t Takedown) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), decisionTimeout)
	defer cancel()
	// An admin may have taken the host off the block list by hand.
	if err := svc.setNewLinksBlocked(ctx, caller, t, false); err != nil && fault.CodeOf(err) != fault.NotFound {
		return err
	}
	lifted, err := svc.options.Links.Unblock(ctx, t.selection(), link.SourceAdmin, t.ID)
	svc.options.Audit.Record(ctx, caller, t.event("restored", auditDetails(t, lifted, err)))
	if err != nil {
		return err
	}
	if _, err := svc.closeCases(ctx, bson.M{"takedown": t.ID, "state": takenDown}, bson.M{"state": restored}); err != nil {
		return err
	}
	return svc.deleteTakedown(ctx, t)
}
