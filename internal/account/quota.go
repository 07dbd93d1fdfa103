package account

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/access"
	"hopline/internal/database"
	"hopline/internal/user"
)

// Quotas holds the links an hour of each plan. Zero is no limit.
type Quotas struct {
	Anonymous, Registered, Premium int
}

func (q Quotas) of(plan user.Plan) int {
	switch plan {
	case user.Unlimited:
		return 0
	case user.Premium:
		return q.Premium
	default:
		return q.Registered
	}
}

// quota charges the person who acts, or who made the key, so that more workspaces and keys buy
// no more links. Only an admin can give a workspace a count of its own.
func (a *Accounts) quota(ctx context.Context, workspace Workspace, person user.User) (access.Quota, error) {
	quota := access.Quota{Account: "workspace:" + string(workspace.ID)}
	switch {
	case workspace.LinksPerHour != nil:
		quota.LinksPerHour = *workspace.LinksPerHour
	case workspace.Plan != "":
		quota.LinksPerHour = a.options.Quotas.of(workspace.Plan)
	default:
		byAddress, err := a.couldBeAnyone(ctx, person)
		if err != nil {
			return access.Quota{}, err
		}
		quota = access.Quota{LinksPerHour: a.options.Quotas.of(person.Plan), Account: "user:" + string(person.ID), ByAddress: byAddress}
	}
	if quota.LinksPerHour == 0 {
		return access.Quota{}, nil
	}
	return quota, nil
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
	record, err := database.FindOne[bson.Raw](ctx, a.vouched, bson.M{"_id": person.ID}, nil)
	return record == nil, err
}

// vouch records for good that a user accepted an admin's invitation. It ignores anyone else's.
func (a *Accounts) vouch(ctx context.Context, inviter, invited access.UserID) error {
	if inviter != "" {
		if maker, err := a.options.Users.Get(ctx, inviter); err != nil || !maker.Admin {
			return err
		}
	}
	_, err := firstWritten[bson.Raw](ctx, a.vouched, invited, bson.M{"createdAt": a.now()})
	return err
}
