package workspace

import (
	"cmp"
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/user"
	"hopline/internal/platform/mongodb"
)

// workspaceAccount begins the account of a workspace that has counts of its own.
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

// quota charges the person who acts, or who made the key, so that more workspaces and keys buy
// nothing. Only an admin can give a workspace counts of its own.
func (a *Accounts) quota(ctx context.Context, workspace Workspace, person user.User) (quota auth.Quota, err error) {
	quota = a.options.Quotas.of(cmp.Or(workspace.Plan, person.Plan))
	quota.Account = workspaceAccount + string(workspace.ID)
	switch {
	case workspace.LinksPerHour != nil:
		quota.LinksPerHour = *workspace.LinksPerHour
	case workspace.Plan == "":
		quota.Account = userCaller + string(person.ID)
		quota.ByAddress, err = a.couldBeAnyone(ctx, person)
	}
	return quota, err
}

// QuotaOf returns a user's quota in a workspace, for work that is done on their behalf. With no user
// it is that of the admin's keys. It does not authorise.
func (a *Accounts) QuotaOf(ctx context.Context, id auth.WorkspaceID, maker auth.UserID) (auth.Quota, error) {
	workspace, err := a.workspace(ctx, id)
	var person user.User
	if err == nil && maker != "" {
		person, err = a.options.Users.Get(ctx, maker)
	}
	if err != nil {
		return auth.Quota{}, err
	}
	quota, err := a.quota(ctx, workspace, person)
	if err != nil || maker == "" {
		return quota, err
	}
	if _, err = a.member(ctx, id, maker, errNoMember); errors.Is(err, errNoMember) {
		// A workspace must not use up the budget of someone who has left it.
		quota.Account, err = workspaceAccount+string(id), nil
	}
	return quota, err
}

// couldBeAnyone reports whether the person's account may be one of many that somebody made for
// themselves. Every owner can invite, so closing sign-up is not enough: an admin must have done so.
func (a *Accounts) couldBeAnyone(ctx context.Context, person user.User) (bool, error) {
	switch {
	case person.Plan != user.Registered:
		return false, nil
	case a.options.OpenSignUp:
		return true, nil
	}
	record, err := mongodb.FindOne[bson.Raw](ctx, a.vouched, bson.M{"_id": person.ID}, nil)
	return record == nil, err
}

// vouch records for good that a user accepted an admin's invitation. It ignores anyone else's.
func (a *Accounts) vouch(ctx context.Context, inviter, invited auth.UserID) error {
	if inviter != "" {
		if maker, err := a.options.Users.Get(ctx, inviter); err != nil || !maker.Admin {
			return err
		}
	}
	_, err := firstWritten[bson.Raw](ctx, a.vouched, invited, bson.M{"createdAt": a.now()})
	return err
}
