package graph

import (
	"cmp"
	"context"
	"time"

	"hopline/graph/generated"
	"hopline/graph/model"
	"hopline/internal/auth"
	"hopline/internal/click/share"
	"hopline/internal/click/stats"
	"hopline/internal/link"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

func (r queryResolver) SharedReports(ctx context.Context, first int, after *string, subject *generated.ReportSubjectInput) (*generated.SharedReportConnection, error) {
	page, err := r.opts.Reports.List(ctx, auth.From(ctx), reportSubject(ptr.OrZero(subject)), pageRequest(first, after))
	return connect[generated.SharedReportConnection](page, after, sharedReportNode), err
}

func (r mutationResolver) ShareReport(ctx context.Context, in generated.ShareReportInput) (*generated.SharedReportPayload, error) {
	shared, err := r.opts.Reports.Share(ctx, auth.From(ctx), share.Settings{
		Subject: reportSubject(*in.Subject), Name: in.Name, ExpiresAt: ptr.OrZero(in.ExpiresAt), ShowsRevenue: in.ShowsRevenue, ShowsDestinations: in.ShowsDestinations,
	}, in.Password)
	node, problems, err := outcome(ctx, shared, err, sharedReportNode, "input")
	return &generated.SharedReportPayload{Report: node, UserErrors: problems}, err
}

func (r mutationResolver) RevokeSharedReport(ctx context.Context, id string) (*generated.DeletePayload, error) {
	return deleted(ctx, id, r.opts.Reports.Revoke(ctx, auth.From(ctx), id))
}

func reportSubject(in generated.ReportSubjectInput) share.Subject {
	subject := share.Subject{Tag: ptr.OrZero(in.Tag), Bundle: ptr.OrZero(in.BundleID)}
	if in.LinkID != nil {
		// The empty id would mean that no link was given, so a malformed one becomes a key that no link has.
		subject.Link = cmp.Or(link.ParseID(*in.LinkID), link.Key("", ""))
	}
	return subject
}

func sharedReportNode(r *share.Report) generated.SharedReport {
	return generated.SharedReport{
		ID: r.ID, URL: ptr.OrNil(r.URL), Name: r.Name, LinkID: ptr.OrNil(r.Subject.Link.Public()), Tag: ptr.OrNil(r.Subject.Tag), BundleID: ptr.OrNil(r.Subject.Bundle),
		HasPassword: r.PasswordHash != "", ShowsRevenue: r.ShowsRevenue, ShowsDestinations: r.ShowsDestinations, ExpiresAt: timeOrNull(r.ExpiresAt),
		MakerName: r.MakerName, Lapsed: r.Lapsed, CreatedAt: r.CreatedAt,
	}
}

func (r queryResolver) OpenReport(ctx context.Context, token string, password *string) (*share.View, error) {
	view, err := r.opts.Reports.Open(ctx, auth.From(ctx).Address, token, ptr.OrZero(password))
	return view, unlessMissing(err)
}

func (openReportResolver) Stats(ctx context.Context, v *share.View, from, to *time.Time, timeZone string, filter *stats.Filter, earlier *generated.EarlierPeriod) (*model.Stats, error) {
	return statsNode(v.Stats(ctx, statsQuery(ctx, from, to, timeZone, filter, earlier)))
}

func (openReportResolver) Links(ctx context.Context, v *share.View, from, to *time.Time, filter *stats.Filter) ([]model.ReportLink, error) {
	places, err := v.Links(ctx, statsQuery(ctx, from, to, "UTC", filter, nil))
	return sliceutil.Map(places, func(place stats.TopLink) model.ReportLink {
		return model.ReportLink{ShortURL: place.Link.ShortURL, Title: place.Link.Title, URL: place.Link.URL, TopLink: place}
	}), err
}
