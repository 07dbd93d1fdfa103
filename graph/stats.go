package graph

import (
	"context"
	"time"

	"hopline/graph/engine"
	"hopline/graph/generated"
	"hopline/graph/model"
	"hopline/internal/auth"
	"hopline/internal/click/abtest"
	"hopline/internal/click/conversion"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/link/tag"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

func (r queryResolver) Stats(ctx context.Context, tag *string, from, to *time.Time, timeZone string, filter *stats.Filter, earlier *generated.EarlierPeriod) (*model.Stats, error) {
	caller := auth.From(ctx)
	query, err := r.acrossWorkspace(ctx, statsQuery(ctx, from, to, timeZone, filter, earlier))
	if err != nil {
		return nil, err
	}
	return statsNode(r.opts.Analytics.TagOrWorkspace(ctx, caller, ptr.OrZero(tag), query))
}

func (r queryResolver) TopLinks(ctx context.Context, first int, tag *string, from, to *time.Time, filter *stats.Filter) (*generated.TopLinks, error) {
	caller := auth.From(ctx)
	query, err := r.acrossWorkspace(ctx, statsQuery(ctx, from, to, "UTC", filter, nil))
	if err != nil {
		return nil, err
	}
	return r.ranking(r.opts.Analytics.TopLinks(ctx, caller, ptr.OrZero(tag), query, first))
}

func (r *resolver) ranking(top *stats.Top, err error) (*generated.TopLinks, error) {
	if err != nil {
		return nil, err
	}
	ranking := &generated.TopLinks{AsOf: top.AsOf}
	links := sliceutil.Map(top.Links, func(position stats.TopLink) *link.Link { return position.Link })
	for i, node := range r.linkList(links) {
		ranking.Entries = append(ranking.Entries, generated.TopLink{Link: node, Clicks: top.Links[i].Clicks, Place: top.Links[i]})
	}
	return ranking, nil
}

func (topLinkResolver) Conversions(_ context.Context, l *generated.TopLink, name *string) (int64, error) {
	return l.Place.Conversions(ptr.OrZero(name)), nil
}

func (topLinkResolver) ConversionRate(_ context.Context, l *generated.TopLink, name *string) (*float64, error) {
	return l.Place.ConversionRate(ptr.OrZero(name)), nil
}

func (topLinkResolver) Revenue(_ context.Context, l *generated.TopLink, name *string) ([]conversion.Money, error) {
	return l.Place.Revenue(ptr.OrZero(name)), nil
}

func (r tagResolver) Stats(ctx context.Context, t *tag.Tag, from, to *time.Time, timeZone string, filter *stats.Filter, earlier *generated.EarlierPeriod) (*model.Stats, error) {
	return queryResolver(r).Stats(ctx, &t.Name, from, to, timeZone, filter, earlier)
}

// acrossWorkspace starts an open range at the workspace's creation, or at its first click if a link has brought an older one.
func (r *resolver) acrossWorkspace(ctx context.Context, query stats.Query) (stats.Query, error) {
	if !query.From.IsZero() {
		return query, nil
	}
	workspace, err := r.currentWorkspace(ctx)
	if err == nil {
		query.DefaultFrom, err = r.opts.Analytics.Since(ctx, auth.From(ctx).Workspace, ptr.OrZero(workspace).CreatedAt)
	}
	return query, err
}

func (linkResolver) Stats(ctx context.Context, l *generated.Link, from, to *time.Time, timeZone string, filter *stats.Filter, earlier *generated.EarlierPeriod) (*model.Stats, error) {
	return statsNode(l.Loader.Report(ctx, auth.From(ctx), statsQuery(ctx, from, to, timeZone, filter, earlier)))
}

func (linkResolver) ClickCount(ctx context.Context, l *generated.Link) (*int64, error) {
	totals, err := l.Loader.Totals(ctx, auth.From(ctx))
	return &totals.Clicks, err
}

func (linkResolver) FirstClickedAt(ctx context.Context, l *generated.Link) (*time.Time, error) {
	totals, err := l.Loader.Totals(ctx, auth.From(ctx))
	return timeOrNull(totals.First), err
}

func (linkResolver) LastClickedAt(ctx context.Context, l *generated.Link) (*time.Time, error) {
	totals, err := l.Loader.Totals(ctx, auth.From(ctx))
	return timeOrNull(totals.Last), err
}

func (statsResolver) Timeline(ctx context.Context, s *model.Stats, interval generated.Interval) ([]stats.Point, error) {
	points := s.Timeline(intervals[interval])
	if engine.RequestOf(ctx).Points.Add(int64(len(points))) > engine.MaxPoints {
		return nil, engine.ErrTooManyPoints
	}
	return points, nil
}

func (statsResolver) Breakdown(_ context.Context, s *model.Stats, dimension generated.Dimension, first int) ([]stats.Slice, error) {
	return s.Breakdown(dimensionOf(dimension), first)
}

func (statsResolver) AbTest(_ context.Context, s *model.Stats, conversion *string) (*abtest.Result, error) {
	return new(s.ABTest(ptr.OrZero(conversion))), nil
}

func statsQuery(ctx context.Context, from, to *time.Time, timeZone string, filter *stats.Filter, earlier *generated.EarlierPeriod) stats.Query {
	return stats.Query{From: ptr.OrZero(from), To: ptr.OrZero(to), TimeZone: timeZone, Earlier: stats.Earlier(ptr.OrZero(earlier)), Filter: ptr.OrZero(filter), Want: wanted(ctx)}
}

func statsNode(report *stats.Report, err error) (*model.Stats, error) {
	if err != nil {
		return nil, err
	}
	return &model.Stats{Report: report}, nil
}
