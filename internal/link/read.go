package link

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

	"hopline/internal/link/outbox"
	"hopline/internal/platform/mongodb"
)

// A link can be a thousand times as large as a usual one, so a count does not bound a read. Each reader of
// many links either leaves out the large parts, or tells a [holder] of the bytes that it keeps.

// withoutWords leaves out what only indexes and the relay need. Every write derives the words anew, and keeps the stored events.
var withoutWords = bson.M{"words": 0, "sharedWords": 0, "facets": 0, "hosts": 0, outbox.Field: 0}

// withoutConditions also leaves out the conditions of rules, and keeps every destination.
var withoutConditions = func() bson.M {
	fields := maps.Clone(withoutWords)
	for _, condition := range []string{"countries", "devices", "operatingSystems", "languages", "parameters"} {
		fields["campaign.plan.rules."+condition] = 0
	}
	return fields
}()

// withoutPlan has what a [Link] is made from, but of the routing plan only whether there is one.
var withoutPlan = append(mongodb.Keys(append(pathsOf(func(f Field) bool { return !strings.HasPrefix(f.Path(), "campaign.plan.") }),
	"link", "workspace", "codes", "notSecret", "screenedAt", "blocks", "caution", "broken", "usedUp", "deleted", "deletedAt",
	"titleAskedAt", "revision", "createdAt", "updatedAt", "importedClicks", "spent",
)...), bson.E{Key: "routed", Value: bson.M{"$toBool": "$campaign.plan"}})

// targetFields has what a [Target] is made from.
var targetFields = mongodb.Keys(append(pathsOf(func(f Field) bool { return !f.OwnerOnly && !strings.HasPrefix(f.Path(), "campaign.") }),
	"campaign", "link", "workspace", "codes", "blocks", "caution", "broken", "usedUp", "deleted", "revision")...)

// pathsOf returns where the chosen settings lie in a document.
func pathsOf(chosen func(Field) bool) (paths []string) {
	for _, f := range Fields {
		if chosen(f) {
			paths = append(paths, f.Path())
		}
	}
	return paths
}

// A holder counts the bytes that a reader keeps, and ends the read with an error when they are too many.
// That of an API request's answer is admission.KeepStored.
type holder func(ctx context.Context, bytes int) error

// pageBytes bounds the links that work in the background holds at once.
const pageBytes = 8 << 20

var errPageFull = errors.New("the links are too large for one page")

// pageMeter counts the bytes of one page.
type pageMeter struct{ bytes int }

// hold is a [holder] that fails with errPageFull.
func (m *pageMeter) hold(_ context.Context, bytes int) error {
	if m.bytes += bytes; m.bytes > pageBytes {
		return errPageFull
	}
	return nil
}

func withIDs(ids []ID) bson.M { return bson.M{"_id": bson.M{"$in": ids}} }

// eachDocument shows visit one match at a time, with its size, until visit fails.
func eachDocument(ctx context.Context, links *mongo.Collection, filter bson.M, opts *options.FindOptionsBuilder, visit func(*document) error) error {
	return mongodb.EachWithRaw(ctx, links, filter, func(d *document, raw bson.Raw) error {
		d.size = len(raw)
		return visit(d)
	}, opts)
}

func eachByID(ctx context.Context, links *mongo.Collection, keys []ID, fields any, visit func(*document) error) error {
	if len(keys) == 0 {
		return nil
	}
	return eachDocument(ctx, links, withIDs(keys), options.Find().SetProjection(fields), visit)
}

// findOne returns nil for a key that nothing holds.
func findOne(ctx context.Context, links *mongo.Collection, key ID, opts *options.FindOptionsBuilder) (found *document, err error) {
	err = eachDocument(ctx, links, bson.M{"_id": key}, opts, func(d *document) error {
		found = d
		return nil
	})
	return found, err
}

// notAfter matches a time that has come, or none.
func notAfter(now time.Time) bson.M { return bson.M{"$not": bson.M{"$gt": now}} }

// notBy matches a time that is still to come, or none.
func notBy(now time.Time) bson.M { return bson.M{"$not": bson.M{"$lte": now}} }

// beginning is a pattern and not a range, since on an array only that is answered from the index alone.
func beginning(word string) bson.Regex { return bson.Regex{Pattern: "^" + regexp.QuoteMeta(word)} }

func (s *Store) walk(ctx context.Context, filter bson.M, index, order string, limit int) ([]*Link, error) {
	if limit <= 0 {
		return nil, nil // MongoDB would take zero for no limit.
	}
	filter["deleted"] = nil
	docs, err := mongodb.FindAll[*document](ctx, s.links, filter,
		options.Find().SetHint(index).SetSort(mongodb.Keys(order)).SetLimit(int64(limit)).SetProjection(withoutConditions))
	links := make([]*Link, len(docs))
	for i, d := range docs {
		links[i] = d.link(s.home)
	}
	return links, err
}
