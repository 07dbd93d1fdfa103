package workspace

import (
	"cmp"
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// workspaceAccount is the prefix of [auth.Quota.Account] for a workspace that has its own counters.
const workspaceAccount = "workspace:"

// Quotas holds the links an hour of each plan. Zero is no limit.
type Quotas struct {
	Anonymous, Registered, Premium int
}

// of returns a plan's limits.
func (q Quotas) of(plan user.Plan) auth.Quota {
	switch plan {
	case user.Unlimited:
		return auth.Quota{}
	case user.Premium:
		return auth.Quota{LinksPerHour: q.Premium, EditsPerHour: 200_000, FileBytes: 25 << 30, Subscriptions: 1000}
	default:
		return auth.Quota{LinksPerHour: q.Registered, EditsPerHour: 20_000, FileBytes: 5 << 30, Subscriptions: 200}
	}
}

// quota returns the quota of the person who acts, or who created the key, so that more workspaces
// and keys give no more allowance. A workspace has its own counters only if an admin has given it a
// plan or a limit.
func (s *Service) quota(ctx context.Context, workspace Workspace, person user.User) (quota auth.Quota, err error) {
	quota = s.options.Quotas.of(cmp.Or(workspace.Plan, person.Plan))
	quota.Account = workspaceAccount + string(workspace.ID)
	switch {
	case workspace.LinksPerHour != nil:
		quota.LinksPerHour = *workspace.LinksPerHour
	case workspace.Plan == "":
		quota.Account = userCaller + string(person.ID)
		quota.ByAddress, err = s.limitedByAddress(ctx, person)
	}
	return quota, err
}

// QuotaOf returns a user's quota in a workspace, for work that is done on their behalf. With no user
// it is that of the admin's keys. It does not authorise.
func (s *Service) QuotaOf(ctx context.Context, id auth.WorkspaceID, maker auth.UserID) (auth.Quota, error) {
	workspace, err := s.workspace(ctx, id)
	var person user.User
	if err == nil && maker != "" {
		if person, err = s.options.Users.Get(ctx, maker); fault.CodeOf(err) == fault.NotFound {
			person, err = user.User{Plan: user.Registered}, nil // They have been erased.
		}
	}
	if err != nil {
		return auth.Quota{}, err
	}
	quota, err := s.quota(ctx, workspace, person)
	if err != nil || maker == "" {
		return quota, err
	}
	if _, err = s.member(ctx, id, maker, errNoMember); errors.Is(err, errNoMember) {
		// A workspace must not use up the budget of someone who has left it.
		quota.Account, err = workspaceAccount+string(id), nil
	}
	return quota, err
}

// limitedByAddress reports whether the person's quota also applies to their IP address, because the
// account may be one of many that somebody created. Every owner can invite, so a user is exempt
// only on a higher plan, or if sign-up is closed and an admin invited them.
func (s *Service) limitedByAddress(ctx context.Context, person user.User) (bool, error) {
	switch {
	case person.Plan != user.Registered:
		return false, nil
	case s.options.OpenSignUp:
		return true, nil
	}
	record, err := mongodb.FindOne[bson.Raw](ctx, s.adminInvited, bson.M{"_id": person.ID}, nil)
	return record == nil, err
}

// recordAdminInvite records permanently that a user accepted an admin's invitation. It does nothing
// if the inviter is no admin.
func (s *Service) recordAdminInvite(ctx context.Context, inviter, invited auth.UserID) error {
	if admin, err := s.isAdmin(ctx, inviter); !admin {
		return err
	}
	_, err := getOrInsert[bson.Raw](ctx, s.adminInvited, invited, bson.M{"createdAt": s.now()})
	return err
}

// isAdmin reports whether the maker of an invitation is an admin. The admin key's have no maker.
func (s *Service) isAdmin(ctx context.Context, maker auth.UserID) (bool, error) {
	if maker == "" {
		return true, nil
	}
	person, err := s.options.Users.Get(ctx, maker)
	return person.Admin, err
}
