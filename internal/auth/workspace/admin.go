package workspace

import (
	"context"
	"errors"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

// AllWorkspaces lists the installation's workspaces, newest first. It needs [auth.Admin].
func (s *Service) AllWorkspaces(ctx context.Context, caller auth.Caller, request paging.Request) (paging.Page[Workspace], error) {
	if err := caller.Require(auth.Admin); err != nil {
		return paging.Page[Workspace]{}, err
	}
	return paging.Find[Workspace](ctx, s.workspaces, bson.M{}, request)
}

// AnonymousWorkspace returns the workspace of anonymous links. It needs [auth.Admin].
func (s *Service) AnonymousWorkspace(ctx context.Context, caller auth.Caller) (Workspace, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return Workspace{}, err
	}
	return s.workspace(ctx, s.anonymous)
}

// SuspendWorkspace blocks every link and key of a workspace and leaves its members no scope, or
// undoes that. It needs [auth.Admin].
func (s *Service) SuspendWorkspace(ctx context.Context, caller auth.Caller, id auth.WorkspaceID, suspended bool) (Workspace, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return Workspace{}, err
	}
	if id == s.defaultWorkspace && suspended {
		return Workspace{}, fault.New(fault.Invalid, "The default workspace is the admin's, and cannot be suspended.").On("id")
	}
	var workspace Workspace
	err := s.changeStopped(ctx, func(ctx context.Context) (err error) {
		workspace, err = s.updateWorkspace(ctx, id, bson.M{"$set": bson.M{"suspended": suspended}})
		return err
	})
	if err != nil {
		return Workspace{}, err
	}
	s.recordAdminAction(ctx, caller, suspensionAction("workspace", suspended), workspace, map[string]string{})
	return workspace, nil
}

// SetWorkspacePlan gives a workspace one quota that its members and keys share: linksPerHour unless
// that is nil, else the plan's. With neither, each member's own plan applies. It needs [auth.Admin].
func (s *Service) SetWorkspacePlan(ctx context.Context, caller auth.Caller, id auth.WorkspaceID, plan user.Plan, linksPerHour *int) (Workspace, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return Workspace{}, err
	}
	if id == s.defaultWorkspace || id == s.anonymous {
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
	workspace, err := s.updateWorkspace(ctx, id, bson.M{"$set": bson.M{"plan": plan, "linksPerHour": linksPerHour}})
	if err != nil {
		return Workspace{}, err
	}
	s.grants.invalidate()
	s.recordAdminAction(ctx, caller, "workspace.plan_changed", workspace, details)
	return workspace, nil
}

// SuspendUser stops a user, their keys and their invitations from working, or undoes that.
// Links go on redirecting. It needs [auth.Admin].
func (s *Service) SuspendUser(ctx context.Context, caller auth.Caller, id auth.UserID, suspended bool) (user.User, error) {
	person, err := s.options.Users.SetSuspended(ctx, caller, id, suspended)
	if err == nil {
		s.userChanged(ctx, caller, suspensionAction("user", suspended), person, map[string]string{})
	}
	return person, err
}

// SetUserPlan changes the quota of a user and their keys. It needs [auth.Admin].
func (s *Service) SetUserPlan(ctx context.Context, caller auth.Caller, id auth.UserID, plan user.Plan) (user.User, error) {
	person, err := s.options.Users.SetPlan(ctx, caller, id, plan)
	if err == nil {
		s.userChanged(ctx, caller, "user.plan_changed", person, map[string]string{"plan": string(plan)})
	}
	return person, err
}

// SetAdmin appoints or removes an admin of the installation. It needs [auth.Admin].
func (s *Service) SetAdmin(ctx context.Context, caller auth.Caller, id auth.UserID, admin bool) (user.User, error) {
	person, err := s.options.Users.SetAdmin(ctx, caller, id, admin)
	if err != nil {
		return user.User{}, err
	}
	action := audit.Action("user.admin_removed")
	if admin {
		action = "user.admin_appointed"
	}
	s.userChanged(ctx, caller, action, person, map[string]string{})
	return person, nil
}

func (s *Service) userChanged(ctx context.Context, caller auth.Caller, action audit.Action, person user.User, details map[string]string) {
	s.grants.invalidate()
	details["email"] = person.Email
	s.options.Audit.Record(ctx, caller, audit.Event{Action: action, Target: string(person.ID), Details: details})
}

// recordAdminAction adds an admin's action to the audit logs of both the installation and the workspace.
func (s *Service) recordAdminAction(ctx context.Context, caller auth.Caller, action audit.Action, workspace Workspace, details map[string]string) {
	details["name"] = workspace.Name
	for _, log := range []auth.WorkspaceID{"", workspace.ID} {
		s.options.Audit.Record(ctx, caller, audit.Event{Workspace: log, Action: action, Target: string(workspace.ID), Details: details})
	}
}

func suspensionAction(subject audit.Action, suspended bool) audit.Action {
	if suspended {
		return subject + ".suspended"
	}
	return subject + ".reinstated"
}
