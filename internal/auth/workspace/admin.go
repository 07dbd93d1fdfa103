package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

// AllWorkspaces lists the installation's workspaces, newest first. It needs [auth.Admin].
func (a *Accounts) AllWorkspaces(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Workspace], error) {
	if err := caller.Require(auth.Admin); err != nil {
		return paging.Page[Workspace]{}, err
	}
	return paging.Find[Workspace](ctx, a.workspaces, bson.M{}, request)
}

// SuspendWorkspace blocks every link and key of a workspace and leaves its members no scope, or
// undoes that. It needs [auth.Admin].
func (a *Accounts) SuspendWorkspace(ctx context.Context, caller auth.Caller, id auth.WorkspaceID, suspended bool) (Workspace, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return Workspace{}, err
	}
	if id == a.home && suspended {
		return Workspace{}, fault.New(fault.Invalid, "The default workspace is the admin's, and cannot be suspended.").On("id")
	}
	var workspace Workspace
	err := a.transact(ctx, func(ctx context.Context) (err error) {
		if workspace, err = a.updateWorkspace(ctx, id, bson.M{"$set": bson.M{"suspended": suspended}}); err != nil {
			return err
		}
		// A count could come round again after a restore, and be taken for no change.
		_, err = a.installation.UpdateByID(ctx, suspensionsID, bson.M{"$set": bson.M{"mark": rand.Text()}}, options.UpdateOne().SetUpsert(true))
		return failure(a.installation, err)
	})
	if err != nil {
		return Workspace{}, err
	}
	a.recordOversight(ctx, caller, suspension("workspace", suspended), workspace, map[string]string{})
	// The change stands whatever happens here, and Watch will find it.
	_ = a.refresh(ctx)
	return workspace, nil
}

// SetWorkspacePlan gives a workspace one quota that its members and keys share: linksPerHour unless
// that is nil, else the plan's. With neither, each member's own plan applies. It needs [auth.Admin].
func (a *Accounts) SetWorkspacePlan(ctx context.Context, caller auth.Caller, id auth.WorkspaceID, plan user.Plan, linksPerHour *int) (Workspace, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return Workspace{}, err
	}
	if id == a.home || id == a.anonymous {
		return Workspace{}, fault.New(fault.Invalid, "The default workspace has no quota, and that of anonymous links is a setting.").On("id")
	}
	var problems []error
	details := map[string]string{}
	if plan != "" {
		problems, details["plan"] = append(problems, plan.Check()), string(plan)
	}
	if linksPerHour != nil {
		details["linksPerHour"] = strconv.Itoa(*linksPerHour)
		if *linksPerHour < 1 {
			problems = append(problems, fault.New(fault.Invalid,
				"A quota is at least 1 link an hour. For no limit, use the unlimited plan.").On("linksPerHour"))
		}
	}
	if err := errors.Join(problems...); err != nil {
		return Workspace{}, err
	}
	workspace, err := a.updateWorkspace(ctx, id, bson.M{"$set": bson.M{"plan": plan, "linksPerHour": linksPerHour}})
	if err != nil {
		return Workspace{}, err
	}
	a.grants.forget()
	a.recordOversight(ctx, caller, "workspace.plan_changed", workspace, details)
	return workspace, nil
}

// SuspendUser stops a user, their keys and their invitations from working, or undoes that.
// Links go on redirecting. It needs [auth.Admin].
func (a *Accounts) SuspendUser(ctx context.Context, caller auth.Caller, id auth.UserID, suspended bool) (user.User, error) {
	person, err := a.options.Users.SetSuspended(ctx, caller, id, suspended)
	if err == nil {
		a.userChanged(ctx, caller, suspension("user", suspended), person, map[string]string{})
	}
	return person, err
}

// SetUserPlan changes the quota of a user and their keys. It needs [auth.Admin].
func (a *Accounts) SetUserPlan(ctx context.Context, caller auth.Caller, id auth.UserID, plan user.Plan) (user.User, error) {
	person, err := a.options.Users.SetPlan(ctx, caller, id, plan)
	if err == nil {
		a.userChanged(ctx, caller, "user.plan_changed", person, map[string]string{"plan": string(plan)})
	}
	return person, err
}

func (a *Accounts) userChanged(ctx context.Context, caller auth.Caller, action audit.Action, person user.User, details map[string]string) {
	a.grants.forget()
	details["email"] = person.Email
	a.options.Audit.Record(ctx, caller, audit.Event{Action: action, Target: string(person.ID), Details: details})
}

// recordOversight tells both the installation's log and the workspace's what an admin did.
func (a *Accounts) recordOversight(ctx context.Context, caller auth.Caller, action audit.Action, workspace Workspace, details map[string]string) {
	details["name"] = workspace.Name
	for _, log := range []auth.WorkspaceID{"", workspace.ID} {
		a.options.Audit.Record(ctx, caller, audit.Event{Workspace: log, Action: action, Target: string(workspace.ID), Details: details})
	}
}

func suspension(subject audit.Action, suspended bool) audit.Action {
	if suspended {
		return subject + ".suspended"
	}
	return subject + ".reinstated"
}
