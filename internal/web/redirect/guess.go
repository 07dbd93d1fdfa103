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
	// guessWindow is the period of the 404 rate, and how long a client stays throttled after it was
	// last over that rate.
	guessWindow = time.Minute
	// A throttled client may make throttleBurst failed lookups at once, and regains one each
	// throttleInterval.
	throttleBurst    = 60
	throttleInterval = time.Second
	// maxGuessers bounds memory. The cache keeps the clients that it sees most, so many clients with
	// one 404 each do not evict a guesser.
	maxGuessers = 50_000
)

// guessLimiter throttles clients that cause too many 404s, since they may be guessing codes. Each
// server counts for itself, in memory.
type guessLimiter struct {
	// rate is how many 404s a client may cause in a window. Zero turns throttling off.
	rate int
	// clients is keyed by a hash, so that no address outlives its request.
	clients            *memo.Cache[*guesser]
	seed               maphash.Seed
	throttled, refused telemetry.Counter
}

// guesser is a client that has had a 404.
type guesser struct {
	mu sync.Mutex
	// misses counts 404s and refusals until windowEnds.
	misses         int
	windowEnds     time.Time
	throttledUntil time.Time
	// fullAt is when the client's burst will be fully available again.
	fullAt time.Time
}

func newGuessLimiter(rate int, metrics *telemetry.Metrics) *guessLimiter {
	return &guessLimiter{
		rate:      rate,
		clients:   memo.New(memo.Options[*guesser]{Size: maxGuessers}),
		seed:      maphash.MakeSeed(),
		throttled: metrics.Counter("hopline_guessers_held_total", "Times that a client passed the rate of 404s and was held to a budget."),
		refused:   metrics.Counter("hopline_guesses_refused_total", "Visits answered 429 because the client's budget was spent."),
	}
}

// key returns a hash of the client's [admission.ClientNetwork].
func (g *guessLimiter) key(client netip.Addr) string {
	return strconv.FormatUint(maphash.Comparable(g.seed, admission.ClientNetwork(client).As16()), 36)
}

// admit reports whether the client may look up a link that is not in memory. A throttled client is
// charged beforehand, so that concurrent lookups cannot exceed its burst, and is returned for a
// possible refund.
func (g *guessLimiter) admit(client netip.Addr, now time.Time) (charged *guesser, ok bool) {
	c, known := g.clients.Get(g.key(client))
	if !known {
		return nil, true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !now.Before(c.throttledUntil) {
		return nil, true
	}
	if c.fullAt.Before(now) {
		c.fullAt = now
	}
	if c.fullAt.Sub(now) > (throttleBurst-1)*throttleInterval {
		g.count(c, now) // Otherwise being refused would end the throttling.
		g.refused.Add(1)
		return nil, false
	}
	c.fullAt = c.fullAt.Add(throttleInterval)
	return c, true
}

// refund undoes the charge for a lookup that was not a wrong guess. It does nothing on nil.
func (c *guesser) refund() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fullAt = c.fullAt.Add(-throttleInterval)
}

// missed counts a 404.
func (g *guessLimiter) missed(client netip.Addr, now time.Time) {
	if g.rate <= 0 {
		return
	}
	c, _ := g.clients.Load(context.Background(), g.key(client), func(context.Context) (*guesser, error) { return &guesser{}, nil })
	c.mu.Lock()
	defer c.mu.Unlock()
	g.count(c, now)
}

// count needs the client's lock.
func (g *guessLimiter) count(c *guesser, now time.Time) {
	if !now.Before(c.windowEnds) {
		c.misses, c.windowEnds = 0, now.Add(guessWindow)
	}
	if c.misses++; c.misses < g.rate {
		return
	}
	if !now.Before(c.throttledUntil) {
		g.throttled.Add(1)
	}
	c.throttledUntil = now.Add(guessWindow)
}
