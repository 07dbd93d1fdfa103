package tag

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link/store"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
)

const (
	// maxSummedLinks and maxSummedTags bound [Manager.Summaries], which reads every link that has a tag.
	maxSummedLinks, maxSummedTags = 100_000, 20_000
	// summaryBytes is about the memory of one tag, until its answer has been sent.
	summaryBytes = 512
)

var errTooManyToSum = fault.New(fault.TooComplex,
	"All tags can be listed at once only up to %d tags on %d links. Use the dashboard, which lists them a page at a time.", maxSummedTags, maxSummedLinks)

// Summary is a tag with the sums of its links.
type Summary struct {
	Name  string `bson:"_id"`
	Links int64  `bson:"links"`
	// People includes imported totals. It and Bots are zero for a caller without the statistics scope.
	People int64 `bson:"people"`
	Bots   int64 `bson:"bots"`
}

// Summaries returns all of the workspace's tags, in the order of their code points.
func (m *Manager) Summaries(ctx context.Context, caller auth.Caller) ([]Summary, error) {
	if err := caller.Require(auth.ReadLinks); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	tagged := bson.M{"workspace": caller.Workspace, "facets": store.StartsWith(store.TagFacet(""))}
	links, err := m.store.Collection.CountDocuments(ctx, tagged, options.Count().SetHint(store.ByAge).SetLimit(maxSummedLinks+1))
	if err != nil {
		return nil, fault.Wrap(err, "count the links that have tags")
	}
	if links > maxSummedLinks {
		return nil, errTooManyToSum
	}
	sums := bson.M{"_id": "$tags", "links": bson.M{"$sum": 1}}
	if caller.Has(auth.ReadStats) {
		sums["people"], sums["bots"] = bson.M{"$sum": store.ClicksExpression}, bson.M{"$sum": "$bots"}
	}
	cursor, err := m.store.Collection.Aggregate(ctx, []bson.M{
		{"$match": tagged}, {"$unwind": "$tags"}, {"$group": sums}, {"$sort": bson.M{"_id": 1}}, {"$limit": maxSummedTags + 1},
	}, options.Aggregate().SetHint(store.ByAge))
	var all []Summary
	if err == nil {
		err = cursor.All(ctx, &all)
	}
	if err != nil {
		return nil, fault.Wrap(err, "sum the links of each tag")
	}
	if len(all) > maxSummedTags {
		return nil, errTooManyToSum
	}
	return all, admission.UseMemory(ctx, len(all)*summaryBytes)
}

// TagInUse reports whether one of the workspace's links carries the tag, to a caller who has the scope for what comes next.
func (m *Manager) TagInUse(ctx context.Context, caller auth.Caller, scope auth.Scope, tag string) (bool, error) {
	if err := caller.Require(scope); err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	ids, err := m.store.Tagged(ctx, caller.Workspace, tag, 1)
	return len(ids) > 0, err
}
