package store

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/ratelimit"
)

// Reservation is what one call has taken from one of its caller's quotas, and how much of that it has used.
type Reservation struct {
	limiter    *ratelimit.Limiter
	policy     ratelimit.Policy
	caller     auth.Caller
	charges    []*ratelimit.Charge
	paid, Used int
}

// LinkQuota returns an empty reservation from the caller's quota of new links and further codes.
func (s *Store) LinkQuota(caller auth.Caller) *Reservation {
	return s.newReservation(caller, "links", caller.Quota.LinksPerHour)
}

// EditQuota returns an empty reservation from the caller's quota of edits.
func (s *Store) EditQuota(caller auth.Caller) *Reservation {
	return s.newReservation(caller, "edits", caller.Quota.EditsPerHour)
}

// ConversionQuota returns an empty reservation from the caller's quota of conversions. That is as
// large as the quota of edits and counted apart, so that an import cannot keep orders from being reported.
func (s *Store) ConversionQuota(caller auth.Caller) *Reservation {
	return s.newReservation(caller, "conversions", caller.Quota.EditsPerHour)
}

func (s *Store) newReservation(caller auth.Caller, what string, limit int) *Reservation {
	policy := ratelimit.Policy{Name: what, Limit: limit, Window: time.Hour, What: what, Public: true, Advice: caller.Quota.Advice()}
	return &Reservation{limiter: s.Limiter, caller: caller, policy: policy}
}

// Counters returns the rate limiter's counters that the caller pays from.
func (r *Reservation) Counters() []ratelimit.Counter {
	switch quota, policy := r.caller.Quota, r.policy; {
	case quota.Account == "":
		// The larger quotas of accounts at the same address must not use this one up.
		policy.Name = "anonymous-" + policy.Name
		return []ratelimit.Counter{policy.ForAddress(r.caller.Address)}
	case quota.ByAddress:
		return []ratelimit.Counter{policy.For(quota.Account), policy.ForAddress(r.caller.Address)}
	default:
		return []ratelimit.Counter{policy.For(quota.Account)}
	}
}

// fits reports whether n would fit in the quota if none of it were used.
func (r *Reservation) fits(n int) bool { return r.policy.Limit == 0 || n <= r.policy.Limit }

// Reserve pays ahead, so that n more can be used. The error is RATE_LIMITED, or LIMIT_EXCEEDED if n would never fit.
func (r *Reservation) Reserve(ctx context.Context, n int) error {
	due := r.Used + n - r.paid
	if n == 0 || due <= 0 || r.limiter == nil {
		return nil
	}
	charge, err := r.limiter.Take(ctx, due, r.Counters()...)
	if err == nil {
		r.charges, r.paid = append(r.charges, charge), r.paid+due
	}
	return err
}

// ReleaseUnused gives back what was paid for a write that was refused, that a simultaneous call
// made first, or that MongoDB failed to store.
func (r *Reservation) ReleaseUnused(ctx context.Context) {
	unused := r.paid - r.Used
	for _, charge := range r.charges {
		unused -= charge.Refund(ctx, unused)
	}
}

// OverQuotaOn sets the field of a LIMIT_EXCEEDED from [Reservation.Reserve], and returns any other error as it is.
func OverQuotaOn(field string, err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Code == fault.LimitExceeded {
		return refusal.On(field)
	}
	return err
}

// editBytes is how much of a link's settings one edit pays for.
const editBytes = 4 << 10

// cost returns how many edits a change to settings of that size counts as. It is never more than the whole quota.
func (w *rewriter) cost(size int) int {
	return min((size+editBytes-1)/editBytes, w.Caller.Quota.EditsPerHour)
}

// admit refuses a charged change before its links are read. It asks for room on the disk and, for links
// that would all be held, pays ahead for their extras, which MongoDB measures without sending them.
func (w *rewriter) admit(ctx context.Context, ids []link.ID) error {
	if !w.Charged || len(ids) == 0 {
		return nil
	}
	if err := w.DiskRoom(w.Bulk || len(ids) > 1); err != nil || w.Hold == nil || len(ids) == 1 || w.Caller.Quota.EditsPerHour == 0 {
		return err
	}
	ctx, cancel := w.withTimeout(ctx)
	defer cancel()
	filter, size, due := w.filter(ids), bson.M{"$bsonSize": "$campaign"}, 0
	filter["$expr"] = bson.M{"$gt": bson.A{size, editBytes}}
	err := mongodb.Each(ctx, w.Collection, filter, func(extras *struct{ Size int }) error {
		due += w.cost(extras.Size)
		return nil
	}, options.Find().SetHint(ByID).SetProjection(bson.M{"size": size}))
	if err != nil {
		return err
	}
	return w.edits.Reserve(ctx, due)
}

// pay covers the edits and the new codes of the changed links.
func (w *rewriter) pay(ctx context.Context, changed []pendingWrite) error {
	var edits, codes int
	for _, r := range changed {
		edits, codes = edits+w.cost(r.size), codes+len(r.newCodes())
	}
	if err := w.edits.Reserve(ctx, edits); err != nil {
		return err
	}
	return w.codes.Reserve(ctx, codes)
}
