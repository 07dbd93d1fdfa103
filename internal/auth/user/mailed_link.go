package user

import (
	"context"
	"crypto/subtle"
	"strings"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/ratelimit"
)

// mailedLink is a link that was mailed to a user. Its token is the user's id, "_" and a secret.
type mailedLink struct {
	Hash      []byte    `bson:"hash"`
	ExpiresAt time.Time `bson:"expiresAt"`
	// Email is the address that the link confirms, if it does.
	Email string `bson:"email,omitempty"`
}

// ownerOfLink returns the user to whom a token was mailed, if it is that of the link that pick takes from
// their account and has not expired. Otherwise the error is wrong.
func (u *Users) ownerOfLink(ctx context.Context, caller auth.Caller, token string, pick func(document) *mailedLink, wrong error) (owner document, _ error) {
	right, err := u.opts.Limiter.Guess(ctx, caller.Address, []ratelimit.Counter{badLinksByAddress.ForAddress(caller.Address)}, func() (_ bool, err error) {
		id, _, _ := strings.Cut(token, "_")
		if len(id) != idLength {
			return false, nil
		}
		owner, err = findByID[document](ctx, u.users, id, nil)
		link := pick(owner)
		return link != nil && subtle.ConstantTimeCompare(link.Hash, hashOf(token)) == 1 && u.opts.Now().Before(link.ExpiresAt), err
	})
	if err == nil && !right {
		err = wrong
	}
	return owner, err
}
