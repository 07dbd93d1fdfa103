package ratelimit

import (
	"context"
	"fmt"
	"hash/maphash"
	"net/netip"

	"hopline/internal/access"
)

// guessesAtOnce is how many of one subscriber's guesses a process checks together. The others wait,
// so a burst of wrong ones costs little more work than its limit allows.
const guessesAtOnce = 4

// guessQueues make guesses wait. Subscribers share a fixed number of queues, which bounds the memory.
type guessQueues struct {
	seed   maphash.Seed
	queues [256]chan struct{}
}

func newGuessQueues() *guessQueues {
	g := &guessQueues{seed: maphash.MakeSeed()}
	for i := range g.queues {
		g.queues[i] = make(chan struct{}, guessesAtOnce)
	}
	return g
}

func (g *guessQueues) of(from netip.Addr) chan struct{} {
	return g.queues[maphash.Comparable(g.seed, access.Subscriber(from))%uint64(len(g.queues))]
}

// Guess calls check, which compares a secret and must have no other effect, and counts only a wrong
// guess. So any number of right ones may come together. A verdict is given only if the limits have
// room after the check, so wrong ones that come together learn no more than they would in turn.
// The error is RATE_LIMITED, check's own, or that of a ctx that ended during the wait.
func (l *Limiter) Guess(ctx context.Context, from netip.Addr, counters []Counter, check func() (right bool, err error)) (right bool, err error) {
	queue := l.guesses.of(from)
	select {
	case queue <- struct{}{}:
		defer func() { <-queue }()
	case <-ctx.Done():
		return false, fmt.Errorf("wait to check a guess: %w", ctx.Err())
	}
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
