package visit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/outbox"
	"hopline/internal/link/store"
	"hopline/internal/platform/mongodb"
)

// keptTickets is far more clicks than one link admits between a write and its refund, since
// the clicks that follow a slow write wait behind it.
const keptTickets = 64

// Spend takes one click from a capped link, exactly, however many servers ask at once. The revision is the one
// whose password and caution the visitor has passed, and no other admits them. An admitted visit goes to
// the returned target, even if it has just used the link up. For any other, the target is the link as it is now.
//
// After an error nothing stays spent: a write that MongoDB may have stored is refunded once it answers again.
func (v *Visits) Spend(ctx context.Context, id link.ID, revision int64) (target link.Target, admitted bool, err error) {
	if err := v.awaitRefunds(ctx, id); err != nil {
		return link.Target{}, false, fmt.Errorf("wait for the refund of a click: %w", err)
	}
	for {
		// Reading first also means that a MongoDB which has stalled is sent no write to carry out later.
		targets, err := v.Targets(ctx, []link.ID{id})
		if err != nil {
			return link.Target{}, false, err
		}
		now := v.Now()
		target, found := targets[id]
		if !found {
			return link.Target{}, false, link.NotFound("id")
		}
		if target.Revision != revision || !target.Capped || target.Status(now) != link.Active {
			return target, false, nil
		}

		// The last click raises the revision, so the revision alone says that one is left.
		var d store.Document
		click := spentClick{link: id, revision: revision, ticket: rand.Int64() | 1}
		err = v.Collection.FindOneAndUpdate(ctx, bson.M{"_id": id, "revision": revision}, spendOne(click, now),
			options.FindOneAndUpdate().SetProjection(store.TargetFields).SetReturnDocument(options.After)).Decode(&d)
		if errors.Is(err, mongo.ErrNoDocuments) {
			continue
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			v.refundLater(ctx, click)
			return link.Target{}, false, fmt.Errorf("spend a click: %w", err)
		}
		if d.UsedUp {
			v.NotifyChanged(ctx, d.Keys())
		}
		return d.Target(), true, nil
	}
}

// spendOne counts a click, and with the last one makes the change that [store.Document.Derive] would, and its event.
func spendOne(click spentClick, now time.Time) bson.A {
	// A link whose block has just lapsed stays due, for the sweep to lift the block and tell of it.
	blocked := bson.M{"$eq": bson.A{"$state", link.Blocked}}
	last := bson.M{
		"usedUp":    ifLast(true, "$usedUp"),
		"state":     ifLast(bson.M{"$cond": bson.A{blocked, "$state", link.UsedUp}}, "$state"),
		"dueAt":     ifLast(bson.M{"$cond": bson.A{blocked, "$dueAt", "$expiresAt"}}, "$dueAt"),
		"revision":  ifLast(store.NextRevision, "$revision"),
		"changedAt": ifLast("$$NOW", "$changedAt"),
	}
	for field, value := range outbox.AppendComputed(store.UsedUpEntry(now)) {
		last[field] = ifLast(value, "$"+field)
	}
	earlier := bson.M{"$ifNull": bson.A{"$tickets", bson.A{}}}
	tickets := bson.M{"$slice": bson.A{bson.M{"$concatArrays": bson.A{earlier, bson.A{click.ticket}}}, -keptTickets}}
	return bson.A{
		bson.M{"$set": bson.M{"spent": bson.M{"$add": bson.A{bson.M{"$ifNull": bson.A{"$spent", 0}}, 1}}, "tickets": tickets}},
		bson.M{"$set": last},
	}
}

func ifLast(then, otherwise any) bson.M {
	return bson.M{"$cond": bson.A{bson.M{"$gte": bson.A{"$spent", "$maxClicks"}}, then, otherwise}}
}

const refundRetryPause = 100 * time.Millisecond

// spentClick is one write of [Visits.Spend].
type spentClick struct {
	link     link.ID
	revision int64
	// ticket is random, and never zero.
	ticket int64
}

// refundLater gives back, in the background and after the link's earlier refunds, a click whose visitor was not
// redirected. It keeps trying while MongoDB is away, until the process closes its connection.
func (v *Visits) refundLater(ctx context.Context, click spentClick) {
	ctx, done := context.WithoutCancel(ctx), make(chan struct{})
	earlier, waits := v.refunds.Swap(click.link, done)
	go func() {
		defer close(done)
		defer v.refunds.CompareAndDelete(click.link, done)
		if waits {
			<-earlier.(chan struct{})
		}
		for {
			if err := v.refund(ctx, click); !mongodb.Unreachable(err) || errors.Is(err, mongo.ErrClientDisconnected) {
				return
			}
			time.Sleep(refundRetryPause)
		}
	}()
}

// refund is harmless to repeat, and right whether the click's write has been stored, is still on its way or was lost.
func (v *Visits) refund(ctx context.Context, click spentClick) error {
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	// The first pass raises the revision, after which the write can no longer match.
	// The second finds a write that was stored just before that.
	for range 2 {
		err := v.RewriteAsInstallation(ctx, []link.ID{click.link}, v.Now(), func(d *store.Document) bool {
			if slices.Contains(d.Tickets, click.ticket) {
				d.Spent, d.Refunded = d.Spent-1, click.ticket
			}
			return d.Refunded != 0 || d.Revision == click.revision
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitRefunds returns once the link's refunds have ended, so that a visitor who tries again is not refused for their own click.
func (v *Visits) awaitRefunds(ctx context.Context, id link.ID) error {
	done, running := v.refunds.Load(id)
	if !running {
		return nil
	}
	select {
	case <-done.(chan struct{}):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
