package user

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// refreshTTL is how long a session lasts unused.
	refreshTTL = 30 * 24 * time.Hour
	// signOnTTL is how long a session lasts that did not begin with a password. Its user then has to
	// return to the provider, which may have locked them out since.
	signOnTTL = 24 * time.Hour

	maxUserAgent = 512
)

// Method is a way to sign in.
type Method string

// The methods, by their stored names.
const (
	ByPassword Method = "password"
	BySignOn   Method = "sso"
	// ByLink is with the link that a command on the server prints.
	ByLink Method = "link"
)

var (
	errEnded     = fault.New(fault.Unauthenticated, "That session has ended. Sign in again.")
	errSuspended = fault.New(fault.Forbidden, "This account is suspended. Ask an admin of this installation.")
	errDeleted   = fault.New(fault.Forbidden, "This account was deleted. An admin of this installation can recover it until it is erased.")
)

// Session holds the tokens of a user who has signed in. They are not stored, so they cannot be read
// again.
type Session struct {
	User            User
	AccessToken     string
	AccessExpiresAt time.Time
	// RefreshToken works once.
	RefreshToken     string
	RefreshExpiresAt time.Time
}

// storedSession is one sign-in. Each refresh replaces its refresh token.
type storedSession struct {
	ActiveSession `bson:",inline"`

	User auth.UserID `bson:"user"`
	// Epoch is the user's epoch, read together with the password that was checked. So a sign-in that
	// races a change of password starts a session that has already ended.
	Epoch int `bson:"epoch"`
	// Refresh is the hash of the session's current refresh token.
	Refresh []byte `bson:"refresh"`
	// Pending marks a sign-in that waits for [Users.FinishSignIn]. It gives no access.
	Pending bool `bson:"pending,omitempty"`
	// Setup is the secret of a second factor that this session has set up and not yet confirmed.
	Setup string `bson:"setup,omitempty"`
}

// StartSession signs in a user who has just been created with a password. It does not check that.
func (u *Users) StartSession(ctx context.Context, caller auth.Caller, id auth.UserID) (Session, error) {
	owner, err := u.byID(ctx, id)
	if err != nil {
		return Session{}, err
	}
	return u.start(ctx, caller, owner, ByPassword)
}

func (u *Users) start(ctx context.Context, caller auth.Caller, owner document, method Method) (Session, error) {
	if err := owner.CheckActive(); err != nil {
		return Session{}, err
	}
	stored := u.newSession(caller, owner, method)
	session, err := u.issue(owner.User, &stored)
	if err != nil {
		return Session{}, err
	}
	if _, err := u.sessions.InsertOne(ctx, stored); err != nil {
		return Session{}, fmt.Errorf("store a session: %w", err)
	}
	return session, nil
}

func (u *Users) newSession(caller auth.Caller, owner document, method Method) storedSession {
	agent := strings.ToValidUTF8(caller.UserAgent[:min(len(caller.UserAgent), maxUserAgent)], "")
	return storedSession{User: owner.ID, Epoch: owner.Epoch, ActiveSession: ActiveSession{
		ID: rand.Text(), Method: method, UserAgent: agent, CreatedAt: mongodb.Storable(u.opts.Now()),
	}}
}

// issue makes a session's next tokens, and sets their hash and times in stored.
func (u *Users) issue(owner User, stored *storedSession) (Session, error) {
	now := u.opts.Now().UTC().Truncate(time.Second)
	session := Session{User: owner, RefreshToken: u.signer.refreshToken(stored.ID), RefreshExpiresAt: now.Add(refreshTTL)}
	if stored.Method != ByPassword {
		session.RefreshExpiresAt = stored.CreatedAt.Truncate(time.Second).Add(signOnTTL)
	}
	stored.Refresh, stored.LastUsedAt, stored.ExpiresAt = hashOf(session.RefreshToken), now, session.RefreshExpiresAt
	var err error
	session.AccessToken, session.AccessExpiresAt, err = u.signer.accessToken(*stored, now)
	return session, err
}

// Refresh trades a refresh token for new tokens. A token that comes a second time has been copied,
// and nobody can tell which holder is the thief, so it ends the session for both.
func (u *Users) Refresh(ctx context.Context, refreshToken string) (Session, error) {
	id, ok := u.signer.sessionOf(refreshToken)
	if !ok {
		return Session{}, fault.New(fault.Unauthenticated, "That refresh token is not valid. Sign in again.")
	}
	stored, owner, err := u.liveSession(ctx, id)
	if err != nil {
		return Session{}, err
	}
	session, err := u.issue(owner.User, &stored)
	if err != nil {
		return Session{}, err
	}
	rotated, err := u.sessions.UpdateOne(ctx, bson.M{"_id": id, "refresh": hashOf(refreshToken)},
		bson.M{"$set": bson.M{"refresh": stored.Refresh, "lastUsedAt": stored.LastUsedAt, "expiresAt": stored.ExpiresAt}})
	if err != nil {
		return Session{}, fmt.Errorf("rotate a refresh token: %w", err)
	}
	if rotated.MatchedCount == 0 {
		u.opts.Logger.WarnContext(ctx, "a refresh token was used twice, which ends its session", "user", owner.ID)
		if err := u.end(ctx, id); err != nil {
			return Session{}, err
		}
		return Session{}, fault.New(fault.Unauthenticated, "That refresh token was already used, so its session has ended. Sign in again.")
	}
	return session, nil
}

// SignOut ends the caller's session and the refresh token's; one of the two is enough.
// A session that has already ended is no error.
func (u *Users) SignOut(ctx context.Context, caller auth.Caller, refreshToken string) error {
	if refreshToken == "" {
		if err := caller.RequireUser(); err != nil {
			return err
		}
	}
	if id, ok := u.signer.sessionOf(refreshToken); ok {
		if err := u.end(ctx, id); err != nil {
			return err
		}
	}
	if caller.Session == "" {
		return nil
	}
	return u.end(ctx, caller.Session)
}

// end deletes a session even if the caller disconnects. Otherwise a thief could keep a session
// alive by disconnecting.
func (u *Users) end(ctx context.Context, session string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dbTimeout)
	defer cancel()
	if _, err := u.sessions.DeleteOne(ctx, bson.M{"_id": session}); err != nil {
		return fmt.Errorf("end a session: %w", err)
	}
	u.verified.Delete(session)
	return nil
}

// liveSession returns a session and its user, or the fault that says why it is over.
func (u *Users) liveSession(ctx context.Context, id string) (storedSession, document, error) {
	return u.findSession(ctx, bson.M{"_id": id, "pending": nil}, errEnded)
}

// findSession returns the session that matches, and its user. If that is over, the error is ended.
func (u *Users) findSession(ctx context.Context, filter bson.M, ended error) (storedSession, document, error) {
	stored, err := mongodb.FindOne[storedSession](ctx, u.sessions, filter, ended)
	if err != nil {
		return storedSession{}, document{}, err
	}
	owner, err := findByID[document](ctx, u.users, string(stored.User), ended)
	switch {
	case err != nil:
		return storedSession{}, document{}, err
	case owner.Suspended:
		return storedSession{}, document{}, errSuspended
	case !owner.allows(stored), !u.opts.Now().Before(stored.ExpiresAt), stored.Method == ByPassword && u.opts.NoPasswords:
		return storedSession{}, document{}, ended
	default:
		return stored, owner, nil
	}
}
