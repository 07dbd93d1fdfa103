package link

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"hopline/internal/access"
	"hopline/internal/database"
	"hopline/internal/paging"
)

const (
	// MaxPage is the most links on a page.
	MaxPage = paging.MaxSize
	// MaxCount is as far as [Store.Count] counts.
	MaxCount = 10_000
)

// Query asks for one page of a workspace's links.
type Query struct {
	Filter Filter
	// Order is [Newest] when empty.
	Order Order
	First int
	// After is the cursor of an earlier page in the same order, or empty.
	After string
}

// Page is one page of a listing.
type Page struct {
	Edges   []Edge
	HasNext bool
}

// Edge is a link, and the cursor that continues after it.
type Edge struct {
	Cursor string
	Link   *Link
}

// List returns a page of the caller's links. A bad size, cursor or filter is a BAD_REQUEST.
func (s *Store) List(ctx context.Context, caller access.Caller, query Query) (Page, error) {
	query.Order = cmp.Or(query.Order, Newest)
	if err := query.check(caller); err != nil {
		return Page{}, err
	}
	return s.page(ctx, caller.Workspace, query)
}

// Each hands visit all of the caller's links that match, oldest first, up to [MaxBulk] at a time.
func (s *Store) Each(ctx context.Context, caller access.Caller, filter Filter, visit func([]*Link) error) error {
	if err := filter.check(caller); err != nil {
		return err
	}
	query := Query{Filter: filter, Order: Oldest, First: MaxBulk}
	for {
		page, err := s.page(ctx, caller.Workspace, query)
		if err != nil || len(page.Edges) == 0 {
			return err
		}
		links := make([]*Link, len(page.Edges))
		for i, edge := range page.Edges {
			links[i], query.After = edge.Link, edge.Cursor
		}
		if err := visit(links); err != nil || !page.HasNext {
			return err
		}
	}
}

func (s *Store) page(ctx context.Context, workspace access.WorkspaceID, query Query) (Page, error) {
	after, err := query.Order.parseCursor(query.After)
	if err != nil {
		return Page{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	sources, err := s.sources(ctx, workspace, query.Filter)
	if err != nil {
		return Page{}, err
	}

	var page Page
	// A link that is swept or clicked between two queries comes up in both.
	seen := map[ID]bool{}
	for _, part := range query.Order.stretches(after, query.Filter.clicked()) {
		docs, err := s.read(ctx, sources, part, query.First+1)
		if err != nil {
			return Page{}, err
		}
		slices.SortFunc(docs, query.Order.compare)
		for _, d := range docs {
			if seen[d.ID] {
				continue
			}
			if page.HasNext = len(page.Edges) == query.First; page.HasNext {
				return page, nil
			}
			seen[d.ID] = true
			page.Edges = append(page.Edges, Edge{query.Order.position(d).cursor(), d.link(s.home)})
		}
	}
	return page, nil
}

func (q Query) check(caller access.Caller) error {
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
		return caller.Require(access.ReadStats)
	default:
		return badRequest("orderBy", "%q is not an order. Use NEWEST, OLDEST or MOST_CLICKED.", q.Order)
	}
}

// read returns the first links of the stretch from each source.
func (s *Store) read(ctx context.Context, sources []source, part stretch, limit int) ([]*document, error) {
	var all []*document
	for _, src := range sources {
		docs, err := database.FindAll[*document](ctx, s.links, src.and(part.condition), options.Find().
			SetHint(cmp.Or(src.index, part.index)).SetSort(part.sort).SetLimit(int64(limit)).SetProjection(withoutWords))
		if err != nil {
			return nil, err
		}
		all = append(all, docs...)
	}
	return all, nil
}

// Count returns how many of the caller's links match. Past [MaxCount] it stops, and exact is false.
func (s *Store) Count(ctx context.Context, caller access.Caller, filter Filter) (count int64, exact bool, err error) {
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
