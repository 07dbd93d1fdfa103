// Package user manages the users of an installation, their ways to sign in and their sessions.
//
// An e-mail address belongs to one user, and so does an identity at the sign-on provider. A user who has
// a second factor gives a code on every way in. Passwords, recovery codes and tokens are stored only
// as hashes, and neither signing in nor asking for a reset reveals whether an address has an
// account. Attempts are rate-limited here, so each one counts whichever API it came through. The
// end of a session reaches every server within 2 s.
//
// While MongoDB is down nobody signs in and no access token is accepted. While Redis is down each
// process counts attempts by itself.
package user

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"hopline/internal/auth"
	"hopline/internal/auth/audit"
	"hopline/internal/auth/password"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mail"
	"hopline/internal/platform/memo"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/ratelimit"
)

// User is a person's account.
type User struct {
	ID auth.UserID `bson:"_id"`
	// Email is in the form that [NormalizeEmail] gives.
	Email string `bson:"email"`
	// Name may be empty.
	Name string `bson:"name"`
	Plan Plan   `bson:"plan"`
	// Admin marks an admin of the installation.
	Admin     bool      `bson:"admin"`
	Suspended bool      `bson:"suspended"`
	CreatedAt time.Time `bson:"createdAt"`

	// Passwordless marks an account that has no password, because single sign-on made it or took it over.
	Passwordless bool `bson:"passwordless,omitempty"`
	// SignOn is nil unless the account is connected to single sign-on.
	SignOn *SignOn `bson:"signOn,omitempty"`
	// SecondFactor says that signing in needs a code.
	SecondFactor      bool `bson:"secondFactor,omitempty"`
	RecoveryCodesLeft int  `bson:"recoveryCodesLeft,omitempty"`
	// FormerEmails has the addresses that the user had before, by which erasure finds what names them.
	FormerEmails []string `bson:"formerEmails,omitempty"`
	// Deletion is nil unless the user is deleted.
	Deletion *auth.Deletion `bson:"deletion,omitempty"`
}

// CallerPrefix begins the [auth.Caller.ID] of a user, whose own id follows.
const CallerPrefix = "user:"

// Caller returns the user as a caller in no workspace.
func (u User) Caller() auth.Caller {
	return auth.Caller{ID: CallerPrefix + string(u.ID), Name: u.Email, User: u.ID}
}

// Active reports whether the user may sign in and act.
func (u User) Active() bool { return !u.Suspended && u.Deletion == nil }

// CheckActive returns the FORBIDDEN fault that tells the user why they cannot sign in, if they cannot.
func (u User) CheckActive() error {
	switch {
	case u.Deletion != nil:
		return errDeleted
	case u.Suspended:
		return errSuspended
	default:
		return nil
	}
}

// Options is what [Open] needs.
type Options struct {
	DB      *mongo.Database
	Hasher  *password.Hasher
	Limiter *ratelimit.Limiter
	Audit   *audit.Log
	// NoPasswords refuses every use of a password, and the sessions that began with one.
	NoPasswords bool
	// Mail is nil when the installation sends none.
	Mail *mail.Sender
	// BaseURL begins the link in a mail. It never comes from a request's Host.
	BaseURL string
	Now     func() time.Time
	Logger  *slog.Logger
}

// Users keeps the accounts and sessions. It is safe for concurrent use.
type Users struct {
	store
	opts     Options
	signer   signer
	verified *memo.Cache[sessionState]
	outbox   chan outgoing
}

// Open reads the signing keys, making them if no process has yet.
func Open(ctx context.Context, opts Options) (*Users, error) {
	signer, err := openSigner(ctx, opts.DB, opts.Now)
	if err != nil {
		return nil, err
	}
	opts.BaseURL = strings.TrimSuffix(opts.BaseURL, "/")
	return &Users{
		store:    storeIn(opts.DB),
		opts:     opts,
		signer:   signer,
		verified: memo.New(memo.Options[sessionState]{Size: maxCachedSessions, TTL: sessionCacheTTL}),
		outbox:   make(chan outgoing, maxQueuedMails),
	}, nil
}

var errNoUser = fault.New(fault.NotFound, "There is no such user.")

// Get returns a user, or a NOT_FOUND fault. Its caller decides who may see them.
func (u *Users) Get(ctx context.Context, id auth.UserID) (User, error) {
	found, err := u.byID(ctx, id)
	return found.User, err
}

// GetMany returns those of the users that exist. Its caller decides who may see them.
func (u *Users) GetMany(ctx context.Context, ids []auth.UserID) (map[auth.UserID]User, error) {
	byID := make(map[auth.UserID]User, len(ids))
	if len(ids) == 0 {
		return byID, nil
	}
	found, err := mongodb.FindAll[User](ctx, u.users, bson.M{"_id": bson.M{"$in": ids}})
	for _, user := range found {
		byID[user.ID] = user
	}
	return byID, err
}

// Rename changes the caller's own name.
func (u *Users) Rename(ctx context.Context, caller auth.Caller, name string) (User, error) {
	if err := caller.RequireUser(); err != nil {
		return User{}, err
	}
	if err := checkName(name); err != nil {
		return User{}, err
	}
	return u.update(ctx, bson.M{"_id": caller.User}, bson.M{"$set": bson.M{"name": strings.TrimSpace(name)}})
}

// record adds what the caller did to their own account to the installation's audit log.
func (u *Users) record(ctx context.Context, caller auth.Caller, action audit.Action, details map[string]string) {
	u.opts.Audit.Record(ctx, caller, audit.Event{Action: action, Target: string(caller.User), Details: details})
}

// update changes the user who matches filter, or returns [errNoUser]. This server sees it at once.
func (u *Users) update(ctx context.Context, filter, change bson.M) (User, error) {
	changed, err := mongodb.UpdateOne[User](ctx, u.users, filter, change, errNoUser)
	if err == nil {
		u.evictSessions(changed.ID)
	}
	return changed, err
}

// transact makes all of a change to a user or none of it. This server sees it at once.
func (u *Users) transact(ctx context.Context, id auth.UserID, change func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, dbTimeout)
	defer cancel()
	defer u.evictSessions(id)
	return mongodb.Transact(ctx, u.opts.DB, change)
}
