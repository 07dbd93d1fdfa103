package webhook

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

const (
	maxRetryAfter = 12 * time.Hour
	// disableAfter is how long an endpoint may keep failing before it is disabled, which bounds its queue.
	disableAfter = 72 * time.Hour
	// maxFailureGap exceeds every retry delay. Failures that are further apart count as separate outages.
	maxFailureGap = 24 * time.Hour
	// logRetention is how long a finished delivery is kept. A pending one never expires.
	logRetention = 7 * 24 * time.Hour
	attemptsKept = 30
	abandonPage  = 500
)

// retryDelays are the waits after each successive failure. They add up to more than a day.
var retryDelays = []time.Duration{
	5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 12 * time.Hour,
}

// recordAttempt logs an attempt, and then finishes the delivery or schedules its retry.
func (s *Store) recordAttempt(ctx context.Context, e *Endpoint, d *Delivery, result outcome) error {
	mine := bson.M{"_id": d.ID, "claim": d.Claim}
	var update bson.M
	switch {
	case result.accepted():
		update = s.finishUpdate(Delivered)
	case d.Event == Test || d.Failures >= len(retryDelays) || result.StatusCode == http.StatusGone:
		update = s.finishUpdate(Failed)
	default:
		// The jitter spreads out the deliveries that failed together.
		pause := retryDelays[d.Failures] + rand.N(retryDelays[d.Failures]/10)
		update = bson.M{
			"$set":   bson.M{"dueAt": s.now().Add(max(pause, result.retryAfter)), "failures": d.Failures + 1},
			"$unset": bson.M{"manual": ""},
		}
	}
	update["$push"] = bson.M{"attempts": bson.M{"$each": bson.A{result.Attempt}, "$slice": -attemptsKept}}
	if result.accepted() {
		s.accepted.Add(1)
	} else {
		s.refused.Add(1)
	}

	// The endpoint is updated first, so that its other senders soon see that it is paused or disabled.
	healthErr := s.updateHealth(ctx, e, d, result)
	_, err := s.deliveries.UpdateOne(ctx, mine, update)
	return fault.Wrap(errors.Join(healthErr, err), "record an attempt")
}

// finishUpdate returns the update that takes a delivery out of the queue and starts its retention in the log.
func (s *Store) finishUpdate(status Status) bson.M {
	return bson.M{
		"$set":   bson.M{"status": status, "expiresAt": s.now().Add(logRetention)},
		"$unset": bson.M{"queue": "", "dueAt": "", "claim": "", "manual": ""},
	}
}

// updateHealth pauses, disables or clears the failures of an endpoint after an attempt, unless it was edited meanwhile.
func (s *Store) updateHealth(ctx context.Context, e *Endpoint, d *Delivery, result outcome) error {
	now, set := s.now(), bson.M{}
	switch {
	case result.accepted():
		if !e.FailingSince.IsZero() {
			set["failingSince"] = nil
		}
		// The attempt began during the pause, so the receiver has recovered sooner than it said.
		if d.Manual && result.At.Before(e.PausedUntil) {
			set["pausedUntil"] = nil
		}
	case result.StatusCode == http.StatusGone:
		return s.disable(ctx, e, Gone)
	case e.FailingSince.IsZero() || now.Sub(e.FailedAt) > maxFailureGap:
		set["failingSince"], set["failedAt"] = now, now
	case now.Sub(e.FailingSince) >= disableAfter:
		return s.disable(ctx, e, Failing)
	case now.Sub(e.FailedAt) > time.Hour:
		set["failedAt"] = now
	}
	if result.overloaded() && result.retryAfter > 0 {
		set["pausedUntil"] = now.Add(result.retryAfter)
	}
	if len(set) == 0 {
		return nil
	}
	_, err := s.endpoints.UpdateOne(ctx, bson.M{"_id": e.ID, "revision": e.Revision}, bson.M{"$set": set})
	return err
}

func (s *Store) disable(ctx context.Context, e *Endpoint, reason Reason) error {
	result, err := s.endpoints.UpdateOne(ctx, bson.M{"_id": e.ID, "revision": e.Revision},
		bson.M{"$set": bson.M{"disabled": reason, "revision": e.Revision + 1, "updatedAt": s.now()}})
	if err != nil || result.MatchedCount == 0 {
		return err
	}
	e.Disabled = reason
	s.opts.Logger.WarnContext(ctx, "webhook disabled", "webhook", e.ID, "workspace", e.Workspace, "reason", reason)
	s.recordAudit(ctx, auth.Caller{}, "webhook.disabled", e)
	return nil
}

// abandon marks as failed one page of a stopped endpoint's deliveries that were due by dueBy. They
// stay in the log, from which they can be replayed unless the endpoint was deleted.
func (s *Store) abandon(ctx context.Context, endpointID string, dueBy time.Time) (found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	due := bson.M{"queue": endpointID, "dueAt": bson.M{"$lte": dueBy}}
	page, err := mongodb.FindAll[Delivery](ctx, s.deliveries, due, options.Find().SetProjection(bson.M{"_id": 1}).SetLimit(abandonPage))
	if err != nil || len(page) == 0 {
		return false, err
	}
	ids := sliceutil.Map(page, func(d Delivery) string { return d.ID })
	due["_id"] = bson.M{"$in": ids}
	if _, err := s.deliveries.UpdateMany(ctx, due, s.finishUpdate(Failed)); err != nil {
		return false, fmt.Errorf("give up deliveries: %w", err)
	}
	return true, nil
}
