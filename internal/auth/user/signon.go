package user

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

// signOnMemory is how long a completed sign-on is remembered. It is far longer than one may take.
const signOnMemory = time.Hour

var errIdentityTaken = fault.New(fault.Invalid, "That identity at the provider is connected to another account here.")

// SignOn is who a user is at the provider of single sign-on.
type SignOn struct {
	Issuer  string `bson:"issuer"`
	Subject string `bson:"subject"`
	// Email is the address that the provider last gave. It may be empty.
	Email string `bson:"email,omitempty"`
	// Admitted marks a user who got in by their domain or group, and for whom nobody has vouched since.
	Admitted bool `bson:"admitted,omitempty"`
}

// claim returns the value that makes the identity unique. It is empty for nil, and no e-mail address can equal it.
func (s *SignOn) claim() string {
	if s == nil {
		return ""
	}
	return "sign-on " + hex.EncodeToString(hashOf(s.Issuer+" "+s.Subject))
}

// SpendSignOn records that the sign-on with that state is completed, or refuses one that already was.
func (u *Users) SpendSignOn(ctx context.Context, state string) error {
	_, err := u.signOns.InsertOne(ctx, bson.M{"_id": state, "expiresAt": u.opts.Now().Add(signOnMemory)})
	if mongo.IsDuplicateKeyError(err) {
		return fault.New(fault.Invalid, "This sign-in was already used. Begin again.")
	}
	return fault.Wrap(err, "use %s", signOns)
}

// WithSignOn returns the user who has that identity, or nil.
func (u *Users) WithSignOn(ctx context.Context, identity SignOn) (*User, error) {
	found, err := u.byClaim(ctx, identity.claim())
	if errors.Is(err, errNoUser) {
		return nil, nil
	}
	return &found.User, err
}

// CreateSignedOn makes a user who has no password. It runs in its caller's transaction, and its caller
// decides who may have an account. Someone who was erased is not admitted again, or a member who was
// removed could get back in by erasing their account.
func (u *Users) CreateSignedOn(ctx context.Context, identity SignOn, email, name string) (User, error) {
	if checkName(name) != nil {
		name = "" // A name that the user cannot correct must not keep them out.
	}
	erased, err := u.claims.DeleteOne(ctx, bson.M{"_id": identity.claim(), "user": nobody})
	if err != nil {
		return User{}, fault.Wrap(err, "use %s", claims)
	}
	if erased.DeletedCount > 0 && identity.Admitted {
		return User{}, fault.New(fault.Forbidden, "Your account here was erased. Ask an owner of a workspace for an invitation.")
	}
	made := u.newUser(email, name)
	made.Passwordless, made.SignOn = true, &identity
	return made, u.insert(ctx, document{User: made}, claim{ID: identity.claim(), User: made.ID})
}

// ConnectInvited connects an account to the identity of someone who was invited at its address. It runs
// in its caller's transaction.
//
// An account that was not connected loses its password and sessions. Anyone can sign up with another
// person's address, and must not keep a way in to what that person is given.
func (u *Users) ConnectInvited(ctx context.Context, person User, identity SignOn) error {
	change := bson.M{"$set": bson.M{"signOn": identity}}
	if person.SignOn.claim() != identity.claim() {
		change = endingSessions(bson.M{"signOn": identity, "password": "", "passwordless": true}, "")
	}
	if _, err := u.update(ctx, bson.M{"_id": person.ID, "email": person.Email}, change); err != nil {
		return err
	}
	return u.replaceClaim(ctx, person.ID, person.SignOn.claim(), identity.claim(), errIdentityTaken)
}

// Connect connects the account of a session to an identity, in the place of any other, and ends the
// account's other sessions. Its caller has seen the session pass [Users.Confirm].
func (u *Users) Connect(ctx context.Context, session string, identity SignOn) error {
	stored, owner, err := u.liveSession(ctx, session)
	if err != nil || owner.SignOn.claim() == identity.claim() {
		return err
	}
	if stored.Method == BySignOn {
		// Otherwise someone who is leaving could swap their company's identity for a private one.
		return fault.New(fault.Forbidden, "Your account is connected to another identity at the provider. To change that, sign in with a password, or with a link from the installation's admin.")
	}
	if _, err := u.replaceSignOn(ctx, owner, session, &identity); err != nil {
		return err
	}
	u.record(ctx, owner.Caller(), "user.sign_on_connected", nil)
	return nil
}

// Disconnect takes single sign-on from the caller's account, and ends its other sessions. The caller
// must have signed in with a password, and so keeps a way in, and must pass [Users.Confirm].
func (u *Users) Disconnect(ctx context.Context, caller auth.Caller, password string) (User, error) {
	session, owner, err := u.self(ctx, caller)
	switch {
	case err != nil:
		return User{}, err
	case owner.SignOn == nil:
		return User{}, fault.New(fault.Invalid, "Your account is not connected to single sign-on.")
	case session.Method != ByPassword:
		return User{}, fault.New(fault.Invalid, "Sign in with a password first. Without one you could not get in again.")
	}
	if err := u.Confirm(ctx, caller, password); err != nil {
		return User{}, err
	}
	changed, err := u.replaceSignOn(ctx, owner, session.ID, nil)
	if err == nil {
		u.record(ctx, caller, "user.sign_on_disconnected", nil)
	}
	return changed, err
}

func (u *Users) replaceSignOn(ctx context.Context, owner document, session string, identity *SignOn) (changed User, err error) {
	err = u.transact(ctx, owner.ID, func(ctx context.Context) (err error) {
		if changed, err = u.updateSelf(ctx, owner, endingSessions(bson.M{"signOn": identity}, session)); err != nil {
			return err
		}
		return u.replaceClaim(ctx, owner.ID, owner.SignOn.claim(), identity.claim(), errIdentityTaken)
	})
	return changed, err
}

// SignedOn is the outcome of single sign-on. It has either a session or a token.
type SignedOn struct {
	Session Session
	// Pending is the token for [Users.FinishSignIn], if the user has yet to give a code.
	Pending string
}

// StartSignedOn signs in the user who has an identity that the provider has vouched for.
func (u *Users) StartSignedOn(ctx context.Context, caller auth.Caller, identity SignOn) (result SignedOn, err error) {
	owner, err := u.byClaim(ctx, identity.claim())
	if err == nil && owner.SignOn.Email != identity.Email {
		_, err = u.users.UpdateOne(ctx, bson.M{"_id": owner.ID, "signOn.subject": identity.Subject}, bson.M{"$set": bson.M{"signOn.email": identity.Email}})
	}
	switch {
	case err != nil:
		err = fmt.Errorf("find the user of a sign-on: %w", err)
	case owner.SecondFactor:
		result.Pending, err = u.startPending(ctx, owner, BySignOn)
	default:
		result.Session, err = u.start(ctx, caller, owner, BySignOn)
	}
	return result, err
}
