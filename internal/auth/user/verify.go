package user

import (
	"context"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

const (
	// verdictLife is how long another server may go on accepting a session that has ended.
	verdictLife = time.Second
	maxVerdicts = 10_000
	// patience bounds a call to MongoDB that the caller's context would not.
	patience = 4 * time.Second
)

// Identity is who holds an access token.
type Identity struct {
	User User
	// Session is for [auth.Caller].
	Session string
}

// verdict is what MongoDB said of a session. A refusal is kept too, so that a revoked token
// costs no more than a good one.
type verdict struct {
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
	found, err := u.verified.Load(ctx, session, func(ctx context.Context) (verdict, error) { return u.judge(ctx, session) })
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

func (u *Users) judge(ctx context.Context, session string) (verdict, error) {
	// Other requests may be waiting for this answer, so it outlives the one that asked.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	_, owner, err := u.liveSession(ctx, session)
	if fault.CodeOf(err) == fault.Internal {
		return verdict{}, err
	}
	return verdict{user: owner, refusal: err}, nil
}

// forget drops what this server remembers of a user's sessions.
func (u *Users) forget(id auth.UserID) {
	for session, found := range u.verified.All() {
		if found.user.ID == id {
			u.verified.Delete(session)
		}
	}
}
