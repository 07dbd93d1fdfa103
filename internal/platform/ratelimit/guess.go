package ratelimit

import (
	"context"
	"fmt"
	"net/netip"

	"hopline/internal/platform/admission"
)

// guessesAtOnce is how many guesses from one address a process checks at once. The others wait, so
// a burst of wrong ones costs little more work than its limit allows.
const guessesAtOnce = 4

var tooManyGuesses = fmt.Sprintf("The limit is %d attempts at a time from one address, and too many from yours are waiting. Try again in a second.", guessesAtOnce)

// Guess calls check, which compares a secret and must have no other effect. Only a wrong guess is
// counted, so any number of right ones may arrive together. The limits are checked again
// afterwards, so concurrent guesses get no more answers than sequential ones would. The error is
// RATE_LIMITED, that of check, or that of a ctx that ended during the wait.
func (l *Limiter) Guess(ctx context.Context, from netip.Addr, counters []Counter, check func() (right bool, err error)) (right bool, err error) {
	done, err := l.guesses.Wait(ctx, admission.ClientNetwork(from).String())
	if err != nil {
		return false, err
	}
	defer done()
	if err := l.requireRoom(ctx, 1, counters); err != nil {
		return false, err
	}
	if right, err = check(); err != nil {
		return false, err
	}
	// Right and wrong guesses are refused by this same step, so its duration does not tell them apart.
	if err := l.requireRoom(ctx, 1, counters); err != nil {
		return false, err
	}
	if right {
		err = l.requireRoom(ctx, 1, counters) // This keeps it from overtaking wrong ones that are being counted.
	} else {
		_, err = l.Take(ctx, 1, counters...)
	}
	return right && err == nil, err
}
