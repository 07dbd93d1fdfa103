package search

import (
	"cmp"
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/sliceutil"
)

const (
	// MaxNumbered is how far numbered pages reach, since MongoDB walks past every link before the page.
	MaxNumbered = 100_000
	// MaxNumberedPage is the most links on one of them.
	MaxNumberedPage = 5000
	// maxSorted is the most links that are put in an order which no index has.
	maxSorted = link.MaxCount
)

// SortKey is what a numbered page is sorted by.
type SortKey int

// The keys. Clicks needs the statistics scope.
const (
	Created SortKey = iota
	Clicks
	Code
	Title
	URL
	Random
)

var sortExpressions = map[SortKey]any{
	Clicks: store.ClicksExpression,
	Code:   bson.M{"$toLower": bson.M{"$first": bson.M{"$ifNull": bson.A{"$codes", bson.M{"$slice": bson.A{bson.M{"$split": bson.A{"$_id", " "}}, -1}}}}}},
	Title:  bson.M{"$toLower": "$title"},
	URL:    bson.M{"$toLower": "$url"},
	Random: bson.M{"$rand": bson.M{}},
}

// NumberedQuery asks for links by their place in a list, as other shorteners' clients do. [Query] is quicker, and has no limit of depth.
type NumberedQuery struct {
	// Filter must have no Status.
	Filter Filter
	// NotAnyTag leaves out the links with one of the tags, and NotAllTags those with all of them.
	NotAnyTag, NotAllTags []string
	NotUsedUp, NotExpired bool

	By        SortKey
	Ascending bool
	// Skip is how many links come before the page.
	Skip, Size int
}

