// Package search lists, filters, orders and counts a workspace's links, and authorises every call.
// Each query is answered from an index, so the time for a page hardly grows with the workspace.
package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/paging"
)

// Searcher lists links. It is safe for concurrent use.
type Searcher struct{ *Store }

// NewSearcher does no I/O.
func NewSearcher(links *Store) *Searcher { return &Searcher{Store: links} }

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
func (s *Searcher) List(ctx context.Context, caller auth.Caller, query Query) (paging.Page[*Link], error) {
	query.Order = cmp.Or(query.Order, Newest)
	if err := query.check(caller); err != nil {
		return paging.Page[*Link]{}, err
	}
	return s.page(ctx, caller.Workspace, query, admission.KeepStored)
}

// Each hands visit all of the caller's links that match, oldest first, up to [MaxBulk] at a time, and fewer if they are large.
func (s *Searcher) Each(ctx context.Context, caller auth.Caller, filter Filter, visit func([]*Link) error) error {
	if err := filter.check(caller); err != nil {
		return err
	}
	query := Query{Filter: filter, Order: Oldest, First: MaxBulk}
	for {
		var meter pageMeter
		page, err := s.page(ctx, caller.Workspace, query, meter.hold)
		if errors.Is(err, errPageFull) && query.First > 1 {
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
		if meter.bytes < pageBytes/4 {
			query.First = min(2*query.First, MaxBulk)
		}
	}
}

func (s *Searcher) page(ctx context.Context, workspace auth.WorkspaceID, query Query, hold holder) (paging.Page[*Link], error) {
	after, err := query.Order.parseCursor(query.After)
	if err != nil {
		return paging.Page[*Link]{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	sources, err := s.sources(ctx, workspace, query.Filter)
	if err != nil {
		return paging.Page[*Link]{}, err
	}

	var page paging.Page[*Link]
	// A link that is swept or clicked between two queries comes up in both.
	seen := map[ID]bool{}
	for _, part := range query.Order.stretches(after, query.Filter.clicked()) {
		docs, err := s.read(ctx, sources, part, query.First+1, hold)
		if err != nil {
			return paging.Page[*Link]{}, err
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
			page.Items, page.Cursors = append(page.Items, d.link(s.home)), append(page.Cursors, query.Order.position(d).cursor())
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
		return badRequest("orderBy", "%q is not an order. Use NEWEST, OLDEST or MOST_CLICKED.", q.Order)
	}
}

// read returns the first links of the stretch from each source.
func (s *Searcher) read(ctx context.Context, sources []source, part stretch, limit int, hold holder) ([]*document, error) {
	var all []*document
	for _, src := range sources {
		opts := options.Find().SetHint(src.indexFor(part)).SetSort(part.sort).SetLimit(int64(limit)).SetProjection(withoutWords)
		err := eachDocument(ctx, s.links, src.and(part.condition), opts, func(d *document) error {
			all = append(all, d)
			return hold(ctx, d.size)
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Count returns how many of the caller's links match. Past [MaxCount] it stops, and exact is false.
func (s *Searcher) Count(ctx context.Context, caller auth.Caller, filter Filter) (count int64, exact bool, err error) {
	if err := filter.check(caller); err != nil {
		return 0, false, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	sources, err := s.sources(ctx, caller.Workspace, filter)
	if err != nil {
		return 0, false, err
	}
	for _, src := range sources {
		n, err := s.links.CountDocuments(ctx, src.and(bson.M{"clicked": bson.M{"$in": filter.clicked()}}),
			options.Count().SetHint(cmp.Or(src.index, byAge)).SetLimit(MaxCount+1-count))
		if err != nil {
			return 0, false, fmt.Errorf("count links: %w", err)
		}
		if count += n; count > MaxCount {
			return MaxCount, false, nil
		}
	}
	return count, true, nil
}
