// Package loader turns a field on every link of a list into one call to analytics.
//
// The first link that is asked loads for its whole list. No timer gathers the batch, so the number
// of database calls is the same on a busy server, and a single link waits for nothing.
package loader

import (
	"context"
	"slices"
	"sync"

	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/sliceutil"
)

// batch is the links of one list in one answer, so it has one caller.
type batch struct {
	analytics *stats.Analytics
	links     []*link.Link

	totals  loads[struct{}, map[link.ID]stats.Totals]
	reports loads[stats.Query, []*stats.Report]
}

// Link loads the statistics of one link, together with those of its list.
// It is safe for concurrent use.
type Link struct {
	batch *batch
	index int
}

// For returns a loader for each link. It does no I/O.
func For(stats *stats.Analytics, links []*link.Link) []Link {
	b := &batch{analytics: stats, links: links}
	loaders := make([]Link, len(links))
	for i := range loaders {
		loaders[i] = Link{b, i}
	}
	return loaders
}

// Totals returns the link's clicks over all time.
func (l Link) Totals(ctx context.Context, caller auth.Caller) (stats.Totals, error) {
	b := l.batch
	byID, errs := b.totals.once(struct{}{}, func() (map[link.ID]stats.Totals, []error) {
		ids := sliceutil.Map(b.links, func(each *link.Link) link.ID { return each.ID })
		byID, err := b.analytics.Totals(ctx, caller, ids)
		return byID, []error{err}
	})
	return byID[b.links[l.index].ID], errs[0]
}

// Report answers the query for the link. A range with no start begins at the link's creation.
func (l Link) Report(ctx context.Context, caller auth.Caller, query stats.Query) (*stats.Report, error) {
	b := l.batch
	reports, errs := b.reports.once(query, func() ([]*stats.Report, []error) {
		done, err := admission.Turn(ctx, admission.LargeCall)
		if err != nil {
			return make([]*stats.Report, len(b.links)), slices.Repeat([]error{err}, len(b.links))
		}
		defer done()
		queries := make([]stats.LinkQuery, len(b.links))
		for i, each := range b.links {
			queries[i] = stats.LinkQuery{ID: each.ID, Created: each.CreatedAt, Query: query}
		}
		return b.analytics.Links(ctx, caller, queries)
	})
	return reports[l.index], errs[l.index]
}

// loads keeps the outcome of one load for each key.
type loads[K comparable, V any] struct{ byKey sync.Map }

func (l *loads[K, V]) once(key K, load func() (V, []error)) (V, []error) {
	first, _ := l.byKey.LoadOrStore(key, sync.OnceValues(load))
	return first.(func() (V, []error))()
}
