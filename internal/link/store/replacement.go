package store

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"hopline/internal/link"
	"hopline/internal/link/outbox"
)

// smallLink is the size up to which keeping the order of fields costs MongoDB more than it saves.
const smallLink = 2 << 10

// replacement raises d's revision, and returns the write that stores d, and the event of its change,
// only if nobody has changed the link since it was read.
func (d *Document) replacement(before Snapshot, now time.Time) (filter bson.M, update bson.A) {
	filter = bson.M{"_id": d.ID, "revision": d.Revision}
	d.Revision++
	large := d.Size+d.Outbox.Bytes > smallLink
	kept := bson.M{"changedAt": "$$NOW", "movedFrom": d.movedFromAfter()}
	if !d.erased() {
		if d.FirstTags == nil && !slices.Equal(d.Settings.Tags, before.Settings.Tags) {
			d.FirstTags = new(append([]string{}, before.Settings.Tags...))
		}
		d.Derive(now)
		for _, field := range []string{"clicked", "people", "bots", "firstPerson", "earliest", "latest", "round"} {
			kept[field] = "$" + field
		}
		kept["total"] = totalWith(d.unexplainedClicks())
		d.keepSpent(filter, kept)
	}
	maps.Copy(kept, d.outboxAfter(before, now))
	d.Outbox = outbox.Box[Entry]{}
	sent := *d
	sent.MovedFrom, sent.Total = nil, 0
	if d.keepsExtras(before) {
		sent.Settings.Extras, kept["campaign"] = link.Extras{}, "$campaign"
	}
	// Without $literal, a title such as "$url" would be read as an expression.
	next := bson.M{"$mergeObjects": bson.A{bson.M{"$literal": &sent}, kept}}
	if large {
		next = bson.M{"$let": bson.M{"vars": bson.M{"next": next}, "in": inStoredOrder}}
	}
	return filter, bson.A{bson.M{"$replaceWith": next}}
}

// keepsExtras reports whether the change has left the extras, the largest part of a link, alone.
func (d *Document) keepsExtras(before Snapshot) bool {
	return reflect.DeepEqual(d.Settings.Extras, before.Settings.Extras)
}

// inStoredOrder is $$next with its fields in the order of the stored link. MongoDB then writes only the changed
// fields to its oplog, where it would else write every field after the first one that has moved.
var inStoredOrder = bson.M{"$mergeObjects": bson.A{
	bson.M{"$arrayToObject": bson.M{"$let": bson.M{
		"vars": bson.M{"names": bson.M{"$map": bson.M{"input": bson.M{"$objectToArray": "$$next"}, "in": "$$this.k"}}},
		"in":   bson.M{"$filter": bson.M{"input": bson.M{"$objectToArray": "$$ROOT"}, "cond": bson.M{"$in": bson.A{"$$this.k", "$$names"}}}},
	}}},
	"$$next",
}}

// keepSpent adds to a replacement of d what carries the stored count over, less a refund. Visitors spend
// clicks meanwhile, so the write matches only while the count lies on the same side of the cap as d's.
func (d *Document) keepSpent(filter, kept bson.M) {
	if d.SpentSet {
		return
	}
	kept["spent"], kept["tickets"] = "$spent", "$tickets"
	if d.Refunded != 0 {
		kept["spent"] = bson.M{"$subtract": bson.A{"$spent", 1}}
		kept["tickets"] = bson.M{"$filter": bson.M{"input": "$tickets", "cond": bson.M{"$ne": bson.A{"$$this", d.Refunded}}}}
	}
	if limit := d.Settings.MaxClicks; limit > 0 {
		filter["$expr"] = bson.M{"$eq": bson.A{d.UsedUp, bson.M{"$gte": bson.A{kept["spent"], limit}}}}
	}
}
