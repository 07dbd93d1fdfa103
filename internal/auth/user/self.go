package user

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

// recentSignIn is how long after signing in a user can change how they sign in without their password.
const recentSignIn = 10 * time.Minute

// self returns the caller's session and account as they are now, and not as this server has cached them.
func (u *Users) self(ctx context.Context, caller auth.Caller) (storedSession, document, error) {
	if err := caller.RequireUser(); err != nil {
		return storedSession{}, document{}, err
	}
	return u.liveSession(ctx, caller.Session)
}

// Confirm returns a fault unless the caller has signed in a moment ago or gives their password. A change
// that could take an account from its owner asks for that, so that a stolen session is not enough.
func (u *Users) Confirm(ctx context.Context, caller auth.Caller, password string) error {
	_, err := u.confirmedSelf(ctx, caller, password)
	return err
}

func (u *Users) confirmedSelf(ctx context.Context, caller auth.Caller, password string) (document, error) {
	session, owner, err := u.self(ctx, caller)
	switch {
	case err != nil:
		return document{}, err
	case password != "":
		_, err := u.verifyPassword(ctx, caller, owner.Email, password, errWrongPassword.On("password"))
		return owner, err
	case u.opts.Now().Sub(session.CreatedAt) < recentSignIn:
		return owner, nil
	case owner.Passwordless || u.opts.NoPasswords:
		return document{}, fault.New(fault.Invalid, "To show that it is you, sign out and in again, and then do this within %s.", fault.Duration(recentSignIn))
	default:
		return document{}, fault.New(fault.Invalid, "Give your password to show that it is you.").On("password")
	}
}

// updateSelf changes an account that [Users.self] has read, unless its sessions were ended in between.
func (u *Users) updateSelf(ctx context.Context, owner document, change bson.M) (User, error) {
	changed, err := u.update(ctx, bson.M{"_id": owner.ID, "epoch": owner.Epoch}, change)
	if errors.Is(err, errNoUser) {
		err = errEnded
	}
	return changed, err
}
