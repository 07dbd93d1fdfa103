package user

import (
	"context"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

const (
	// sessionCacheTTL is how long another server may go on accepting a session that has ended.
	sessionCacheTTL   = time.Second
	maxCachedSessions = 10_000
	// dbTimeout bounds a call to MongoDB whose context may have no deadline.
	dbTimeout = 4 * time.Second
)

// Identity is who holds an access token.
type Identity struct {
	User User
	// Session is for [auth.Caller].
	Session string
}

// sessionState is the cached result of looking up a session. A refusal is cached too, so that a
// revoked token costs no more than a valid one.
type sessionState struct {
	user    User
	refusal error
}

// Verify returns who holds an access token. A token that is not ours, has expired or belongs to
// a session that has ended is an UNAUTHENTICATED fault, and a suspended user's a FORBIDDEN one.
func (u *Users) Verify(ctx context.Context, accessToken string) (Identity, error) {
	subject, session, err := u.signer.readAccessToken(accessToken)
	if err != nil {
		return Identity{}, err
	}
	found, err := u.verified.Load(ctx, session, func(ctx context.Context) (sessionState, error) { return u.loadSessionState(ctx, session) })
	switch {
	case err != nil:
		return Identity{}, err
	case found.refusal != nil:
		return Identity{}, found.refusal
	case found.user.ID != subject:
		return Identity{}, errBadToken
	default:
		return Identity{User: found.user, Session: session}, nil
	}
}

func (u *Users) loadSessionState(ctx context.Context, session string) (sessionState, error) {
	// Other requests may be waiting for this result, so cancelling the first must not cancel the read.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dbTimeout)
	defer cancel()
	_, owner, err := u.liveSession(ctx, session)
	if fault.CodeOf(err) == fault.Internal {
		return sessionState{}, err
	}
	return sessionState{user: owner.User, refusal: err}, nil
}

// evictSessions removes a user's sessions from this server's cache.
func (u *Users) evictSessions(id auth.UserID) {
	for session, found := range u.verified.All() {
		if found.user.ID == id {
			u.verified.Delete(session)
		}
	}
}
