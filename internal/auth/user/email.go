package user

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mail"
	"hopline/internal/platform/mongodb"
)

const (
	confirmationTTL = 24 * time.Hour

	confirmationText = `Someone asked to use this address for their account at %s.

If that was you, open this link within a day. It works once.

%s/app/confirm-email#%s

If it was not, do nothing.
`
	changedText = `Your account at %s now has the address %s.

If you did not change it, tell the admin of that site at once.
`
)

var errBadConfirmation = fault.New(fault.Invalid, "That link is used, expired or replaced by a newer one. Ask to change the address again.").On("token")

// ChangeEmail gives the caller another address, and returns them as they then are. If the installation
// sends mail, it only mails a link for [Users.ConfirmEmail] there, and does not tell whether the address
// is taken. The caller must pass [Users.Confirm].
func (u *Users) ChangeEmail(ctx context.Context, caller auth.Caller, email, password string) (User, error) {
	owner, err := u.confirmedSelf(ctx, caller, password)
	if err != nil {
		return User{}, err
	}
	if email, err = NormalizeEmail(email); err != nil {
		return User{}, err
	}
	if email == owner.Email {
		return User{}, fault.New(fault.Invalid, "That is your address already.").On("email")
	}
	if _, err := u.attempt(ctx, emailChangesByUser.For(string(owner.ID))); err != nil {
		return User{}, err
	}
	if !u.SendsMail() {
		// Nothing confirms the address, and a colleague's would keep that colleague from signing on.
		if owner.SignOn != nil && owner.SignOn.Email != email {
			return User{}, fault.New(fault.Invalid, "Your account uses single sign-on, so it can take only the address that the provider gives. Change it there, and sign in again.").On("email")
		}
		return u.replaceEmail(ctx, owner, email, bson.M{"epoch": owner.Epoch}, errEnded)
	}
	token := string(owner.ID) + "_" + rand.Text()
	err = u.SendMail(ctx, caller, mail.Message{
		To: email, Subject: "Confirm your address for Hopline", Text: fmt.Sprintf(confirmationText, u.opts.BaseURL, u.opts.BaseURL, token),
	})
	if err != nil {
		return User{}, err
	}
	return u.updateSelf(ctx, owner, bson.M{"$set": bson.M{
		"newEmail": mailedLink{Hash: hashOf(token), ExpiresAt: u.opts.Now().Add(confirmationTTL), Email: email},
	}})
}

// ConfirmEmail completes a change of address with the token of its link, and tells the old address.
func (u *Users) ConfirmEmail(ctx context.Context, caller auth.Caller, token string) error {
	owner, err := u.ownerOfLink(ctx, caller, token, func(d document) *mailedLink { return d.NewEmail }, errBadConfirmation)
	if err != nil {
		return err
	}
	changed, err := u.replaceEmail(ctx, owner, owner.NewEmail.Email, bson.M{"newEmail.hash": owner.NewEmail.Hash}, errBadConfirmation)
	if err != nil || !u.SendsMail() {
		return err
	}
	// No limit applies, since a thief could use it up first. The change stands if this fails.
	err = u.queueMail(u.outgoing(mail.Message{
		To: owner.Email, Subject: "Your Hopline account has a new address", Text: fmt.Sprintf(changedText, u.opts.BaseURL, changed.Email),
	}))
	if err != nil {
		u.opts.Logger.WarnContext(ctx, "a user's old address was not told of its change", "user", owner.ID, "error", err)
	}
	return nil
}

// replaceEmail changes the address of a user who still matches the filter, and frees their old one.
// It cancels a reset link, which went to the old address.
func (u *Users) replaceEmail(ctx context.Context, owner document, email string, filter bson.M, missing error) (changed User, err error) {
	filter["_id"], filter["email"] = owner.ID, owner.Email
	err = u.transact(ctx, owner.ID, func(ctx context.Context) (err error) {
		changed, err = mongodb.UpdateOne[User](ctx, u.users, filter, bson.M{
			"$set": bson.M{"email": email}, "$addToSet": bson.M{"formerEmails": owner.Email}, "$unset": bson.M{"reset": "", "newEmail": ""},
		}, missing)
		if err != nil {
			return err
		}
		return u.replaceClaim(ctx, owner.ID, owner.Email, email, fault.New(fault.Invalid, "Another account has that e-mail address.").On("email"))
	})
	if err != nil {
		return User{}, err
	}
	u.record(ctx, owner.Caller(), "user.email_changed", map[string]string{"email": email})
	return changed, nil
}

// replaceClaim gives up one unique value of a user for another, in a transaction. Either may be empty.
// If another user has the new one, the error is taken.
func (u *Users) replaceClaim(ctx context.Context, id auth.UserID, old, next string, taken error) error {
	_, err := u.claims.DeleteOne(ctx, bson.M{"_id": old, "user": id})
	if err == nil && next != "" {
		_, err = u.claims.ReplaceOne(ctx, bson.M{"_id": next, "user": nobody}, claim{ID: next, User: id}, options.Replace().SetUpsert(true))
	}
	if mongo.IsDuplicateKeyError(err) {
		return taken
	}
	return fault.Wrap(err, "use %s", claims)
}
