package webhook

import (
	"context"
	"fmt"
	"time"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/ratelimit"
)

const (
	// daysKept is about the longest that a delivery is stored: pending until its endpoint is disabled, and then in the log.
	daysKept = int64((disableAfter + logRetention) / (24 * time.Hour))
	// quotaTTL is how long a change of plan takes to reach the deliveries.
	quotaTTL = time.Minute
)

// quotaOf returns the quota of the account that an endpoint's payloads count against.
func (s *Store) quotaOf(ctx context.Context, e *Endpoint) (auth.Quota, error) {
	return s.quotas.Load(ctx, string(e.Workspace)+" "+string(e.Maker.User), func(ctx context.Context) (auth.Quota, error) {
		quota, err := s.opts.Quota(ctx, e.Workspace, e.Maker.User)
		if fault.CodeOf(err) != fault.NotFound {
			return quota, err
		}
		// The maker has been erased, or the workspace just now. An error would hold up every workspace's events.
		if quota, err = s.opts.Quota(ctx, e.Workspace, ""); fault.CodeOf(err) == fault.NotFound {
			err = nil
		}
		quota.Account = "webhooks:" + string(e.Workspace)
		return quota, err
	})
}

// payloadLimit returns the rate limit on the kilobytes of payloads that an account stores in a day.
// "clicks" and "events" have separate limits, because clicks can wait in their feed and must not crowd
// out events, which cannot. Over daysKept, each limit adds up to the account's quota for imported files.
func (s *Store) payloadLimit(ctx context.Context, e *Endpoint, of string) (ratelimit.Counter, error) {
	quota, err := s.quotaOf(ctx, e)
	if err != nil {
		return ratelimit.Counter{}, fmt.Errorf("read the quota of webhook %s: %w", e.ID, err)
	}
	policy := ratelimit.Policy{Name: "webhook-" + of, Limit: int(quota.FileBytes / daysKept >> 10), Window: 24 * time.Hour, What: "KB of webhook payloads"}
	return policy.For(quota.Account), nil
}

func kilobytes(payload string) int { return (len(payload) + 1023) >> 10 }

// charge counts deliveries to one endpoint against its limit. Over the limit, it marks them failed and
// drops their payloads.
func (s *Store) charge(ctx context.Context, e *Endpoint, deliveries []*Delivery) (*ratelimit.Charge, error) {
	payloadLimit, err := s.payloadLimit(ctx, e, "events")
	if err != nil {
		return nil, err
	}
	size := 0
	for _, d := range deliveries {
		size += kilobytes(d.Payload)
	}
	charge, refusal := s.opts.Limiter.Take(ctx, size, payloadLimit)
	if refusal != nil {
		s.opts.Logger.WarnContext(ctx, "webhook events dropped", "webhook", e.ID, "events", len(deliveries), "error", refusal)
		why := fmt.Sprintf("The account's limit of %d MB of webhook payloads a day was used up, so this event was not kept. "+
			"An admin of this installation can raise it by changing the plan.", payloadLimit.Limit>>10)
		for _, d := range deliveries {
			d.Payload, d.Status, d.Queue, d.DueAt, d.ExpiresAt = "", Failed, "", time.Time{}, d.CreatedAt.Add(logRetention)
			d.Attempts = []Attempt{{At: d.CreatedAt, Error: why}}
		}
	}
	return charge, nil
}
