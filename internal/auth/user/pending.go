package user

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
)

// PendingTTL is how long a sign-in waits to be finished.
const PendingTTL = 10 * time.Minute

var errNotPending = fault.New(fault.Invalid, "That sign-in is already finished, or has expired. Begin again.").On("token")

// startPending begins a sign-in, and returns the token with which [Users.FinishSignIn] completes it.
func (u *Users) startPending(ctx context.Context, owner document, method Method) (string, error) {
	if err := owner.CheckActive(); err != nil {
		return "", err
	}
	stored := u.newSession(auth.Caller{}, owner, method)
	token := u.signer.refreshToken(stored.ID)
	stored.Pending, stored.Refresh, stored.ExpiresAt = true, hashOf(token), stored.CreatedAt.Add(PendingTTL)
	if _, err := u.sessions.InsertOne(ctx, stored); err != nil {
		return "", fmt.Errorf("store a sign-in: %w", err)
	}
	return token, nil
}

// FinishSignIn trades the token of a sign-in that began by that method for a session. It needs a code if
// the user has a second factor. The token works once, but stays valid if the code is refused.
//
// The method keeps a token that belongs in a cookie from working in a link, by which its user could
// sign somebody else in to their account.
func (u *Users) FinishSignIn(ctx context.Context, caller auth.Caller, method Method, token, code string) (Session, error) {
	id, ok := u.signer.sessionOf(token)
	if !ok {
		return Session{}, errNotPending
	}
	pending := bson.M{"_id": id, "pending": true, "method": method}
	_, owner, err := u.findSession(ctx, pending, errNotPending)
	if err != nil {
		return Session{}, err
	}
	if err := u.spendCode(ctx, caller, owner, code); err != nil {
		return Session{}, err
	}
	spent, err := u.sessions.DeleteOne(ctx, pending)
	if err != nil {
		return Session{}, fmt.Errorf("finish a sign-in: %w", err)
	}
	if spent.DeletedCount == 0 {
		return Session{}, errNotPending
	}
	return u.start(ctx, caller, owner, method)
}
