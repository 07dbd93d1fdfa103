package graph

import (
	"context"

	"hopline/graph/generated"
	"hopline/internal/abuse/moderation"
	"hopline/internal/abuse/spam"
	"hopline/internal/auth"
	"hopline/internal/link"
	"hopline/internal/platform/ptr"
	"hopline/internal/platform/sliceutil"
)

func (r mutationResolver) ReportLink(ctx context.Context, input generated.ReportLinkInput) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Moderation.Report(ctx, auth.From(ctx), moderation.ReportInput{
		Link: input.Link, Category: moderation.Category(input.Category), Details: ptr.OrZero(input.Details), Contact: ptr.OrZero(input.Contact),
	}), "input")
}

func (r queryResolver) ReviewGroups(ctx context.Context, first int, after *string) (*generated.ReviewGroupConnection, error) {
	return list[generated.ReviewGroupConnection](ctx, first, after, r.opts.Moderation.Groups, same)
}

func (r queryResolver) ReviewQueue(ctx context.Context, first int, after, workspaceID, host *string) (*generated.ReviewCaseConnection, error) {
	filter := moderation.Filter{Workspace: auth.WorkspaceID(ptr.OrZero(workspaceID)), Host: ptr.OrZero(host)}
	page, err := r.opts.Moderation.Queue(ctx, auth.From(ctx), filter, pageRequest(first, after))
	return connect[generated.ReviewCaseConnection](page, after, caseNode), err
}

func (r queryResolver) AbuseReports(ctx context.Context, linkID string, first int, after *string) (*generated.AbuseReportConnection, error) {
	page, err := r.opts.Moderation.Reports(ctx, auth.From(ctx), link.ParseID(linkID), pageRequest(first, after))
	return connect[generated.AbuseReportConnection](page, after, reportNode), err
}

func (r queryResolver) SpamClassifier(ctx context.Context) (*moderation.Training, error) {
	training, err := r.opts.Moderation.Classifier(ctx, auth.From(ctx))
	return &training, err
}

func (r mutationResolver) DismissReview(ctx context.Context, linkID string) (*generated.DonePayload, error) {
	return done(ctx, r.opts.Moderation.Dismiss(ctx, auth.From(ctx), link.ParseID(linkID)))
}

func (r mutationResolver) DismissReviewGroup(ctx context.Context, workspaceID, host string) (*generated.DismissReviewGroupPayload, error) {
	dismissed, err := r.opts.Moderation.DismissGroup(ctx, auth.From(ctx), auth.WorkspaceID(workspaceID), host)
	problems, err := userErrors(ctx, err)
	return &generated.DismissReviewGroupPayload{Dismissed: dismissed, UserErrors: problems}, err
}

func caseNode(c moderation.Case) generated.ReviewCase {
	return generated.ReviewCase{
		LinkID:      c.Link.Public(),
		WorkspaceID: string(c.Workspace),
		ShortURL:    c.ShortURL,
		URL:         c.URL,
		Host:        c.Host,
		FormerURL:   ptr.OrNil(c.FormerURL),
		Reports:     int64(c.Reports),
		Signals:     sliceutil.Map(c.Signals, func(s spam.Signal) generated.SpamSignal { return generated.SpamSignal(s) }),
		Score:       c.Score(),
		QueuedAt:    c.QueuedAt,
	}
}

func reportNode(r moderation.Report) generated.AbuseReport {
	return generated.AbuseReport{
		Category:  generated.AbuseCategory(r.Category),
		Details:   ptr.OrNil(r.Details),
		Contact:   ptr.OrNil(r.Contact),
		URL:       r.URL,
		CreatedAt: r.CreatedAt,
	}
}
