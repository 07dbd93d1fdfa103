package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/abuse/moderation"
	"hopline/internal/abuse/spam"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/paging"
)

func (r mutationResolver) ReportLink(ctx context.Context, input generated.ReportLinkInput) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Moderation.Report(ctx, auth.From(ctx), moderation.ReportInput{
		Link: input.Link, Category: moderation.Category(input.Category), Details: orZero(input.Details), Contact: orZero(input.Contact),
	}), "input")
}

func (r queryResolver) ReviewGroups(ctx context.Context, first int, after *string) (*generated.ReviewGroupConnection, error) {
	return list[generated.ReviewGroupConnection](ctx, first, after, r.opts.Moderation.Groups, groupNode)
}

func (r queryResolver) ReviewQueue(ctx context.Context, first int, after, workspaceID, host *string) (*generated.ReviewCaseConnection, error) {
	filter := moderation.Filter{Workspace: auth.WorkspaceID(orZero(workspaceID)), Host: orZero(host)}
	matching := func(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[moderation.Case], error) {
		return r.opts.Moderation.Queue(ctx, caller, filter, page)
	}
	return list[generated.ReviewCaseConnection](ctx, first, after, matching, caseNode)
}

func (r queryResolver) AbuseReports(ctx context.Context, linkID string, first int, after *string) (*generated.AbuseReportConnection, error) {
	ofLink := func(ctx context.Context, caller auth.Caller, page paging.Request) (paging.Page[moderation.Report], error) {
		return r.opts.Moderation.Reports(ctx, caller, link.ParseID(linkID), page)
	}
	return list[generated.AbuseReportConnection](ctx, first, after, ofLink, reportNode)
}

func (r queryResolver) SpamClassifier(ctx context.Context) (*generated.SpamClassifier, error) {
	training, err := r.opts.Moderation.Classifier(ctx, auth.From(ctx))
	if err != nil {
		return nil, err
	}
	return &generated.SpamClassifier{
		Active:       training.Enabled,
		Shortfall:    orNull(training.Shortfall),
		TrainedAt:    timeOrNull(training.TrainedAt),
		BadExamples:  training.Bad,
		GoodExamples: training.Good,
		HeldOut:      training.HeldOut,
		Precision:    training.Precision,
		Recall:       training.Recall,
	}, nil
}

func (r mutationResolver) DismissReview(ctx context.Context, linkID string) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Moderation.Dismiss(ctx, auth.From(ctx), link.ParseID(linkID)))
}

func (r mutationResolver) DismissReviewGroup(ctx context.Context, workspaceID, host string) (*generated.DismissReviewGroupPayload, error) {
	dismissed, err := r.opts.Moderation.DismissGroup(ctx, auth.From(ctx), auth.WorkspaceID(workspaceID), host)
	problems, err := userErrors(ctx, err)
	return &generated.DismissReviewGroupPayload{Dismissed: dismissed, UserErrors: problems}, err
}

func groupNode(g moderation.Group) generated.ReviewGroup {
	return generated.ReviewGroup{WorkspaceID: string(g.Workspace), WorkspaceName: g.WorkspaceName, Host: g.Host, Links: g.Links, LatestAt: g.LatestAt}
}

func caseNode(c moderation.Case) generated.ReviewCase {
	return generated.ReviewCase{
		LinkID:      c.Link.Public(),
		WorkspaceID: string(c.Workspace),
		ShortURL:    c.ShortURL,
		URL:         c.URL,
		Host:        c.Host,
		FormerURL:   orNull(c.FormerURL),
		Reports:     int64(c.Reports),
		Signals:     each(c.Signals, func(s spam.Signal) generated.SpamSignal { return generated.SpamSignal(s) }),
		Score:       c.Score(),
		QueuedAt:    c.QueuedAt,
	}
}

func reportNode(r moderation.Report) generated.AbuseReport {
	return generated.AbuseReport{
		Category:  generated.AbuseCategory(r.Category),
		Details:   orNull(r.Details),
		Contact:   orNull(r.Contact),
		URL:       r.URL,
		CreatedAt: r.CreatedAt,
	}
}
