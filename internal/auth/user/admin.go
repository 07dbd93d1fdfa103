package user

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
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

// SetAdmin appoints or removes an admin, but never the last one who can sign in. It needs [auth.Admin].
func (u *Users) SetAdmin(ctx context.Context, caller auth.Caller, id auth.UserID, admin bool) (changed User, err error) {
	if err := caller.Require(auth.Admin); err != nil {
		return User{}, err
	}
	err = u.transact(ctx, id, func(ctx context.Context) (err error) {
		if changed, err = u.Get(ctx, id); err != nil {
			return err
		}
		if admin && !changed.Active() {
			return fault.New(fault.Invalid, "A suspended or deleted user cannot be made an admin.").On("id")
		}
		if err := u.lockAdmins(ctx, caller); err != nil {
			return err
		}
		if changed.Admin && !admin {
			if err := u.checkOtherAdmin(ctx, id); err != nil {
				return err
			}
		}
		changed, err = u.update(ctx, bson.M{"_id": id}, bson.M{"$set": bson.M{"admin": admin}})
		return err
	})
	return changed, err
}

// lockAdmins makes the transactions that change who is an admin take turns, so that two admins cannot
// each leave believing that the other stays. It reads the caller's rights again, so that an admin who
// was just removed cannot use cached rights to get back in.
func (u *Users) lockAdmins(ctx context.Context, caller auth.Caller) error {
	if _, err := u.claims.UpdateByID(ctx, firstAdmin, bson.M{"$inc": bson.M{"revision": 1}}); err != nil || caller.User == "" {
		return fault.Wrap(err, "lock the list of admins")
	}
	self, err := u.Get(ctx, caller.User)
	if err == nil && (!self.Admin || !self.Active()) {
		return fault.New(fault.Forbidden, "You are no longer an admin.")
	}
	return err
}

func (u *Users) checkOtherAdmin(ctx context.Context, than auth.UserID) error {
	_, err := mongodb.FindOne[User](ctx, u.users, bson.M{"admin": true, "_id": bson.M{"$ne": than}, "suspended": false, "deletion": nil},
		fault.New(fault.Invalid, "The installation needs an admin who can sign in. Make another user an admin first.").On("id"))
	return err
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