// Numbered returns a page of the caller's links, and how many match. That count stops at one more than [MaxNumbered].
func (s *Searcher) Numbered(ctx context.Context, caller auth.Caller, q NumberedQuery) (links []*link.Link, total int, err error) {
	if err := q.check(caller); err != nil {
		return nil, 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	conditions := s.exclusions(q)
	if len(q.Filter.AnyTags) > tagsAtOnce { // They would take several queries, whose places do not add up.
		conditions, q.Filter.AnyTags = append(conditions, bson.M{"tags": bson.M{"$in": normalTags(q.Filter.AnyTags)}}), nil
	}
	queries, err := s.subqueries(ctx, caller.Workspace, q.Filter)
	if err != nil || len(queries) == 0 {
		return nil, 0, err
	}
	sub := queries[0]
	sub.conditions = append(sub.conditions, conditions...)
	matches, index := sub.and(bson.M{"clicked": bson.M{"$in": q.Filter.clicked()}}), cmp.Or(sub.index, store.ByAge)
	if total, err = s.countUpTo(ctx, matches, index, MaxNumbered+1); err != nil || q.Size == 0 || q.Skip >= total {
		return nil, total, err
	}

	var ids []link.ID
	switch order, indexed := q.indexedOrder(); {
	case indexed:
		ids, err = s.skipInIndex(ctx, caller.Workspace, sub, order, q)
	case total > maxSorted:
		err = fault.New(fault.TooComplex, "More than %d links can be sorted only by date, or with the most clicked first. Narrow the list, or choose one of those.", maxSorted)
	default:
		ids, err = s.sortAndSkip(ctx, matches, index, q)
	}
	if err != nil {
		return nil, 0, err
	}
	found, err := s.store.FindLiveLinks(ctx, caller.Workspace, ids)
	for _, id := range ids {
		if l := found[id]; l != nil {
			links = append(links, l)
			delete(found, id) // A link that is clicked between two queries comes up in both.
		}
	}
	return links, total, err
}

func (q NumberedQuery) check(caller auth.Caller) error {
	if err := q.Filter.check(caller); err != nil {
		return err
	}
	if q.By == Clicks {
		if err := caller.Require(auth.ReadStats); err != nil {
			return err
		}
	}
	if _, err := link.CheckTags("filter", slices.Concat(q.NotAnyTag, q.NotAllTags)); err != nil {
		return err
	}
	switch {
	case q.Filter.Status != "":
		return link.BadRequest("filter", "Numbered pages cannot be narrowed to a status.")
	case q.Size < 0 || q.Size > MaxNumberedPage:
		return link.BadRequest("first", "A page has at most %d links. Ask for fewer at a time.", MaxNumberedPage)
	case q.Skip < 0 || q.Skip >= MaxNumbered:
		return link.BadRequest("page", "Pages reach the first %d links. Narrow the list, or export the links.", MaxNumbered)
	default:
		return nil
	}
}

func (s *Searcher) exclusions(q NumberedQuery) (conditions []bson.M) {
	if len(q.NotAnyTag) > 0 {
		conditions = append(conditions, bson.M{"tags": bson.M{"$nin": normalTags(q.NotAnyTag)}})
	}
	if len(q.NotAllTags) > 0 {
		conditions = append(conditions, bson.M{"tags": bson.M{"$not": bson.M{"$all": normalTags(q.NotAllTags)}}})
	}
	if q.NotUsedUp {
		conditions = append(conditions, bson.M{"usedUp": nil})
	}
	if q.NotExpired {
		conditions = append(conditions, bson.M{"expiresAt": store.NotBy(s.store.Now())})
	}
	return conditions
}

func (q NumberedQuery) indexedOrder() (_ Order, indexed bool) {
	switch {
	case q.By == Created && q.Ascending:
		return Oldest, true
	case q.By == Created:
		return Newest, true
	default:
		return MostClicked, q.By == Clicks && !q.Ascending
	}
}

func (s *Searcher) countUpTo(ctx context.Context, filter bson.M, index string, limit int) (int, error) {
	count, err := s.store.Collection.CountDocuments(ctx, filter, options.Count().SetHint(index).SetLimit(int64(limit)))
	return int(count), fault.Wrap(err, "count links")
}

type identified struct {
	ID link.ID `bson:"_id"`
}

func (i identified) id() link.ID { return i.ID }

// skipInIndex returns the ids of a page in an order that the indexes have.
func (s *Searcher) skipInIndex(ctx context.Context, workspace auth.WorkspaceID, sub subquery, order Order, q NumberedQuery) (ids []link.ID, err error) {
	for _, within := range order.ranges(nil, q.Filter.clicked()) {
		index, err := s.indexFor(ctx, workspace, sub, within)
		if err != nil {
			return nil, err
		}
		filter := sub.and(within.condition)
		found, err := mongodb.FindAll[identified](ctx, s.store.Collection, filter, options.Find().SetHint(index).
			SetSort(within.sort).SetSkip(int64(q.Skip)).SetLimit(int64(q.Size-len(ids))).SetProjection(bson.M{"_id": 1}))
		if ids = append(ids, sliceutil.Map(found, identified.id)...); err != nil || len(ids) == q.Size {
			return ids, err
		}
		skipped := q.Skip
		if len(found) == 0 && q.Skip > 0 {
			if skipped, err = s.countUpTo(ctx, filter, index, q.Skip); err != nil {
				return nil, err
			}
		}
		q.Skip -= skipped
	}
	return ids, nil
}

// sortAndSkip returns the ids of a page in any other order.
func (s *Searcher) sortAndSkip(ctx context.Context, matches bson.M, index string, q NumberedQuery) ([]link.ID, error) {
	sort := mongodb.Keys("-key", "-_id")
	if q.Ascending {
		sort = mongodb.Keys("key", "_id")
	}
	cursor, err := s.store.Collection.Aggregate(ctx, []bson.M{
		{"$match": matches}, {"$project": bson.M{"key": sortExpressions[q.By]}},
		{"$sort": sort}, {"$skip": q.Skip}, {"$limit": q.Size}, {"$project": bson.M{"_id": 1}},
	}, options.Aggregate().SetHint(index))
	var found []identified
	if err == nil {
		err = cursor.All(ctx, &found)
	}
	return sliceutil.Map(found, identified.id), fault.Wrap(err, "sort links")
}
