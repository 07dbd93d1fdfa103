// Package search lists, filters, orders and counts a workspace's links, and authorises every call.
// Each query is answered from an index, so the time for a page hardly grows with the workspace.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/link/store"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/fault"
	"hopline/internal/platform/mongodb"
	"hopline/internal/platform/paging"
)

// Searcher lists links. It is safe for concurrent use.
type Searcher struct{ store *store.Store }

// New returns a searcher of the store.
func New(links *store.Store) *Searcher { return &Searcher{store: links} }

// Query asks for one page of a workspace's links.
type Query struct {
	Filter Filter
	// Order is [Newest] when empty.
	Order Order
	First int
	// After is the cursor of an earlier page in the same order, or empty.
	After string
}

// List returns a page of the caller's links. A bad size, cursor or filter is a BAD_REQUEST.
func (s *Searcher) List(ctx context.Context, caller auth.Caller, query Query) (paging.Page[*link.Link], error) {
	query.Order = cmp.Or(query.Order, Newest)
	if err := query.check(caller); err != nil {
		return paging.Page[*link.Link]{}, err
	}
	return s.page(ctx, caller.Workspace, query, admission.UseMemoryForStored)
}

// Each hands visit all of the caller's links that match, oldest first, up to [link.MaxBulk] at a time, and fewer if they are large.
func (s *Searcher) Each(ctx context.Context, caller auth.Caller, filter Filter, visit func([]*link.Link) error) error {
	if err := filter.check(caller); err != nil {
		return err
	}
	query := Query{Filter: filter, Order: Oldest, First: link.MaxBulk}
	for {
		var budget store.PageBudget
		page, err := s.page(ctx, caller.Workspace, query, budget.Hold)
		if errors.Is(err, store.ErrPageFull) && query.First > 1 {
			query.First = max(query.First/4, 1)
			continue
		}
		if err != nil || len(page.Items) == 0 {
			return err
		}
		if err := visit(page.Items); err != nil || !page.More {
			return err
		}
		query.After = page.Cursors[len(page.Cursors)-1]
		if budget.Bytes < store.PageBytes/4 {
			query.First = min(2*query.First, link.MaxBulk)
		}
	}
}

func (s *Searcher) page(ctx context.Context, workspace auth.WorkspaceID, query Query, hold store.MemoryCounter) (paging.Page[*link.Link], error) {
	after, err := query.Order.parseCursor(query.After)
	if err != nil {
		return paging.Page[*link.Link]{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	queries, err := s.subqueries(ctx, workspace, query.Filter)
	if err != nil {
		return paging.Page[*link.Link]{}, err
	}

	var page paging.Page[*link.Link]
	// A link that is swept or clicked between two queries comes up in both.
	seen := map[link.ID]bool{}
	for _, within := range query.Order.ranges(after, query.Filter.clicked()) {
		docs, err := s.read(ctx, workspace, queries, within, query.First+1, hold)
		if err != nil {
			return paging.Page[*link.Link]{}, err
		}
		slices.SortFunc(docs, query.Order.compare)
		for _, d := range docs {
			if seen[d.ID] {
				continue
			}
			if page.More = len(page.Items) == query.First; page.More {
				return page, nil
			}
			seen[d.ID] = true
			page.Items, page.Cursors = append(page.Items, d.Link(s.store.Home)), append(page.Cursors, query.Order.position(d).cursor())
		}
	}
	return page, nil
}

func (q Query) check(caller auth.Caller) error {
	if err := q.Filter.check(caller); err != nil {
		return err
	}
	if err := (paging.Request{First: q.First}).CheckSize(); err != nil {
		return err
	}
	switch q.Order {
	case Newest, Oldest:
		return nil
	case MostClicked:
		return caller.Require(auth.ReadStats)
	default:
		return link.BadRequest("orderBy", "%q is not an order. Use NEWEST, OLDEST or MOST_CLICKED.", q.Order)
	}
}

// read returns the first links of the range for each subquery.
func (s *Searcher) read(ctx context.Context, workspace auth.WorkspaceID, queries []subquery, within indexRange, limit int, hold store.MemoryCounter) ([]*store.Document, error) {
	var all []*store.Document
	for _, sub := range queries {
		index, err := s.indexFor(ctx, workspace, sub, within)
		if err != nil {
			return nil, err
		}
		opts := options.Find().SetHint(index).SetSort(within.sort).SetLimit(int64(limit)).SetProjection(store.WithoutIndexFields)
		err = store.EachDocument(ctx, s.store.Collection, sub.and(within.condition), opts, func(d *store.Document) error {
			all = append(all, d)
			return hold(ctx, d.Size)
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s *Searcher) indexFor(ctx context.Context, workspace auth.WorkspaceID, sub subquery, within indexRange) (string, error) {
	switch {
	case sub.index == store.ByWord && within.index == store.ByTotal:
		return store.ByWordTotal, nil
	case sub.index == store.ByCreator && within.index == store.ByTotal && sub.matches > fewMatches:
		return store.ByTotal, nil
	case sub.index == "" && sub.dated && within.index == store.ByTotal:
		// No index has both the clicks and the time of creation, so a time with few links is sorted.
		count, err := s.countUpTo(ctx, sub.and(bson.M{"clicked": within.condition["clicked"]}), store.ByAge, fewMatches)
		if err != nil || count < fewMatches {
			return store.ByAge, err
		}
	case sub.index == store.ByWord && within.clickedOnce:
		// No index has both the words and this, so the shorter list is read.
		once := bson.M{"workspace": workspace, "facets": store.EveryLink, "state": bson.M{"$in": store.ListedStatuses}, "clicked": store.ClickedOnce}
		limit := sub.matches
		if limit <= fewMatches { // Either list is quick to read, and a longer count would cost more than it saves.
			limit = min(limit, sortInMemory)
		}
		count, err := s.store.Collection.CountDocuments(ctx, once, options.Count().SetHint(store.ByAge).SetLimit(limit))
		if err != nil || count < limit {
			return store.ByAge, fault.Wrap(err, "count the links with one click")
		}
	}
	return cmp.Or(sub.index, within.index), nil
}

// Count returns how many of the caller's links match. Past [link.MaxCount] it stops, and exact is false.
func (s *Searcher) Count(ctx context.Context, caller auth.Caller, filter Filter) (count int64, exact bool, err error) {
	if err := filter.check(caller); err != nil {
		return 0, false, err
	}
	ctx, cancel := context.WithTimeout(ctx, mongodb.Timeout)
	defer cancel()
	queries, err := s.subqueries(ctx, caller.Workspace, filter)
	if err != nil {
		return 0, false, err
	}
	for _, sub := range queries {
		n, err := s.store.Collection.CountDocuments(ctx, sub.and(bson.M{"clicked": bson.M{"$in": filter.clicked()}}),
			options.Count().SetHint(cmp.Or(sub.index, store.ByAge)).SetLimit(link.MaxCount+1-count))
		if err != nil {
			return 0, false, fmt.Errorf("count links: %w", err)
		}
		if count += n; count > link.MaxCount {
			return link.MaxCount, false, nil
		}
	}
	return count, true, nil
}
