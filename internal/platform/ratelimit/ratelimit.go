// Package ratelimit counts what callers do, against limits that all servers share.
//
// A limit is never exceeded, and what is refused is not charged. Redis sees only a keyed hash of
// the subject that is counted. Each process counts by itself, from zero, while Redis is down or
// frozen, and until it has read the hash's key from MongoDB. No call fails because a store is down.
package ratelimit

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/time/rate"

	"hopline/internal/platform/admission"
	"hopline/internal/platform/mongodb"
)

// secretTimeout bounds the one read from MongoDB that a process makes.
const secretTimeout = 2 * time.Second

// Limiter keeps the counts of every policy. It is safe for concurrent use.
type Limiter struct {
	db     *mongo.Database
	shared counts // Nil without Redis.
	local  *localCounts
	now    func() time.Time
	log    *slog.Logger

	guesses admission.Queue
	secret  atomic.Pointer[[]byte]
	// These keep an outage from costing every call a wait for MongoDB, or a line in the log.
	readSecret, logFallback rate.Sometimes
}

// New returns a limiter. It does no I/O. The client should come from redisdb.Connect. If it is nil,
// the limiter counts in this process alone and does not use db. In Redis, windows end by Redis's
// clock and not by now.
func New(db *mongo.Database, client *redis.Client, now func() time.Time, log *slog.Logger) *Limiter {
	l := &Limiter{
		db: db, local: newLocalCounts(now), now: now, log: log, guesses: admission.PerHolderQueue(guessesAtOnce, tooManyGuesses),
		readSecret:  rate.Sometimes{Interval: time.Second},
		logFallback: rate.Sometimes{Interval: time.Minute},
	}
	if client != nil {
		l.shared = &redisCounts{client: client}
	}
	return l
}

// Take adds n to all the counters, or to none. Its only errors are faults: RATE_LIMITED, with
// the time to wait, and LIMIT_EXCEEDED when n is more than a whole limit.
func (l *Limiter) Take(ctx context.Context, n int, counters ...Counter) (*Charge, error) {
	counters = limited(counters)
	for _, c := range counters {
		if n > c.Limit {
			return nil, c.tooMany(n)
		}
	}
	charge := &Charge{limiter: l, n: n, at: l.now()}
	// Check a large call first. Adding it and then refunding it would briefly refuse small calls that fit.
	if n > 1 {
		if err := l.requireRoom(ctx, n, counters); err != nil {
			return nil, err
		}
	}
	for _, c := range counters {
		added := l.count(ctx, c, n)
		charge.entries = append(charge.entries, added)
		if added.count > c.Limit {
			charge.Refund(ctx, n)
			added.count -= n
			return nil, l.refuse(ctx, n, c.status(added.usage), counters)
		}
	}
	charge.report(ctx)
	return charge, nil
}

// requireRoom refuses as [Limiter.Take] would, and adds nothing.
func (l *Limiter) requireRoom(ctx context.Context, n int, counters []Counter) error {
	counters = limited(counters)
	for _, c := range counters {
		if status := c.status(l.count(ctx, c, 0).usage); status.Remaining < n {
			return l.refuse(ctx, n, status, counters)
		}
	}
	return nil
}

// refuse returns the fault of the counter that takes longest to allow n, so that one wait is enough.
func (l *Limiter) refuse(ctx context.Context, n int, status Status, counters []Counter) error {
	if len(counters) > 1 {
		for _, c := range counters {
			if other := c.status(l.count(ctx, c, 0).usage); other.Remaining < n && other.ResetIn > status.ResetIn {
				status = other
			}
		}
	}
	refusal := status.refusal(n)
	reportOf(ctx).note(status, refusal.RetryAfter)
	return refusal
}

// Peek returns the status of the counter with the least left, and changes nothing.
// With no counter that has a limit, it is the zero Status.
func (l *Limiter) Peek(ctx context.Context, counters ...Counter) Status {
	var statuses []Status
	for _, c := range limited(counters) {
		statuses = append(statuses, c.status(l.count(ctx, c, 0).usage))
	}
	if len(statuses) == 0 {
		return Status{}
	}
	return slices.MinFunc(statuses, byRemaining)
}

func byRemaining(a, b Status) int { return a.Remaining - b.Remaining }

func limited(counters []Counter) []Counter {
	return slices.DeleteFunc(slices.Clone(counters), func(c Counter) bool { return c.Limit <= 0 })
}

// count adds n to a counter in Redis if it can, and otherwise in the process.
func (l *Limiter) count(ctx context.Context, c Counter, n int) entry {
	// Cancellation is ignored, or a caller could disconnect to be counted in the process instead of in Redis.
	ctx = context.WithoutCancel(ctx)
	if secret := l.sharedSecret(ctx); secret != nil {
		e := entry{Counter: c, counts: l.shared, key: c.key(secret)}
		err := e.add(ctx, n)
		if err == nil {
			return e
		}
		l.fallBack(ctx, err)
	}
	e := entry{Counter: c, counts: l.local, key: c.key(nil)}
	_ = e.add(ctx, n) // Memory does not fail.
	return e
}

// key hides the subject with an HMAC. A plain hash of an IPv4 address could be reversed by trying
// every address.
func (c Counter) key(secret []byte) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(c.subject))
	return c.Name + ":" + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16])
}

// sharedSecret returns nil while counts cannot be shared.
func (l *Limiter) sharedSecret(ctx context.Context) []byte {
	if l.shared != nil && l.secret.Load() == nil {
		l.readSecret.Do(func() {
			ctx, cancel := context.WithTimeout(ctx, secretTimeout)
			defer cancel()
			secret, err := mongodb.Secret(ctx, l.db, "rate limits")
			if err != nil {
				l.fallBack(ctx, err)
				return
			}
			l.secret.Store(&secret)
		})
	}
	if secret := l.secret.Load(); secret != nil {
		return *secret
	}
	return nil
}

func (l *Limiter) fallBack(ctx context.Context, cause error) {
	l.logFallback.Do(func() { l.log.WarnContext(ctx, "counting rate limits in this process alone", "error", cause) })
}
