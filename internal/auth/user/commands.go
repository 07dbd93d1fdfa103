package user

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/platform/fault"
)

// The methods in this file serve commands that are run on the server. They do not authorise.

// ReplacePassword gives a user a generated password, ends their sessions and returns it.
func (u *Users) ReplacePassword(ctx context.Context, email string) (string, error) {
	if u.opts.NoPasswords {
		return "", fault.New(fault.Invalid, "Passwords are turned off here. `hopline sign-in-link` lets a user in without one.")
	}
	generated := password.Generate()
	return generated, u.command(ctx, email, "user.password_reset", func(owner document) error {
		hash, err := u.opts.Hasher.Hash(ctx, generated)
		if err == nil {
			_, err = u.update(ctx, bson.M{"_id": owner.ID}, endingSessions(bson.M{"password": hash, "passwordless": false}, ""))
		}
		return err
	})
}

// ResetFactor removes a user's second factor, and ends their sessions.
func (u *Users) ResetFactor(ctx context.Context, email string) error {
	return u.command(ctx, email, "user.second_factor_reset", func(owner document) error {
		if !owner.SecondFactor {
			return fault.New(fault.Invalid, "%s has no second factor.", owner.Email)
		}
		_, err := u.update(ctx, bson.M{"_id": owner.ID}, endingSessions(noFactor(), ""))
		return err
	})
}

// SignInLink returns a link with which a user can sign in once, with no password and no provider.
func (u *Users) SignInLink(ctx context.Context, email string) (string, error) {
	var token string
	err := u.command(ctx, email, "user.sign_in_link_made", func(owner document) (err error) {
		token, err = u.startPending(ctx, owner, ByLink)
		return err
	})
	return u.opts.BaseURL + "/app/finish-sign-in#" + token, err
}

// command does something to the user with that address, and records it in the installation's audit log.
func (u *Users) command(ctx context.Context, email string, action audit.Action, do func(document) error) error {
	person, err := u.WithEmail(ctx, email)
	if err != nil {
		return err
	}
	owner, err := u.byID(ctx, person.ID)
	if err == nil {
		err = do(owner)
	}
	if err == nil {
		u.opts.Audit.Record(ctx, auth.Caller{}, audit.Event{Action: action, Target: string(owner.ID), Details: map[string]string{"email": owner.Email}})
	}
	return err
}
