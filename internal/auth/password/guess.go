package password

import (
	"context"
	"net/netip"
	"time"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/ratelimit"
)

const attemptWindow = 15 * time.Minute

// Only wrong passwords are counted.
var (
	attemptsOnLink = ratelimit.Policy{Name: "link-password", Limit: 10, Window: attemptWindow, What: "wrong passwords"}
	// attemptsByClient keeps one client from occupying the hasher by guessing at many links.
	attemptsByClient = ratelimit.Policy{Name: "link-password-client", Limit: 100, Window: attemptWindow, What: "wrong passwords"}
	// attemptsByAll bounds guessing from many addresses. It is high since it stops honest visitors too.
	attemptsByAll = ratelimit.Policy{Name: "link-password-all", Limit: 1000, Window: attemptWindow, What: "wrong passwords for this link"}
)

// Guess is [Hasher.Unlocks] within the limits on wrong passwords. id names the link or the shared report.
func (h *Hasher) Guess(ctx context.Context, limiter *ratelimit.Limiter, from netip.Addr, id, typed, hash string) (bool, error) {
	counters := []ratelimit.Counter{
		attemptsOnLink.For(id + " " + admission.ClientNetwork(from).String()),
		attemptsByClient.ForAddress(from),
		attemptsByAll.For(id),
	}
	return limiter.Guess(ctx, from, counters, func() (bool, error) { return h.Unlocks(ctx, from, typed, hash) })
}
