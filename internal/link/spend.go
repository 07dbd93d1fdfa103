package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link/outbox"
)

// keptTickets is far more clicks than one link admits between a write and its refund, since
// the clicks that follow a slow write wait behind it.
const keptTickets = 64

// Spend takes one click from a capped link, exactly, however many servers ask at once. The revision is the one
// whose password and caution the visitor has passed, and no other admits them. An admitted visit goes to
// the returned target, even if it has just used the link up. For any other, the target is the link as it is now.
//
// After an error nothing stays spent: a write that MongoDB may have stored is refunded once it answers again.
func (s *Store) Spend(ctx context.Context, id ID, revision int64) (target Target, admitted bool, err error) {
	if err := s.refunds.await(ctx, id); err != nil {
		return Target{}, false, fmt.Errorf("wait for the refund of a click: %w", err)
	}
	for {
		// Reading first also means that a MongoDB which has stalled is sent no write to carry out later.
		targets, err := s.Targets(ctx, []ID{id})
		if err != nil {
			return Target{}, false, err
		}
		now := s.now()
		target, found := targets[id]
		if !found {
			return Target{}, false, notFound("id")
		}
		if target.Revision != revision || !target.Capped || target.Status(now) != Active {
			return target, false, nil
		}

		// The last click raises the revision, so the revision alone says that one is left.
		var d document
		click := spentClick{link: id, revision: revision, ticket: rand.Int64() | 1}
		err = s.links.FindOneAndUpdate(ctx, bson.M{"_id": id, "revision": revision}, spendOne(click, now),
			options.FindOneAndUpdate().SetProjection(targetFields).SetReturnDocument(options.After)).Decode(&d)
		if errors.Is(err, mongo.ErrNoDocuments) {
			continue
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			s.refundLater(ctx, click)
			return Target{}, false, fmt.Errorf("spend a click: %w", err)
		}
		if d.UsedUp {
			s.announce(ctx, d.keys())
		}
		return d.target(), true, nil
	}
}

// keepSpent adds to a replacement of d what carries the stored count over, less a refund. Visitors spend
// clicks meanwhile, so the write matches only while the count lies on the same side of the cap as d's.
func (d *document) keepSpent(filter, kept bson.M) {
	if d.spentSet {
		return
	}
	kept["spent"], kept["tickets"] = "$spent", "$tickets"
	if d.refunded != 0 {
		kept["spent"] = bson.M{"$subtract": bson.A{"$spent", 1}}
		kept["tickets"] = bson.M{"$filter": bson.M{"input": "$tickets", "cond": bson.M{"$ne": bson.A{"$$this", d.refunded}}}}
	}
	if limit := d.Settings.MaxClicks; limit > 0 {
		filter["$expr"] = bson.M{"$eq": bson.A{d.UsedUp, bson.M{"$gte": bson.A{kept["spent"], limit}}}}
	}
}

// spendOne counts a click, and with the last one makes the change that derive would, and its event.
func spendOne(click spentClick, now time.Time) bson.A {
	// A link whose block has just lapsed stays due, for the sweep to lift the block and tell of it.
	blocked := bson.M{"$eq": bson.A{"$state", Blocked}}
	last := bson.M{
		"usedUp":    ifLast(true, "$usedUp"),
		"state":     ifLast(bson.M{"$cond": bson.A{blocked, "$state", UsedUp}}, "$state"),
		"dueAt":     ifLast(bson.M{"$cond": bson.A{blocked, "$dueAt", "$expiresAt"}}, "$dueAt"),
		"revision":  ifLast(nextRevision, "$revision"),
		"changedAt": ifLast("$$NOW", "$changedAt"),
	}
	for field, value := range outbox.AppendComputed(usedUpEntry(now)) {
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

var nextRevision = bson.M{"$add": bson.A{"$revision", 1}}

// usedUpEntry returns the expression for the entry of a link's last click, which is written
// without reading the link. It omits every field that can be large.
func usedUpEntry(now time.Time) bson.M {
	before := bson.M{}
	paths := []string{"blocks", "caution", "broken", "usedUp", "state", "createdAt", "updatedAt"}
	for _, path := range append(paths, pathsOf(func(f Field) bool { return !f.Large })...) {
		within, names := before, strings.Split(path, ".")
		for _, name := range names[:len(names)-1] {
			if within[name] == nil {
				within[name] = bson.M{}
			}
			within = within[name].(bson.M)
		}
		within[names[len(names)-1]] = "$" + path
	}
	before["campaign"].(bson.M)["password"] = bson.M{"$cond": bson.A{"$campaign.password", redactedHash, "$$REMOVE"}}
	return bson.M{"revision": nextRevision, "at": now, "kinds": bson.A{EventExpired}, "before": before, "omitted": omittable}
}
