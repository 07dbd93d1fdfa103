package user

import (
	"context"
	"math"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/ratelimit"
)

const guessWindow = 15 * time.Minute

// An account is counted by the e-mail address that was given, whether or not anyone has it, so a
// refusal tells nothing. One network address gets a third of an account's guesses, and the
// account's count spares the addresses that its owner uses, so strangers cannot lock the owner out.
var (
	guessesByPair    = ratelimit.Policy{Name: "guesses", Limit: 10, Window: guessWindow, What: "wrong passwords for this account from your address"}
	guessesByAccount = ratelimit.Policy{Name: "guesses-account", Limit: 30, Window: guessWindow, What: "wrong passwords for this account"}
	guessesByAddress = ratelimit.Policy{Name: "guesses-address", Limit: 50, Window: guessWindow, What: "wrong passwords from your address"}

	// proofsByPair limits nothing. Its count says that the owner has been at an address, and the
	// limiter keeps that without the address.
	proofsByPair = ratelimit.Policy{Name: "proofs", Limit: math.MaxInt32, Window: 30 * 24 * time.Hour}

	resetMailsByAccount = ratelimit.Policy{Name: "resets-account", Limit: 3, Window: time.Hour, What: "reset requests for this account"}
	resetMailsByAddress = ratelimit.Policy{Name: "resets-address", Limit: 10, Window: time.Hour, What: "reset requests from your address"}
	badResetsByAddress  = ratelimit.Policy{Name: "reset-links", Limit: 10, Window: guessWindow, What: "wrong reset links from your address"}

	signUpsByAddress = ratelimit.Policy{Name: "sign-ups", Limit: 100, Window: time.Hour, What: "sign-ups from your address"}
)

// pairOf names an account at one subscriber.
func pairOf(caller auth.Caller, email string) string {
	return email + " " + admission.Subscriber(caller.Address).String()
}

func (u *Users) guessCounters(ctx context.Context, caller auth.Caller, email string) []ratelimit.Counter {
	pair := pairOf(caller, email)
	counters := []ratelimit.Counter{guessesByPair.For(pair), guessesByAddress.ForAddress(caller.Address)}
	if proofs := u.limiter.Peek(ctx, proofsByPair.For(pair)); proofs.Remaining < proofs.Limit {
		return counters
	}
	return append(counters, guessesByAccount.For(email))
}

// noteOwner remembers that the account's owner is at the caller's address.
func (u *Users) noteOwner(ctx context.Context, caller auth.Caller, email string) {
	_, _ = u.limiter.Take(ctx, 1, proofsByPair.For(pairOf(caller, email))) // Its limit is out of reach.
}

// attempt charges one attempt to all the counters, or returns a RATE_LIMITED fault.
func (u *Users) attempt(ctx context.Context, counters ...ratelimit.Counter) (refund func(), err error) {
	charge, err := u.limiter.Take(ctx, 1, counters...)
	return func() { charge.Refund(ctx, 1) }, err
}
