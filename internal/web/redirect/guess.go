package redirect

import (
	"context"
	"hash/maphash"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/memo"
	"hopline/internal/platform/telemetry"
)

const (
	// guessWindow is the period of the 404 rate, and how long a hold outlasts its cause.
	guessWindow = time.Minute
	// A held client may make heldBudget fruitless lookups at once, and regains one each heldPace.
	heldBudget = 60
	heldPace   = time.Second
	// maxGuessers bounds memory. The cache keeps those it sees most, so a crowd of clients with
	// one 404 each does not push a guesser out.
	maxGuessers = 50_000
)

// guessers holds back the clients that cause too many 404s. Each server judges alone, in memory.
type guessers struct {
	// rate is the 404s that a client may cause in a window. Zero holds nobody.
	rate int
	// clients is keyed by a hash, so that no address outlives its request.
	clients       *memo.Cache[*guesser]
	seed          maphash.Seed
	held, refused telemetry.Counter
}

// guesser is a client that has had a 404.
type guesser struct {
	mu sync.Mutex
	// misses counts 404s and refusals until windowEnds.
	misses     int
	windowEnds time.Time
	heldUntil  time.Time
	// wholeAt is when the budget will be whole again.
	wholeAt time.Time
}

func newGuessers(rate int, metrics *telemetry.Metrics) *guessers {
	return &guessers{
		rate:    rate,
		clients: memo.New(memo.Options[*guesser]{Size: maxGuessers}),
		seed:    maphash.MakeSeed(),
		held:    metrics.Counter("hopline_guessers_held_total", "Times that a client passed the rate of 404s and was held to a budget."),
		refused: metrics.Counter("hopline_guesses_refused_total", "Visits answered 429 because the client's budget was spent."),
	}
}

// key stands for an IPv4 address, or for the /64 that one IPv6 subscriber has.
func (g *guessers) key(client netip.Addr) string {
	return strconv.FormatUint(maphash.Comparable(g.seed, admission.ClientNetwork(client).As16()), 36)
}

// admit reports whether the client may look outside memory. A held one pays first, so that many
// lookups at once cannot overdraw it, and is returned as payer.
func (g *guessers) admit(client netip.Addr, now time.Time) (payer *guesser, ok bool) {
	c, known := g.clients.Get(g.key(client))
	if !known {
		return nil, true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !now.Before(c.heldUntil) {
		return nil, true
	}
	if c.wholeAt.Before(now) {
		c.wholeAt = now
	}
	if c.wholeAt.Sub(now) > (heldBudget-1)*heldPace {
		g.count(c, now) // Otherwise being refused would end the hold.
		g.refused.Add(1)
		return nil, false
	}
	c.wholeAt = c.wholeAt.Add(heldPace)
	return c, true
}

// refund gives back the price of a lookup that was no wrong guess, if anyone paid it.
func (c *guesser) refund() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wholeAt = c.wholeAt.Add(-heldPace)
}

// missed counts a 404.
func (g *guessers) missed(client netip.Addr, now time.Time) {
	if g.rate <= 0 {
		return
	}
	c, _ := g.clients.Load(context.Background(), g.key(client), func(context.Context) (*guesser, error) { return &guesser{}, nil })
	c.mu.Lock()
	defer c.mu.Unlock()
	g.count(c, now)
}

// count needs the client's lock.
func (g *guessers) count(c *guesser, now time.Time) {
	if !now.Before(c.windowEnds) {
		c.misses, c.windowEnds = 0, now.Add(guessWindow)
	}
	if c.misses++; c.misses < g.rate {
		return
	}
	if !now.Before(c.heldUntil) {
		g.held.Add(1)
	}
	c.heldUntil = now.Add(guessWindow)
}
