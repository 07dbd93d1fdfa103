package graph

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vikstrous/dataloadgen"

	"hopline/graph/generated"
	"hopline/internal/access"
	"hopline/internal/account"
	"hopline/internal/analytics"
	"hopline/internal/link"
)

type resolver struct {
	accounts  *account.Accounts
	links     *link.Store
	analytics *analytics.Analytics
	now       func() time.Time
}

type (
	queryResolver          struct{ *resolver }
	mutationResolver       struct{ *resolver }
	linkResolver           struct{ *resolver }
	linkConnectionResolver struct{ *resolver }
	statsResolver          struct{}
)

func (r *resolver) Query() generated.QueryResolver       { return queryResolver{r} }
func (r *resolver) Mutation() generated.MutationResolver { return mutationResolver{r} }
func (r *resolver) Link() generated.LinkResolver         { return linkResolver{r} }
func (r *resolver) Stats() generated.StatsResolver       { return statsResolver{} }

func (r *resolver) LinkConnection() generated.LinkConnectionResolver {
	return linkConnectionResolver{r}
}

// A request holds what the fields of one operation share. Its loaders turn a field on every
// link of a page into one call.
type request struct {
	totals  *dataloadgen.Loader[link.ID, analytics.Totals]
	reports *dataloadgen.Loader[analytics.LinkQuery, *analytics.Report]
	// points counts the timeline points given so far.
	points atomic.Int64
	// logged holds the text of the errors that are in the log already.
	logged sync.Map
}

type requestKey struct{}

func (r *resolver) withRequest(ctx context.Context) context.Context {
	// Long enough for a page's goroutines to start; the default of 16 ms would be felt.
	wait := dataloadgen.WithWait(2 * time.Millisecond)
	return context.WithValue(ctx, requestKey{}, &request{
		totals: dataloadgen.NewLoader(r.loadTotals, wait),
		reports: dataloadgen.NewLoader(func(ctx context.Context, queries []analytics.LinkQuery) ([]*analytics.Report, []error) {
			return r.analytics.Links(ctx, access.From(ctx), queries)
		}, wait),
	})
}

func requestOf(ctx context.Context) *request { return ctx.Value(requestKey{}).(*request) }

func (r *resolver) loadTotals(ctx context.Context, ids []link.ID) ([]analytics.Totals, []error) {
	byID, err := r.analytics.Totals(ctx, access.From(ctx), ids)
	if err != nil {
		return nil, []error{err}
	}
	totals := make([]analytics.Totals, len(ids))
	for i, id := range ids {
		totals[i] = byID[id]
	}
	return totals, nil
}

// orZero reads an argument for which null and the zero value mean the same.
func orZero[T any](given *T) (value T) {
	if given != nil {
		value = *given
	}
	return value
}

// orNull writes a field whose zero value means that it is not set.
func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
