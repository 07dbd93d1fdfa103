package user

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/paging"
)

// Plan decides a quota of links.
type Plan string

// The plans, by their stored names.
const (
	Registered Plan = "registered"
	Premium    Plan = "premium"
	Unlimited  Plan = "unlimited"
)

// Check returns an INVALID fault unless p is one of the plans.
func (p Plan) Check() error {
	if p != Registered && p != Premium && p != Unlimited {
		return fault.New(fault.Invalid, "A plan is %s, %s or %s.", Registered, Premium, Unlimited).On("plan")
	}
	return nil
}

// List returns the users, newest first, or only the one with that e-mail address if it is not
// empty. It needs [auth.Admin].
func (u *Users) List(ctx context.Context, caller auth.Caller, email string, page paging.Request) (paging.Page[User], error) {
	if err := caller.Require(auth.Admin); err != nil {
		return paging.Page[User]{}, err
	}
	filter := bson.M{}
	if email != "" {
		email, err := NormalizeEmail(email)
		if err != nil {
			return paging.Page[User]{}, err
		}
		held, err := findByID[claim](ctx, u.claims, email, nil)
		if err != nil {
			return paging.Page[User]{}, err
		}
		filter["_id"] = held.User
	}
	return paging.Find[User](ctx, u.users, filter, page)
}

// SetSuspended suspends or reinstates a user. Suspension ends their sessions permanently. It needs
// [auth.Admin].
func (u *Users) SetSuspended(ctx context.Context, caller auth.Caller, id auth.UserID, suspended bool) (User, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return User{}, err
	}
	if !suspended {
		return u.update(ctx, bson.M{"_id": id}, bson.M{"$set": bson.M{"suspended": false}})
	}
	if id != "" && id == caller.User {
		return User{}, fault.New(fault.Invalid, "You cannot suspend yourself.").On("id")
	}
	return u.update(ctx, bson.M{"_id": id}, endingSessions(bson.M{"suspended": true}, ""))
}

// SetPlan changes a user's plan. It needs [auth.Admin].
func (u *Users) SetPlan(ctx context.Context, caller auth.Caller, id auth.UserID, plan Plan) (User, error) {
	if err := caller.Require(auth.Admin); err != nil {
		return User{}, err
	}
	if err := plan.Check(); err != nil {
		return User{}, err
	}
	return u.update(ctx, bson.M{"_id": id}, bson.M{"$set": bson.M{"plan": plan}})
}
