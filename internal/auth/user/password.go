package user

import (
	"context"
	"errors"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

var (
	errWrongSignIn   = fault.New(fault.Invalid, "The e-mail address or the password is wrong.")
	errWrongPassword = fault.New(fault.Invalid, "That is not the current password.").On("currentPassword")
	errNoPasswords   = fault.New(fault.Invalid, "Passwords are turned off here. Use single sign-on.")
)

// AllowsPasswords reports whether people may sign in and sign up with a password.
func (u *Users) AllowsPasswords() bool { return !u.opts.NoPasswords }

// SignIn starts a session. An unknown address and a wrong password get the same INVALID fault after
// the same work. Only the right password learns that its account is suspended, or needs a code.
func (u *Users) SignIn(ctx context.Context, caller auth.Caller, email, given, code string) (Session, error) {
	email, err := NormalizeEmail(email)
	if err != nil {
		return Session{}, err
	}
	owner, err := u.verifyPassword(ctx, caller, email, given, errWrongSignIn)
	if err != nil {
		return Session{}, err
	}
	if err := owner.CheckActive(); err != nil {
		return Session{}, err
	}
	if err := u.spendCode(ctx, caller, owner, code); err != nil {
		return Session{}, err
	}
	if u.opts.Hasher.Outdated(owner.Password) {
		if err := u.rehash(ctx, caller, owner, given); err != nil {
			u.opts.Logger.WarnContext(ctx, "password hash not strengthened", "user", owner.ID, "error", err)
		}
	}
	return u.start(ctx, caller, owner, ByPassword)
}

// verifyPassword returns the user if the password is theirs, and otherwise the error wrong. Only a
// wrong password counts against the limits.
func (u *Users) verifyPassword(ctx context.Context, caller auth.Caller, email, given string, wrong error) (document, error) {
	if u.opts.NoPasswords {
		return document{}, errNoPasswords
	}
	var owner document
	right, err := u.opts.Limiter.Guess(ctx, caller.Address, u.guessCounters(ctx, caller, email), func() (_ bool, err error) {
		if utf8.RuneCountInString(given) > maxPassword {
			return false, nil
		}
		if owner, err = u.byClaim(ctx, email); err != nil && !errors.Is(err, errNoUser) {
			return false, err
		}
		return u.opts.Hasher.ForAccounts(caller.Address).Matches(ctx, given, owner.Password)
	})
	if err != nil {
		return document{}, err
	}
	if !right {
		return document{}, wrong
	}
	u.rememberOwnerAddress(ctx, caller, email)
	return owner, nil
}

func (u *Users) rehash(ctx context.Context, caller auth.Caller, owner document, given string) error {
	hash, err := u.opts.Hasher.ForAccounts(caller.Address).Hash(ctx, given)
	if err == nil {
		_, err = u.users.UpdateOne(ctx, bson.M{"_id": owner.ID, "password": owner.Password}, bson.M{"$set": bson.M{"password": hash}})
	}
	return err
}

// ChangePassword replaces the caller's password and ends their other sessions. A wrong current
// password counts as a failed sign-in, so a stolen session is no way round the limits on guessing.
func (u *Users) ChangePassword(ctx context.Context, caller auth.Caller, current, next string) error {
	if err := caller.RequireUser(); err != nil {
		return err
	}
	self, err := u.Get(ctx, caller.User)
	if err != nil {
		return err
	}
	if err := checkPassword(next, self.Email, "newPassword"); err != nil {
		return err
	}
	owner, err := u.verifyPassword(ctx, caller, self.Email, current, errWrongPassword)
	if err != nil {
		return err
	}
	hash, err := u.opts.Hasher.ForAccounts(caller.Address).Hash(ctx, next)
	if err != nil {
		return err
	}
	// The epoch no longer matches if a reset, a suspension or another change of password came first.
	_, err = u.update(ctx, bson.M{"_id": owner.ID, "epoch": owner.Epoch, "suspended": false},
		endingSessions(bson.M{"password": hash}, caller.Session))
	if errors.Is(err, errNoUser) {
		return errEnded
	}
	return err
}
