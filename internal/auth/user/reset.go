package user

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mail"
)

const resetTTL = time.Hour

// resetText contains no text written by a user, because anyone can sign up with someone else's
// address and have this mail sent there.
const resetText = `Someone asked to reset the password of your account at %s.

To choose a new password, open this link within an hour. It works once.

%s/app/reset#%s

If that was not you, do nothing. Your password stays as it is.
`

var errBadReset = fault.New(fault.Invalid, "That reset link is used, expired or replaced by a newer one. Ask for another.").On("token")

// MailsResets reports whether [Users.RequestReset] can work here.
func (u *Users) MailsResets() bool { return u.SendsMail() && u.AllowsPasswords() }

// RequestReset has a reset link mailed to the address if it has an account. It looks nothing up,
// so neither its answer nor its time tells whether there is one.
func (u *Users) RequestReset(ctx context.Context, caller auth.Caller, email string) error {
	if u.opts.NoPasswords {
		return errNoPasswords
	}
	if !u.SendsMail() {
		return fault.New(fault.Invalid, "This installation sends no mail. Ask its admin to run `hopline reset-password` for you.")
	}
	email, err := NormalizeEmail(email)
	if err != nil {
		return err
	}
	refund, err := u.attempt(ctx, resetMailsByAddress.ForAddress(caller.Address), resetMailsByAccount.For(email))
	if err != nil {
		return err
	}
	// Every attempt sends the same secret, since a mail that seemed to fail may have arrived.
	secret := rand.Text()
	if err = u.queueMail(outgoing{send: func(ctx context.Context) error { return u.mailReset(ctx, email, secret) }}); err != nil {
		refund()
	}
	return err
}

func (u *Users) mailReset(ctx context.Context, email, secret string) error {
	owner, err := u.byClaim(ctx, email)
	// A password would let someone whom the provider has locked out go on signing in.
	if errors.Is(err, errNoUser) || !owner.Active() || owner.Passwordless {
		return nil
	}
	if err != nil {
		return err
	}
	token := string(owner.ID) + "_" + secret
	reset := mailedLink{Hash: hashOf(token), ExpiresAt: u.opts.Now().Add(resetTTL)}
	unchanged := bson.M{"_id": owner.ID, "email": owner.Email, "passwordless": bson.M{"$ne": true}}
	if _, err := u.users.UpdateOne(ctx, unchanged, bson.M{"$set": bson.M{"reset": reset}}); err != nil {
		return fmt.Errorf("store a reset token: %w", err)
	}
	return u.opts.Mail.Send(ctx, mail.Message{
		To:      owner.Email,
		Subject: "Reset your Hopline password",
		Text:    fmt.Sprintf(resetText, u.opts.BaseURL, u.opts.BaseURL, token),
	})
}

// ResetPassword sets a new password with the token of a reset link, and ends every session. The
// token works once, but stays valid if the password is refused. It signs nobody in, so a second
// factor is still needed.
func (u *Users) ResetPassword(ctx context.Context, caller auth.Caller, token, next string) error {
	if u.opts.NoPasswords {
		return errNoPasswords
	}
	owner, err := u.ownerOfLink(ctx, caller, token, func(d document) *mailedLink { return d.Reset }, errBadReset)
	if err != nil {
		return err
	}
	if err := checkPassword(next, owner.Email, "newPassword"); err != nil {
		return err
	}
	hash, err := u.opts.Hasher.ForAccounts(caller.Address).Hash(ctx, next)
	if err != nil {
		return err
	}
	_, err = u.update(ctx, bson.M{"_id": owner.ID, "reset.hash": owner.Reset.Hash}, endingSessions(bson.M{"password": hash}, ""))
	if errors.Is(err, errNoUser) {
		return errBadReset
	}
	if err == nil {
		u.rememberOwnerAddress(ctx, caller, owner.Email)
	}
	return err
}
