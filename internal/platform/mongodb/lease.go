package mongodb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"hopline/internal/platform/fault"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const leasesName = "leases"

// leaseTerm is how long a lease lasts unless renewed, and so how long a crashed holder blocks the others.
const leaseTerm = 6 * time.Second

// WithLease waits until no other process holds the named lease, then runs work under it.
// The work's context ends if the lease is lost, or has run out while the process was paused. A write
// that was already on its way can still overlap the next holder, so a lease saves repeated work and never
// replaces a conditional write.
func WithLease(ctx context.Context, db *mongo.Database, name string, work func(context.Context) error) error {
	l := &lease{leases: db.Collection(leasesName), name: name, holder: rand.Text()}
	for {
		held, err := l.take(ctx)
		if err != nil {
			return err
		}
		if held {
			break
		}
		if err := Pause(ctx, leaseTerm/24); err != nil {
			return err
		}
	}
	return l.hold(ctx, work)
}

// TryLease is [WithLease] that does nothing if another process holds the lease.
func TryLease(ctx context.Context, db *mongo.Database, name string, work func(context.Context) error) error {
	l := &lease{leases: db.Collection(leasesName), name: name, holder: rand.Text()}
	if held, err := l.take(ctx); !held {
		return err
	}
	return l.hold(ctx, work)
}

// hold runs work, renews the lease meanwhile, and releases it.
func (l *lease) hold(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for Pause(ctx, leaseTerm/3) == nil {
			if held, err := l.take(ctx); !held {
				cancel(errors.Join(fmt.Errorf("lost the %s lease", l.name), err))
			}
		}
	})
	defer func() {
		cancel(nil)
		renewing.Wait()
		l.release(context.WithoutCancel(ctx))
	}()
	return work(leaseContext{ctx, l, cancel})
}

// leaseContext looks at the clock whenever it is asked, as the driver does before it sends a command.
// After a pause, the work would otherwise go on until the next renewal has failed.
type leaseContext struct {
	context.Context
	lease  *lease
	cancel context.CancelCauseFunc
}

func (c leaseContext) Done() <-chan struct{} {
	if time.Since(*c.lease.takenAt.Load()) > leaseTerm {
		c.cancel(fmt.Errorf("the %s lease has run out", c.lease.name))
	}
	return c.Context.Done()
}

func (c leaseContext) Err() error {
	c.Done()
	return c.Context.Err()
}

type lease struct {
	leases       *mongo.Collection
	name, holder string
	takenAt      atomic.Pointer[time.Time]
}

// take acquires or renews the lease.
func (l *lease) take(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, leaseTerm)
	defer cancel()
	now := time.Now()
	_, err := l.leases.UpdateOne(ctx,
		bson.M{"_id": l.name, "$or": bson.A{bson.M{"holder": l.holder}, bson.M{"until": bson.M{"$lt": now}}}},
		bson.M{"$set": bson.M{"holder": l.holder, "until": now.Add(leaseTerm)}},
		options.UpdateOne().SetUpsert(true))
	if mongo.IsDuplicateKeyError(err) {
		return false, nil
	}
	if err == nil {
		l.takenAt.Store(&now)
	}
	return err == nil, fault.Wrap(err, "take the %s lease", l.name)
}

func (l *lease) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	// A lease that cannot be released runs out.
	_, _ = l.leases.DeleteOne(ctx, bson.M{"_id": l.name, "holder": l.holder})
}
