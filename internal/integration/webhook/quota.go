package webhook

import (
	"context"
	"fmt"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/ratelimit"
)

const (
	// daysKept is about the longest that a delivery stays: until its endpoint is disabled, and then in the log.
	daysKept = int64((failingLimit + logLife) / (24 * time.Hour))
	// quotaLife is how long a change of plan takes to reach the deliveries.
	quotaLife = time.Minute
)

// quotaOf returns the quota of the account that answers for an endpoint.
func (s *Store) quotaOf(ctx context.Context, e *Endpoint) (auth.Quota, error) {
	return s.quotas.Load(ctx, string(e.Workspace)+" "+string(e.Maker.User), func(ctx context.Context) (auth.Quota, error) {
		return s.quota(ctx, e.Workspace, e.Maker.User)
	})
}

// allowance returns the count of what an account's endpoints may have stored in a day, of "clicks" or of
// "events". Clicks can wait and must not use up the room of events, which cannot. The days that are kept
// take about as much disk, for each of the two, as the account's files may.
func (s *Store) allowance(ctx context.Context, e *Endpoint, of string) (ratelimit.Counter, error) {
	quota, err := s.quotaOf(ctx, e)
	if err != nil {
		return ratelimit.Counter{}, fmt.Errorf("read the quota of webhook %s: %w", e.ID, err)
	}
	policy := ratelimit.Policy{Name: "webhook-" + of, Limit: int(quota.FileBytes / daysKept >> 10), Window: 24 * time.Hour, What: "KB of webhook payloads"}
	return policy.For(quota.Account), nil
}

func kilobytes(payload string) int { return (len(payload) + 1023) >> 10 }

// charge counts deliveries to one endpoint. Past the allowance they fail at once, and keep no payload.
func (s *Store) charge(ctx context.Context, e *Endpoint, deliveries []*Delivery) (*ratelimit.Charge, error) {
	allowance, err := s.allowance(ctx, e, "events")
	if err != nil {
		return nil, err
	}
	size := 0
	for _, d := range deliveries {
		size += kilobytes(d.Payload)
	}
	charge, refusal := s.limiter.Take(ctx, size, allowance)
	if refusal != nil {
		s.logger.WarnContext(ctx, "webhook events dropped", "webhook", e.ID, "events", len(deliveries), "error", refusal)
		why := fmt.Sprintf("The account's limit of %d MB of webhook payloads a day was used up, so this event was not kept.", allowance.Limit>>10)
		for _, d := range deliveries {
			d.Payload, d.Status, d.Queue, d.DueAt, d.ExpiresAt = "", Failed, "", time.Time{}, d.CreatedAt.Add(logLife)
			d.Attempts = []Attempt{{At: d.CreatedAt, Error: why}}
		}
	}
	return charge, nil
}
