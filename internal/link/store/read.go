package store

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/link"
	"hopline/internal/link/outbox"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

// A link can be a thousand times as large as a usual one, so a count does not bound a read. Each reader of
// many links either leaves out the large parts, or tells a [MemoryCounter] of the bytes that it keeps.

// WithoutIndexFields leaves out what only indexes and the relay need. Every write derives the words anew, and keeps the stored events.
var WithoutIndexFields = bson.M{"words": 0, "sharedWords": 0, "facets": 0, "hosts": 0, outbox.Field: 0}

// withoutConditions also leaves out the conditions of rules, and keeps every destination.
var withoutConditions = func() bson.M {
	fields := maps.Clone(WithoutIndexFields)
	for _, condition := range []string{"countries", "devices", "operatingSystems", "languages", "parameters"} {
		fields["campaign.plan.rules."+condition] = 0
	}
	return fields
}()

// withoutRoutes has what a [link.Link] is made from, but of the routes only whether there are any.
var withoutRoutes = append(mongodb.Keys(append(pathsOf(func(f link.Field) bool { return !strings.HasPrefix(f.Path(), "campaign.plan.") }),
	"link", "workspace", "codes", "oddCodes", "notSecret", "screenedAt", "blocks", "caution", "broken", "usedUp", "deleted", "deletedAt",
	"titleAskedAt", "revision", "createdAt", "createdBy", "updatedAt", "importedClicks", "explainedClicks", "spent",
)...), bson.E{Key: "routed", Value: bson.M{"$toBool": "$campaign.plan"}})

// TargetFields has what a [link.Target] is made from.
var TargetFields = mongodb.Keys(append(pathsOf(func(f link.Field) bool { return !f.OwnerOnly && !strings.HasPrefix(f.Path(), "campaign.") }),
	"campaign", "link", "spelling", "oddCodes", "otherSpellings", "workspace", "codes", "blocks", "caution", "broken", "usedUp", "deleted", "revision")...)

// pathsOf returns where the chosen settings lie in a document.
func pathsOf(chosen func(link.Field) bool) (paths []string) {
	for _, f := range link.Fields {
		if chosen(f) {
			paths = append(paths, f.Path())
		}
	}
	return paths
}

// A MemoryCounter counts the bytes that a reader keeps, and ends the read with an error when they are too many.
// That of an API request's answer is admission.UseMemoryForStored.
type MemoryCounter func(ctx context.Context, bytes int) error

// PageBytes bounds the links that a background job holds at once.
const PageBytes = 8 << 20

// ErrPageFull ends a read whose links take more than [PageBytes].
var ErrPageFull = errors.New("the links are too large for one page")

// TooLarge reports whether work failed for needing more than a page of memory or a whole quota, so that fewer links may succeed.
func TooLarge(err error) bool {
	return errors.Is(err, ErrPageFull) || fault.CodeOf(err) == fault.LimitExceeded
}

// PageBudget counts the bytes of one page.
type PageBudget struct{ Bytes int }

// Hold is a [MemoryCounter] that fails with [ErrPageFull].
func (b *PageBudget) Hold(_ context.Context, bytes int) error {
	if b.Bytes += bytes; b.Bytes > PageBytes {
		return ErrPageFull
	}
	return nil
}

// EachDocument calls visit with one match at a time, whose Size is set, until visit fails.
func EachDocument(ctx context.Context, links *mongo.Collection, filter bson.M, opts *options.FindOptionsBuilder, visit func(*Document) error) error {
	return mongodb.EachWithRaw(ctx, links, filter, func(d *Document, raw bson.Raw) error {
		d.Size = len(raw)
		return visit(d)
	}, opts)
}

// EachByID is [EachDocument] for the documents under the keys, with a projection.
func EachByID(ctx context.Context, links *mongo.Collection, keys []link.ID, fields any, visit func(*Document) error) error {
	if len(keys) == 0 {
		return nil
	}
	// A batch with room to spare closes the cursor, which saves a round trip.
	opts := options.Find().SetProjection(fields).SetBatchSize(int32(len(keys) + 1))
	return EachDocument(ctx, links, bson.M{"_id": bson.M{"$in": keys}}, opts, visit)
}

// NotAfter matches a time that has come, or none.
func NotAfter(now time.Time) bson.M { return bson.M{"$not": bson.M{"$gt": now}} }

// NotBy matches a time that is still to come, or none.
func NotBy(now time.Time) bson.M { return bson.M{"$not": bson.M{"$lte": now}} }

// StartsWith matches text with that prefix. It is a pattern and not a range, since on an array only a pattern is answered from the index alone.
func StartsWith(word string) bson.Regex { return bson.Regex{Pattern: "^" + regexp.QuoteMeta(word)} }

// Exists matches a field that is present.
var Exists = bson.M{"$exists": true}
