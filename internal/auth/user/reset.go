package user

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mail"
	"hopline/internal/platform/mongodb"
)

const (
	resetTTL = time.Hour

	maxQueuedResets = 256
	senders         = 4
	// sendTimeout bounds one try.
	sendTimeout = time.Minute
)

// retryDelays holds the wait before each try.
var retryDelays = []time.Duration{0, time.Second, 10 * time.Second, time.Minute}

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
	select {
	case u.resets <- email:
		return nil
	default:
		refund()
		return fault.New(fault.Unavailable, "Too many mails are waiting to be sent. Try again in a few minutes.")
	}
}

// DeliverResets sends the mails that were asked for, until ctx ends. They wait in memory, which
// keeps tokens out of every queue; someone whose mail was lost to a restart asks again.
func (u *Users) DeliverResets(ctx context.Context) {
	var running sync.WaitGroup
	for range senders {
		running.Go(func() {
			for {
				select {
				case email := <-u.resets:
					u.deliver(ctx, email)
				case <-ctx.Done():
					return
				}
			}
		})
	}
	running.Wait()
}

func (u *Users) deliver(ctx context.Context, email string) {
	// Every attempt sends the same secret, since a mail that seemed to fail may have arrived.
	secret := rand.Text()
	var err error
	for _, pause := range retryDelays {
		if mongodb.Pause(ctx, pause) != nil {
			break
		}
		if err = u.mailReset(ctx, email, secret); err == nil {
			return
		}
		u.opts.Logger.WarnContext(ctx, "reset mail failed", "error", err)
	}
	u.opts.Logger.ErrorContext(ctx, "reset mail given up", "error", errors.Join(err, ctx.Err()))
}

func (u *Users) mailReset(ctx context.Context, email, secret string) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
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
