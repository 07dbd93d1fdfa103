package account

import (
	"hopline/internal/access"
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
func (a *Accounts) quota(workspace Workspace, person user.User) access.Quota {
	quota := access.Quota{Account: "workspace:" + string(workspace.ID)}
	switch {
	case workspace.LinksPerHour != nil:
		quota.LinksPerHour = *workspace.LinksPerHour
	case workspace.Plan != "":
		quota.LinksPerHour = a.options.Quotas.of(workspace.Plan)
	default:
		quota = access.Quota{
			LinksPerHour: a.options.Quotas.of(person.Plan),
			Account:      "user:" + string(person.ID),
			// Where anyone can sign up anyone can also invite, so an invitation earns no exemption.
			ByAddress: a.options.OpenSignUp && person.Plan == user.Registered,
		}
	}
	if quota.LinksPerHour == 0 {
		return access.Quota{}
	}
	return quota
}
