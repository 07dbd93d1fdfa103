package user

import (
	"context"
	"time"

	"hopline/internal/access"
	"hopline/internal/ratelimit"
)

const guessWindow = 15 * time.Minute

// An account is counted by the e-mail address that was given, whether or not anyone has it, so a
// refusal tells nothing. One network address gets a third of an account's guesses, so it cannot
// lock the owner out.
var (
	guessesByPair    = ratelimit.Policy{Name: "guesses", Limit: 10, Window: guessWindow, What: "wrong passwords for this account from your address"}
	guessesByAccount = ratelimit.Policy{Name: "guesses-account", Limit: 30, Window: guessWindow, What: "wrong passwords for this account"}
	guessesByAddress = ratelimit.Policy{Name: "guesses-address", Limit: 50, Window: guessWindow, What: "wrong passwords from your address"}

	resetMailsByAccount = ratelimit.Policy{Name: "resets-account", Limit: 3, Window: time.Hour, What: "reset requests for this account"}
	resetMailsByAddress = ratelimit.Policy{Name: "resets-address", Limit: 10, Window: time.Hour, What: "reset requests from your address"}
	badResetsByAddress  = ratelimit.Policy{Name: "reset-links", Limit: 10, Window: guessWindow, What: "wrong reset links from your address"}

	signUpsByAddress = ratelimit.Policy{Name: "sign-ups", Limit: 100, Window: time.Hour, What: "sign-ups from your address"}
)

func guessCounters(caller access.Caller, email string) []ratelimit.Counter {
	// One subscriber has a whole IPv4 address, or an IPv6 /64.
	address := caller.Address.Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return []ratelimit.Counter{
		guessesByPair.For(email + " " + network.String()),
		guessesByAddress.ForAddress(caller.Address),
		guessesByAccount.For(email),
	}
}

// attempt charges one attempt to all the counters, or returns a RATE_LIMITED fault.
func (u *Users) attempt(ctx context.Context, counters ...ratelimit.Counter) (refund func(), err error) {
	charge, err := u.limiter.Take(ctx, 1, counters...)
	return func() { charge.Refund(ctx, 1) }, err
}
