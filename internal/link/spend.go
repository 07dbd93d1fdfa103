package link

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/outbox"
)

// Spend takes one click from a capped link, exactly, however many servers ask at once, and returns
// the link as it then is. An admitted visit goes to that URL, even if it has just used the link up.
// For any other, the target's status says why not. A link whose cap was lifted admits everyone.
func (s *Store) Spend(ctx context.Context, id ID) (target Target, admitted bool, err error) {
	for {
		now := s.now()
		var d document
		err := s.links.FindOneAndUpdate(ctx, bson.M{
			"_id": id, "maxClicks": exists, "usedUp": nil, "disabled": nil,
			"blocks":   bson.M{"$not": bson.M{"$elemMatch": bson.M{"until": notBy(now)}}},
			"startsAt": notAfter(now), "expiresAt": notBy(now),
		}, spendOne(id, now), options.FindOneAndUpdate().SetProjection(targetFields).SetReturnDocument(options.After)).Decode(&d)
		if err == nil {
			if d.UsedUp {
				s.announce(ctx, d.keys())
			}
			return d.target(), true, nil
		}
		if !errors.Is(err, mongo.ErrNoDocuments) {
			return Target{}, false, fmt.Errorf("spend a click: %w", err)
		}

		current, err := s.find(ctx, id)
		if err != nil {
			return Target{}, false, err
		}
		if current == nil || current.PointsTo != "" {
			return Target{}, false, notFound("id")
		}
		// If it is active and capped, an edit reopened it between the two calls.
		target = current.target()
		if active := target.Status(now) == Active; !active || !target.Capped {
			return target, active, nil
		}
	}
}

// spendOne counts a click, and with the last one makes the change that derive would, and its event.
func spendOne(id ID, now time.Time) bson.A {
	// A link whose block has just lapsed stays due, for the sweep to lift the block and tell of it.
	blocked := bson.M{"$eq": bson.A{"$state", Blocked}}
	last := bson.M{
		"usedUp":    ifLast(true, "$usedUp"),
		"state":     ifLast(bson.M{"$cond": bson.A{blocked, "$state", UsedUp}}, "$state"),
		"dueAt":     ifLast(bson.M{"$cond": bson.A{blocked, "$dueAt", "$expiresAt"}}, "$dueAt"),
		"revision":  ifLast(nextRevision, "$revision"),
		"changedAt": ifLast("$$NOW", "$changedAt"),
	}
	for field, value := range outbox.AppendComputed(usedUpEntry(id, now)) {
		last[field] = ifLast(value, "$"+field)
	}
	return bson.A{
		bson.M{"$set": bson.M{"spent": bson.M{"$add": bson.A{bson.M{"$ifNull": bson.A{"$spent", 0}}, 1}}}},
		bson.M{"$set": last},
	}
}

func ifLast(then, otherwise any) bson.M {
	return bson.M{"$cond": bson.A{bson.M{"$gte": bson.A{"$spent", "$maxClicks"}}, then, otherwise}}
}

var nextRevision = bson.M{"$add": bson.A{"$revision", 1}}

// usedUpEntry returns the expression for the entry of a link's last click, which is written
// without reading the link. A stored link has its snapshot's fields, and decoding drops the rest.
func usedUpEntry(id ID, now time.Time) bson.M {
	redacted := bson.M{"$mergeObjects": bson.A{"$campaign", bson.M{"password": redactedHash}}}
	return bson.M{
		"revision": nextRevision, "at": now, "kinds": bson.A{EventExpired},
		"before": bson.M{"$mergeObjects": bson.A{"$$ROOT", bson.M{
			"codes":      bson.M{"$ifNull": bson.A{"$codes", bson.M{"$literal": bson.A{id.Code()}}}},
			"campaign":   bson.M{"$cond": bson.A{"$campaign.password", redacted, "$campaign"}},
			outbox.Field: nil,
		}}},
	}
}
