package rest

import (
	"hopline/internal/auth"
	"hopline/internal/click/stats"
	"hopline/internal/platform/sliceutil"
)

type topLinkBody struct {
	Link   *linkBody `json:"link"`
	Clicks int64     `json:"clicks"`
	earnings
}

// workspaceQuery ends the reading of the query. An open range starts at the workspace's creation,
// or at its first click if a link has brought an older one.
func (a *api) workspaceQuery(r *request, want stats.Want) (q stats.Query, tag string, err error) {
	zoneName, zone := r.query.zone()
	q, tag = stats.Query{TimeZone: zoneName, Want: want, Filter: r.query.clickFilter()}, r.query.text("tag")
	q.Filter.Domain = r.query.text("domain")
	q.From, q.To = r.query.period("from", "to", zone)
	if err := r.query.finish(); err != nil || !q.From.IsZero() {
		return q, tag, err
	}
	if err := r.caller.Require(auth.ReadStats); err != nil {
		return q, tag, err
	}
	founded, err := a.Founded(r.Context(), r.caller)
	if err == nil {
		q.DefaultFrom, err = a.Analytics.Since(r.Context(), r.caller.Workspace, founded)
	}
	return q, tag, err
}

func (a *api) workspaceStats(r *request) (reply, error) {
	shown := readStatsRequest(r.query)
	// Variants of different links have nothing to do with each other, so there is no A/B test.
	q, tag, err := a.workspaceQuery(r, shown.want())
	if err != nil {
		return reply{}, err
	}
	read := func(q stats.Query) (*statsBody, error) {
		report, err := a.Analytics.TagOrWorkspace(r.Context(), r.caller, tag, q)
		if err != nil {
			return nil, err
		}
		return shown.show(report)
	}
	body, err := read(q)
	if q.Earlier = shown.earlier; err == nil && q.Earlier != "" {
		body.Comparison, err = read(q)
	}
	return ok(body), err
}

func (a *api) topLinks(r *request) (reply, error) {
	shown := statsRequest{limit: r.query.limit(usualSlices, stats.MaxTop), conversion: r.query.text("conversion")}
	q, tag, err := a.workspaceQuery(r, stats.Want{Conversions: true})
	if err != nil {
		return reply{}, err
	}
	top, err := a.Analytics.TopLinks(r.Context(), r.caller, tag, q, shown.limit)
	if err != nil {
		return reply{}, err
	}
	return ok(map[string]any{"as_of": top.AsOf.UTC(), "data": sliceutil.Map(top.Links, func(l stats.TopLink) topLinkBody {
		return topLinkBody{a.show(l.Link), l.Clicks, shown.earnings(l.Tally, l.Clicks)}
	})}), nil
}
