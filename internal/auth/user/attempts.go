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

// Guesses at an account are counted by the e-mail address that was given, whether or not it exists,
// so a refusal does not reveal that. A pair is an account and an IP address. One pair gets a third
// of the account's guesses, and the account's limit does not apply to addresses from which its
// owner has signed in, so an attacker cannot lock the owner out.
var (
	guessesByPair    = ratelimit.Policy{Name: "guesses", Limit: 10, Window: guessWindow, What: "wrong passwords for this account from your address"}
	guessesByAccount = ratelimit.Policy{Name: "guesses-account", Limit: 30, Window: guessWindow, What: "wrong passwords for this account"}
	guessesByAddress = ratelimit.Policy{Name: "guesses-address", Limit: 50, Window: guessWindow, What: "wrong passwords from your address"}

	// signInsByPair is no limit. A count above zero records that the owner has signed in from an
	// address. The limiter keeps it because it stores only a keyed hash of the address.
	signInsByPair = ratelimit.Policy{Name: "proofs", Limit: math.MaxInt32, Window: 30 * 24 * time.Hour}

	resetMailsByAccount = ratelimit.Policy{Name: "resets-account", Limit: 3, Window: time.Hour, What: "reset requests for this account"}
	resetMailsByAddress = ratelimit.Policy{Name: "resets-address", Limit: 10, Window: time.Hour, What: "reset requests from your address"}
	badLinksByAddress   = ratelimit.Policy{Name: "reset-links", Limit: 10, Window: guessWindow, What: "wrong links from your address"}

	// One code in 333,333 is right at any time, so guessing for a whole year succeeds for 2% of accounts
	// whose password is known.
	codesByAccount      = ratelimit.Policy{Name: "codes", Limit: 5, Window: guessWindow, What: "wrong codes for this account"}
	dailyCodesByAccount = ratelimit.Policy{Name: "codes-day", Limit: 20, Window: 24 * time.Hour, What: "wrong codes for this account"}

	emailChangesByUser = ratelimit.Policy{Name: "email-changes", Limit: 5, Window: time.Hour, What: "changes of your e-mail address"}
	mailsBySender      = ratelimit.Policy{Name: "mails-sender", Limit: 100, Window: time.Hour, What: "mails sent for you"}
	mailsByRecipient   = ratelimit.Policy{Name: "mails-recipient", Limit: 10, Window: time.Hour, What: "mails to that address"}

	signUpsByAddress = ratelimit.Policy{Name: "sign-ups", Limit: 100, Window: time.Hour, What: "sign-ups from your address"}
)

// pairOf returns the counter key for an account and the caller's address.
func pairOf(caller auth.Caller, email string) string {
	return email + " " + admission.ClientNetwork(caller.Address).String()
}

func (u *Users) guessCounters(ctx context.Context, caller auth.Caller, email string) []ratelimit.Counter {
	pair := pairOf(caller, email)
	counters := []ratelimit.Counter{guessesByPair.For(pair), guessesByAddress.ForAddress(caller.Address)}
	if signIns := u.opts.Limiter.Peek(ctx, signInsByPair.For(pair)); signIns.Remaining < signIns.Limit {
		return counters
	}
	return append(counters, guessesByAccount.For(email))
}

// rememberOwnerAddress records that the account's owner uses the caller's address.
func (u *Users) rememberOwnerAddress(ctx context.Context, caller auth.Caller, email string) {
	_, _ = u.opts.Limiter.Take(ctx, 1, signInsByPair.For(pairOf(caller, email))) // Its limit is never reached.
}

// attempt charges one attempt to all the counters, or returns a RATE_LIMITED fault.
func (u *Users) attempt(ctx context.Context, counters ...ratelimit.Counter) (refund func(), err error) {
	charge, err := u.opts.Limiter.Take(ctx, 1, counters...)
	return func() { charge.Refund(ctx, 1) }, err
}
