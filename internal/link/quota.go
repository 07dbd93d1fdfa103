package link

import (
	"context"
	"errors"
	"time"

	"hopline/internal/access"
	"hopline/internal/fault"
	"hopline/internal/ratelimit"
)

// Quota returns how many more links the caller may create. Its Limit is zero if there is none.
func (s *Store) Quota(ctx context.Context, caller access.Caller) (ratelimit.Status, error) {
	if err := caller.Require(access.CreateLinks); err != nil || s.limiter == nil {
		return ratelimit.Status{}, err
	}
	return s.limiter.Peek(ctx, quotaCounters(caller)...), nil
}

func quotaCounters(caller access.Caller) []ratelimit.Counter {
	quota := caller.Quota
	links := ratelimit.Policy{Name: "links", Limit: quota.LinksPerHour, Window: time.Hour, What: "links", Public: true}
	switch {
	case quota.Account == "":
		// The larger quotas of accounts at the same address must not use this one up.
		links.Name = "anonymous-links"
		return []ratelimit.Counter{links.ForAddress(caller.Address)}
	case quota.ByAddress:
		return []ratelimit.Counter{links.For(quota.Account), links.ForAddress(caller.Address)}
	default:
		return []ratelimit.Counter{links.For(quota.Account)}
	}
}

// bill is what a creation has taken from the quota, and how many links it has stored for that.
type bill struct {
	charges    []*ratelimit.Charge
	paid, used int
}

// charge pays ahead for the links still to be inserted. It comes once replays and reuses are
// known, which are free, and before a code is drawn or anything is written.
func (c *creation) charge(ctx context.Context) error {
	due := c.bill.used - c.bill.paid
	for i, slot := range c.plan.Slots {
		if c.drafts[i].open() && !slot.Reused && slot.Twin == 0 {
			due++
		}
	}
	if due <= 0 || c.limiter == nil {
		return nil
	}
	charge, err := c.limiter.Take(ctx, due, quotaCounters(c.caller)...)
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Code == fault.LimitExceeded {
		return refusal.On("inputs")
	}
	if err != nil {
		return err
	}
	c.bill.charges, c.bill.paid = append(c.bill.charges, charge), c.bill.paid+due
	return nil
}

// refundUnused gives back what was paid for a taken alias, for a link that a simultaneous retry
// stored first, or for one that MongoDB failed to store.
func (c *creation) refundUnused(ctx context.Context) {
	unused := c.bill.paid - c.bill.used
	for _, charge := range c.bill.charges {
		unused -= charge.Refund(ctx, unused)
	}
}
