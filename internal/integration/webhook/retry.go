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
	"hopline/internal/platform/mongodb"
)

const (
	maxRetryAfter = 12 * time.Hour
	// failingLimit bounds the queue of an endpoint that nobody looks after.
	failingLimit = 72 * time.Hour
	// failingGap is longer than any pause. Failures that lie further apart are not one outage.
	failingGap = 24 * time.Hour
	// logLife counts from when a delivery ends. A pending one never expires.
	logLife      = 7 * 24 * time.Hour
	attemptsKept = 30
	abandonPage  = 500
)

// pauses come after each failure in turn, and add up to more than a day.
var pauses = []time.Duration{
	5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 12 * time.Hour,
}

// settle records an attempt, and what follows from it.
func (s *Store) settle(ctx context.Context, e *Endpoint, d *Delivery, result outcome) error {
	mine := bson.M{"_id": d.ID, "claim": d.Claim}
	var update bson.M
	switch {
	case result.accepted():
		update = s.ending(Delivered)
	case d.Event == Test || d.Failures >= len(pauses) || result.StatusCode == http.StatusGone:
		update = s.ending(Failed)
	default:
		// The jitter spreads out the deliveries that failed together.
		pause := pauses[d.Failures] + rand.N(pauses[d.Failures]/10)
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

	// The endpoint comes first, so that its other senders soon learn of a pause or an end.
	judging := s.judge(ctx, e, d, result)
	_, err := s.deliveries.UpdateOne(ctx, mine, update)
	if err = errors.Join(judging, err); err != nil {
		return fmt.Errorf("record an attempt: %w", err)
	}
	return nil
}

// ending returns the update that moves a delivery from the outbox to the log.
func (s *Store) ending(status Status) bson.M {
	return bson.M{
		"$set":   bson.M{"status": status, "expiresAt": s.now().Add(logLife)},
		"$unset": bson.M{"queue": "", "dueAt": "", "claim": "", "manual": ""},
	}
}

// judge records what an attempt says of its endpoint, unless that has been changed since.
func (s *Store) judge(ctx context.Context, e *Endpoint, d *Delivery, result outcome) error {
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
	case e.FailingSince.IsZero() || now.Sub(e.FailedAt) > failingGap:
		set["failingSince"], set["failedAt"] = now, now
	case now.Sub(e.FailingSince) >= failingLimit:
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
	s.logger.WarnContext(ctx, "webhook disabled", "webhook", e.ID, "workspace", e.Workspace, "reason", reason)
	s.record(ctx, auth.Caller{}, "webhook.disabled", e)
	return nil
}

// abandon fails a page of the deliveries that were due by a time, of an endpoint that is sent nothing.
// They stay in the log, from which they can be replayed unless the endpoint was deleted.
func (s *Store) abandon(ctx context.Context, endpointID string, dueBy time.Time) (found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Patience)
	defer cancel()
	due := bson.M{"queue": endpointID, "dueAt": bson.M{"$lte": dueBy}}
	page, err := mongodb.FindAll[Delivery](ctx, s.deliveries, due, options.Find().SetProjection(bson.M{"_id": 1}).SetLimit(abandonPage))
	if err != nil || len(page) == 0 {
		return false, err
	}
	ids := make([]string, len(page))
	for i := range page {
		ids[i] = page[i].ID
	}
	due["_id"] = bson.M{"$in": ids}
	if _, err := s.deliveries.UpdateMany(ctx, due, s.ending(Failed)); err != nil {
		return false, fmt.Errorf("give up deliveries: %w", err)
	}
	return true, nil
}
